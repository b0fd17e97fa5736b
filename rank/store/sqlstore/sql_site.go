package sqlstore

// A site is the tie between a database and its index. One that has none has the zero site.
type site struct {
	id       string
	adopting bool // the index's data is not all in yet
}

func (t *Tx) site() (s site, err error) {
	_, err = t.first([]any{&s.id, &s.adopting}, `SELECT id, adopting FROM rankcast_site`)
	return s, err
}

func (t *Tx) setSite(s site) error {
	_, err := t.exec(`DELETE FROM rankcast_site`)
	if err == nil && s.id != "" {
		_, err = t.exec(`INSERT INTO rankcast_site VALUES ($1, $2)`, s.id, s.adopting)
	}
	return err
}
