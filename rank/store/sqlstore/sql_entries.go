package sqlstore

import (
	"encoding/binary"

	"github.com/rankcast/rankcast/rank/store"
)

// key encodes all that the checksum covers besides the effect.
func (e entry) key(shard store.Shard) []byte {
	b := appendHead(make([]byte, 0, 160), shard, e.head)
	return binary.AppendUvarint(appendText(appendText(b, e.previous.Hash), e.batch.Writer), e.batch.Seq)
}

const entryColumns = `rankcast_journal (shard, version, hash, previous, rev, writer, seq, checked_effect) `

// values returns the values for entryColumns. first is the shard's id or name, as the statement needs.
func (e entry) values(first any, shard store.Shard) []any {
	at := e.head.Position
	return []any{first, at.Version, at.Hash, e.previous.Hash, int64(e.head.Rev), e.batch.Writer, int64(e.batch.Seq), withChecksum(e.key(shard), e.effect)}
}

// entryRows calls row with the entries that a query finds, unverified: each has the value of column as its effect.
func (t *Tx) entryRows(column string, row func(entry) error, where string, args ...any) error {
	var rev, seq int64
	var e entry
	at := &e.head.Position
	return t.each([]any{&at.Version, &at.Hash, &e.previous.Hash, &rev, &e.batch.Writer, &seq, (*[]byte)(&e.effect)}, func() error {
		e.previous.Version, e.head.Rev, e.batch.Seq = at.Version-1, uint64(rev), uint64(seq)
		return row(e)
	}, `SELECT version, hash, previous, rev, writer, seq, `+column+` FROM rankcast_journal WHERE `+where, args...)
}

// entries calls row with a shard's entries after a version, in order. It fails
// if one is damaged or missing, or if they do not lead to the shard's head.
func (t *Tx) entries(shard shardRow, after uint64, row func(entry) error) error {
	var last store.Head
	next, size, ended := after+1, 0, false
	err := t.entryRows(shard.column("effect"), func(e entry) (err error) {
		if e.head.Position.Version != next || next > after+1 && e.previous != last.Position {
			return damaged("journal entry %d is missing", next)
		}
		var ok bool
		if e.effect, ok = shard.verified(e.key(shard.name), e.effect); !ok {
			return damaged("journal entry %d fails its checksum", next)
		}
		next, size, last = next+1, size+e.size(), e.head
		err = row(e)
		ended = err != nil
		return err
	}, `shard = $1 AND version > $2 AND version <= $3 ORDER BY version`, shard.id, after, shard.head.Position.Version)
	switch {
	case err != nil || ended:
		return err
	case next <= shard.head.Position.Version:
		return damaged("journal entry %d is missing", next)
	case after > shard.head.Position.Version, size > 0 && last != shard.head, after == shard.checkpointed && size != shard.journalBytes:
		return damaged("its row in rankcast_shards does not match its journal")
	case size == 0 && after == shard.checkpointed:
		// No entry was read whose checksum covers the shard's name and head.
		return t.verifyColumn(shard, "folded_sum", headChecksum(shard.name, shard.head), "its row in rankcast_shards fails its checksum")
	}
	return nil
}

// verifyHead fails if the head in a shard's row is damaged. It reads at most one entry.
func (t *Tx) verifyHead(shard shardRow) error {
	return t.entries(shard, max(shard.checkpointed, max(shard.head.Position.Version, 1)-1), func(entry) error { return nil })
}
