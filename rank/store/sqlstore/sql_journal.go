package sqlstore

import (
	"cmp"
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	followsHead        = `name = $1 AND version = $7 AND hash = $4 AND CAST($8 AS BIGINT) IN (id, 0)`
	advanceSQL         = `UPDATE rankcast_shards SET version = $2, hash = $3, rev = $5, journal_bytes = journal_bytes + $6 WHERE ` + followsHead
	insertSQL          = `INSERT INTO ` + entryColumns + `VALUES ((SELECT id FROM rankcast_shards WHERE name = $1), $2, $3, $4, $5, $6, $7, $8)`
	insertFromShardSQL = `INSERT INTO ` + entryColumns + `SELECT id, $2, $3, $4, $5, $9, $10, $11 FROM `

	// maxAtOnce is the largest entry for appendAtOnce. Escaped, it still fits one of MySQL's packets.
	maxAtOnce = minPacket / 4

	// maxDeadlocks bounds the tries of a save. InnoDB also locks the entries of indexes, and those in no fixed order.
	maxDeadlocks = 5
)

// appendAtOnce saves a single entry in one round trip, where a transaction needs four. It changes nothing if the
// entry does not follow the head, or if one of MySQL's commitRules is broken. A transaction then finds out why.
var appendAtOnce = map[Dialect]string{
	PostgreSQL: `WITH shard AS (` + advanceSQL + ` RETURNING id) ` + insertFromShardSQL + `shard`,

	// The UPDATE looks for the new entry itself. ROW_COUNT() would not do: MariaDB makes it -1 if the client has gone, and still commits.
	MySQL: insertFromShardSQL + `rankcast_shards WHERE ` + followsHead + ` AND ` + mysqlBrokenRule + ` IS NULL FOR UPDATE; ` +
		advanceSQL + ` AND EXISTS (SELECT 1 FROM rankcast_journal AS entry WHERE entry.shard = id AND entry.version = $2)`,
}

// prepare parses the statements that every commit runs. Only SQLite needs it.
func (db *DB) prepare(ctx context.Context) error {
	for _, query := range []string{advanceSQL, insertSQL} {
		statement, err := db.pool.PrepareContext(ctx, query)
		if err != nil {
			return err
		}
		db.prepared.Store(query, statement)
	}
	return nil
}

// advanceArgs are the arguments of advanceSQL.
func advanceArgs(r *saveRequest, e entry) []any {
	at := e.head.Position
	return []any{string(r.shard), at.Version, at.Hash, e.previous.Hash, int64(e.head.Rev), e.size(), e.previous.Version, r.incarnation}
}

// confirmUnchanged answers requests without a commit, and reports whether it could. That needs every
// request to have no entries, and a head that the index has as confirmed and that is still the journal's.
func (db *DB) confirmUnchanged(ctx context.Context, requests []*saveRequest) (bool, error) {
	names := make([]store.Shard, len(requests))
	for i, r := range requests {
		if r.incarnation == 0 || len(r.entries) > 0 || r.destroy {
			return false, nil
		}
		names[i] = r.shard
	}
	rows, err := db.writer(ctx).shardsNamed(names...)
	if err != nil {
		return false, err
	}
	for _, r := range requests {
		if row := rows[r.shard]; row.id != r.incarnation || row.head != r.head {
			return false, nil
		}
		r.result = r.accepted()
	}
	return true, nil
}

// save sets the requests' results, and returns once all that they depend on is durable, on any synchronous
// standby too. It is safe to repeat. It locks shards in order of name, so that two nodes cannot deadlock.
func (db *DB) save(ctx context.Context, requests []*saveRequest) error {
	for attempt := 1; ; attempt++ {
		err := db.saveOnce(ctx, requests)
		if mysqlCode(err) != mysqlDeadlock || attempt == maxDeadlocks {
			return err
		}
	}
}

