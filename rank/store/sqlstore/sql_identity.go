package sqlstore

// An identity names a database. Its index stores the same id as its owner. It is zero until the two are linked.
type identity struct {
	id        string
	importing bool // the index's data is still being copied into the database
}

func (t *Tx) identity() (id identity, err error) {
	_, err = t.first([]any{&id.id, &id.importing}, `SELECT id, adopting FROM rankcast_site`)
	return id, err
}

func (t *Tx) setIdentity(id identity) error {
	t.Exec(`DELETE FROM rankcast_site`)
	if id.id != "" {
		t.Exec(`INSERT INTO rankcast_site VALUES ($1, $2)`, id.id, id.importing)
	}
	return t.err
}
