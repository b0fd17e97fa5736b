package archive

// stored returns what the journal keeps in an entry's effect column.
func (e entry) stored() []byte { return e.effect }

// entries calls row with a shard's entries after a version, in order. It finds
// fault with any that is missing.
func (t txn) entries(shard shardState, after uint64, row func(entry) error) error {
	var rev, seq int64
	var e entry
	at := &e.head.Position
	ended := false
	err := t.each([]any{&at.Version, &at.Hash, &e.previous.Hash, &rev, &e.batch.Writer, &seq, (*[]byte)(&e.effect)}, func() error {
		if at.Version != after+1 {
			return errDamaged
		}
		e.previous.Version, e.head.Rev, e.batch.Seq = after, uint64(rev), uint64(seq)
		after++
		err := row(e)
		ended = err != nil
		return err
	}, `SELECT version, hash, previous, rev, writer, seq, effect FROM rankcast_journal
		WHERE shard = $1 AND version > $2 AND version <= $3 ORDER BY version`, shard.id, after, shard.head.Position.Version)
	if err == nil && !ended && after != shard.head.Position.Version {
		return errDamaged
	}
	return err
}
