package archive

import "github.com/rankcast/rankcast/rank/store"

// A site is the tie between a database and its index. One that has none has the zero site.
type site struct {
	id       string
	adopting bool // the index's data is not all in yet
}

func (t txn) site() (s site, err error) {
	_, err = t.first([]any{&s.id, &s.adopting}, `SELECT id, adopting FROM rankcast_site`)
	return s, err
}

func (t txn) setSite(s site) error {
	_, err := t.exec(`DELETE FROM rankcast_site`)
	if err == nil && s.id != "" {
		_, err = t.exec(`INSERT INTO rankcast_site VALUES ($1, $2)`, s.id, s.adopting)
	}
	return err
}

// place says that a shard's pages hold it up to a head.
func (t txn) place(life int64, head store.Head) error {
	_, err := t.exec(`UPDATE rankcast_shards SET version = $1, folded = $1, hash = $2, rev = $3 WHERE id = $4`,
		head.Position.Version, head.Position.Hash, int64(head.Rev), life)
	return err
}

// addShard makes a shard whose pages and entries are about to be added as they are.
func (t txn) addShard(s shardState) error {
	_, err := t.exec(`INSERT INTO rankcast_shards (id, name, version, hash, rev, folded, journal_bytes, page_bytes)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		s.id, string(s.name), s.head.Position.Version, s.head.Position.Hash, int64(s.head.Rev), s.folded, s.journalBytes, s.pageBytes)
	return err
}
