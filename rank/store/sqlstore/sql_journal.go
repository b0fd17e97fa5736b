package sqlstore

import (
	"cmp"
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	advanceSQL = `UPDATE rankcast_shards SET version = $2, hash = $3, rev = $5, journal_bytes = journal_bytes + $6
		WHERE name = $1 AND version = $7 AND hash = $4 AND CAST($8 AS BIGINT) IN (id, 0)`
	insertSQL = `INSERT INTO rankcast_journal (shard, version, hash, previous, rev, writer, seq, checked_effect) `
)

// prepare readies a migrated database for appending.
func (db *DB) prepare(ctx context.Context) (err error) {
	if db.advance, err = db.newStatement(ctx, advanceSQL); err != nil {
		return err
	}
	db.insert, err = db.newStatement(ctx, insertSQL+`VALUES ((SELECT id FROM rankcast_shards WHERE name = $1), $2, $3, $4, $5, $6, $7, $8)`)
	return err
}

// advanceArgs are the arguments of advanceSQL.
func advanceArgs(r *run, e entry) []any {
	at := e.head.Position
	return []any{string(r.shard), at.Version, at.Hash, e.previous.Hash, int64(e.head.Rev), e.size(), e.previous.Version, r.life}
}

// matches sets the verdicts of runs that only ask about a head that the index has as confirmed, and
// tells whether the journal has exactly those heads. They need no commit, as one confirmed them.
func (db *DB) matches(ctx context.Context, runs []*run) (bool, error) {
	names := make([]store.Shard, len(runs))
	for i, r := range runs {
		if r.life == 0 || len(r.entries) > 0 || r.ends {
			return false, nil
		}
		names[i] = r.shard
	}
	states, err := db.writer(ctx).shardsNamed(names)
	if err != nil {
		return false, err
	}
	for _, r := range runs {
		if !slices.ContainsFunc(states, func(s shardState) bool { return s.name == r.shard && s.id == r.life && s.head == r.head }) {
			return false, nil
		}
		r.verdict = r.taken()
	}
	return true, nil
}

// save returns once all that the verdicts rest on is durable, on any synchronous standby too.
// It is safe to repeat. It takes shards in one order, so that two nodes cannot deadlock.
func (db *DB) save(ctx context.Context, runs []*run) error {
	// PostgreSQL can take a lone entry in one round trip, where a transaction needs four.
	if r := runs[0]; db.dialect == PostgreSQL && len(runs) == 1 && len(r.entries) == 1 && !r.begins {
		e := r.entries[0]
		taken, err := db.writer(ctx).exec(
			`WITH shard AS (`+advanceSQL+` RETURNING id) `+insertSQL+`SELECT id, $2, $3, $4, $5, $9, $10, $11 FROM shard`,
			append(advanceArgs(r, e), e.batch.Writer, int64(e.batch.Seq), e.stored(r.shard))...)
		if r.verdict = r.taken(); taken || err != nil {
			return err
		}
	}
	return db.Write(withBarrier(ctx), func(t *Tx) (err error) {
		for _, r := range slices.SortedStableFunc(slices.Values(runs), func(a, b *run) int { return cmp.Compare(a.shard, b.shard) }) {
			if r.verdict, err = t.save(r); err != nil {
				return err
			}
		}
		return nil
	})
}

// save adds the entries of a run that continue its shard's chain. Another node,
// or a commit that seemed to fail, may have added some or all of them.
func (t *Tx) save(r *run) (verdict, error) {
	if r.ends {
		return verdict{held: true}, t.end(r)
	}
	if r.begins {
		if _, err := t.exec(`INSERT INTO rankcast_shards (id, name) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING`, newLife(), string(r.shard)); err != nil {
			return verdict{}, err
		}
	}
	for entries := r.entries; ; {
		for len(entries) > 0 {
			if taken, err := t.take(r, entries[0]); err != nil {
				return verdict{}, err
			} else if !taken {
				break
			}
			if entries = entries[1:]; len(entries) == 0 {
				return r.taken(), nil
			}
		}
		state, err := t.shard(r.shard)
		v := verdict{life: state.id, head: state.head}
		if err == nil {
			v.lost, err = t.hasLost(state, r)
		}
		if err != nil || state.id == 0 || r.life != 0 && r.life != state.id {
			return v, err
		}
		next := slices.IndexFunc(entries, func(e entry) bool { return e.previous == state.head.Position })
		if next < 0 {
			v.held, err = t.holds(state, r.head.Position)
			return v, err
		}
		entries = entries[next:]
	}
}

func (t *Tx) end(r *run) error {
	_, err := t.endShards(`name IN ($1, $2) AND CAST($3 AS BIGINT) IN (id, 0)`, string(r.shard), string(draftOf(r.shard)), r.life)
	if err == nil && r.remembers {
		_, err = t.exec(`INSERT INTO rankcast_destroyed VALUES ($1) ON CONFLICT (name) DO NOTHING`, string(r.shard))
	}
	return err
}

// hasLost tells whether the journal has gone back: the run comes from an index that was told
// of batches, or of a life of the shard, that the journal neither has nor has destroyed.
func (t *Tx) hasLost(shard shardState, r *run) (bool, error) {
	if r.life == 0 || r.head.Rev == 0 {
		return false, nil
	}
	confirmed := r.head.Position.Version - uint64(len(r.entries))
	behind := confirmed > shard.head.Position.Version
	if shard.id == r.life || !behind && shard.head.Rev != 0 {
		return behind, nil
	}
	destroyed, err := t.wasDestroyed(r.shard)
	return !destroyed && err == nil, err
}

// take adds an entry, if it continues its shard's chain.
func (t *Tx) take(r *run, e entry) (bool, error) {
	continues, err := t.run(t.db.advance, advanceArgs(r, e)...)
	if !continues {
		return false, err
	}
	return true, t.addEntry(r.shard, e)
}

func (t *Tx) addEntry(shard store.Shard, e entry) error {
	at := e.head.Position
	_, err := t.run(t.db.insert, string(shard), at.Version, at.Hash, e.previous.Hash, int64(e.head.Rev), e.batch.Writer, int64(e.batch.Seq), e.stored(shard))
	return err
}

// holds tells whether a position is a shard's head, or one that its entries lead on from.
func (t *Tx) holds(shard shardState, p store.Position) (bool, error) {
	if p.Version >= shard.head.Position.Version {
		return p == shard.head.Position, nil
	}
	return t.first([]any{new(int)}, `SELECT 1 FROM rankcast_journal WHERE shard = $1 AND version = $2 AND previous = $3`, shard.id, p.Version+1, p.Hash)
}

// lastBatches returns the last batch of each writer that has entries.
func (t *Tx) lastBatches(shard shardState) (ids []store.BatchID, err error) {
	var id store.BatchID
	err = t.each([]any{&id.Writer, &id.Seq}, func() error { ids = append(ids, id); return nil },
		`SELECT writer, MAX(seq) FROM rankcast_journal WHERE shard = $1 GROUP BY writer`, shard.id)
	return ids, err
}