func (db *DB) saveOnce(ctx context.Context, requests []*saveRequest) error {
	r, statement := requests[0], appendAtOnce[db.dialect]
	if statement != "" && len(requests) == 1 && len(r.entries) == 1 && !r.create && r.entries[0].size() <= maxAtOnce {
		e := r.entries[0]
		taken, err := db.writer(ctx).exec(statement,
			append(advanceArgs(r, e), e.batch.Writer, int64(e.batch.Seq), withChecksum(e.key(r.shard), e.effect))...)
		if r.result = r.accepted(); taken || err != nil {
			return err
		}
	}
	return db.Write(withBarrier(ctx), func(t *Tx) (err error) {
		for _, r := range slices.SortedStableFunc(slices.Values(requests), func(a, b *saveRequest) int { return cmp.Compare(a.shard, b.shard) }) {
			if r.result, err = t.save(r); err != nil {
				return err
			}
		}
		return nil
	})
}

// save appends those of a request's entries that continue the shard's history. Another node, or a
// commit that seemed to fail, may already have saved some or all of them.
func (t *Tx) save(r *saveRequest) (saveResult, error) {
	if r.destroy {
		return saveResult{saved: true}, t.destroy(r)
	}
	if r.create {
		t.Exec(`INSERT INTO rankcast_shards (id, name) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING`, newIncarnation(), string(r.shard))
	}
	for entries := r.entries; ; {
		for len(entries) > 0 && t.appendEntry(r, entries[0]) {
			if entries = entries[1:]; len(entries) == 0 {
				return r.accepted(), t.err
			}
		}
		state, err := t.shard(r.shard)
		v := saveResult{incarnation: state.id, head: state.head}
		if err == nil {
			v.journalBehind, err = t.isBehind(state, r)
		}
		if err != nil || state.id == 0 || r.incarnation != 0 && r.incarnation != state.id {
			return v, err
		}
		next := slices.IndexFunc(entries, func(e entry) bool { return e.previous == state.head.Position })
		if next < 0 {
			v.saved, err = t.hasPosition(state, r.head.Position)
			return v, err
		}
		entries = entries[next:]
	}
}

func (t *Tx) destroy(r *saveRequest) error {
	t.destroyShards(`name IN ($1, $2) AND CAST($3 AS BIGINT) IN (id, 0)`, string(r.shard), string(draftOf(r.shard)), r.incarnation)
	if r.recordDestroy {
		t.Exec(`INSERT INTO rankcast_destroyed VALUES ($1) ON CONFLICT (name) DO NOTHING`, string(r.shard))
	}
	return t.err
}

// isBehind reports whether the journal was rolled back: the request shows that the journal once
// confirmed batches, or an incarnation of the shard, that it neither has nor has destroyed.
func (t *Tx) isBehind(shard shardRow, r *saveRequest) (bool, error) {
	if r.incarnation == 0 || r.head.Rev == 0 {
		return false, nil
	}
	confirmed := r.head.Position.Version - uint64(len(r.entries))
	behind := confirmed > shard.head.Position.Version
	if shard.id == r.incarnation || !behind && shard.head.Rev != 0 {
		return behind, nil
	}
	destroyed, err := t.wasDestroyed(r.shard)
	return !destroyed && err == nil, err
}

// appendEntry saves an entry if it follows the shard's head, and reports whether it did.
func (t *Tx) appendEntry(r *saveRequest, e entry) bool {
	continues := t.Exec(advanceSQL, advanceArgs(r, e)...) > 0
	if continues {
		t.addEntry(r.shard, e)
	}
	return continues
}

func (t *Tx) addEntry(shard store.Shard, e entry) {
	t.Exec(insertSQL, e.values(string(shard), shard)...)
}

// hasPosition reports whether a position is the shard's head, or the one just before a stored entry.
func (t *Tx) hasPosition(shard shardRow, p store.Position) (bool, error) {
	if p.Version >= shard.head.Position.Version {
		return p == shard.head.Position, nil
	}
	return t.exists(`SELECT 1 FROM rankcast_journal WHERE shard = $1 AND version = $2 AND previous = $3`, shard.id, p.Version+1, p.Hash)
}

// lastBatches returns the last batch of each writer that has entries.
func (t *Tx) lastBatches(shard shardRow) (ids []store.BatchID, err error) {
	var id store.BatchID
	err = t.each([]any{&id.Writer, &id.Seq}, func() error { ids = append(ids, id); return nil },
		`SELECT writer, MAX(seq) FROM rankcast_journal WHERE shard = $1 GROUP BY writer`, shard.id)
	return ids, err
}
