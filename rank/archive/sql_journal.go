package archive

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

var errOffChain = errors.New("the entry does not continue the journal")

// A shardState is what the database knows of one life of a shard.
type shardState struct {
	id           int64
	name         store.Shard // empty once destroyed
	head         store.Head
	folded       uint64
	turn         int64
	journalBytes int
	pageBytes    int
}

// prepare readies a migrated database for appending.
func (db *database) prepare(ctx context.Context) (err error) {
	db.advance, err = db.pool.PrepareContext(ctx, `
		UPDATE rankcast_shards SET version = $1, hash = $2, rev = $3, journal_bytes = journal_bytes + $4
		WHERE name = $5 AND version = $6 AND hash = $7`)
	if err != nil {
		return err
	}
	db.insert, err = db.pool.PrepareContext(ctx, `
		INSERT INTO rankcast_journal (shard, version, hash, previous, rev, writer, seq, effect)
		VALUES ((SELECT id FROM rankcast_shards WHERE name = $1), $2, $3, $4, $5, $6, $7, $8)`)
	return err
}

// append adds entries of one shard, in order. The first may end the shard. It
// passes over those that lead to the head: a failed commit may have gone through.
func (t txn) append(entries []entry) error {
	for len(entries) > 0 {
		e := entries[0]
		taken, err := t.take(e)
		if err != nil {
			return err
		}
		next := 1
		if !taken {
			states, err := t.shardNamed(e.shard)
			if err != nil {
				return err
			}
			next += slices.IndexFunc(entries, func(e entry) bool { return len(states) > 0 && e.head == states[0].head })
		}
		if next == 0 {
			return fmt.Errorf("shard %s, version %d: %w", e.shard, e.head.Position.Version, errOffChain)
		}
		entries = entries[next:]
	}
	return nil
}

// take adds an entry, if it continues its shard's chain.
func (t txn) take(e entry) (bool, error) {
	name, at, rev := string(e.shard), e.head.Position, int64(e.head.Rev)
	if e.destroys() {
		_, err := t.exec(`UPDATE rankcast_shards SET name = NULL, fold_turn = fold_turn + 1 WHERE name = $1`, name)
		return true, err
	}
	if e.previous.Version == 0 {
		_, err := t.exec(`INSERT INTO rankcast_shards (id, name) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING`, rand.Int64(), name)
		if err != nil {
			return false, err
		}
	}
	continues, err := t.run(t.db.advance, at.Version, at.Hash, rev, e.size(), name, e.previous.Version, e.previous.Hash)
	if !continues {
		return false, err
	}
	return t.run(t.db.insert, name, at.Version, at.Hash, e.previous.Hash, rev, e.batch.Writer, int64(e.batch.Seq), []byte(e.effect))
}

// entries calls row with a shard's entries after a version, in order. It finds
// fault with any that is missing.
func (t txn) entries(shard shardState, after uint64, row func(entry) error) error {
	var rev, seq int64
	e := entry{shard: shard.name}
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

func (t txn) liveShards() ([]shardState, error) { return t.shards(`name IS NOT NULL`) }

// shardNamed returns one shard, or none.
func (t txn) shardNamed(name store.Shard) ([]shardState, error) {
	return t.shards(`name = $1`, string(name))
}

// untidyShards returns those that are destroyed or have at least so much to fold.
func (t txn) untidyShards(journalBytes int) ([]shardState, error) {
	return t.shards(`name IS NULL OR journal_bytes >= $1`, journalBytes)
}

func (t txn) shards(where string, args ...any) (states []shardState, err error) {
	var s shardState
	var rev int64
	at := &s.head.Position
	err = t.each([]any{&s.id, &s.name, &at.Version, &at.Hash, &rev, &s.folded, &s.turn, &s.journalBytes, &s.pageBytes}, func() error {
		s.head.Rev = uint64(rev)
		states = append(states, s)
		return nil
	}, `SELECT id, COALESCE(name, ''), version, hash, rev, folded, fold_turn, journal_bytes, page_bytes
		FROM rankcast_shards WHERE `+where, args...)
	return states, err
}
