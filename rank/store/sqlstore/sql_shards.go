package sqlstore

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// A shardRow is a row of rankcast_shards: one incarnation of a shard. migrations/001_journal.sql explains
// the columns. SQL calls a checkpoint a fold, so checkpointed is its "folded" and fence is its "fold_turn".
type shardRow struct {
	id           int64
	name         store.Shard // empty once destroyed
	head         store.Head
	checkpointed uint64
	fence        int64
	journalBytes int
	pageBytes    int
	expiring     uint64
	expires      int64

	noChecksums bool // the database has not yet been migrated to checksumLayout
}

// column returns the name that the "cells" or "effect" column has in the shard's layout.
func (s shardRow) column(name string) string {
	if s.noChecksums {
		return name
	}
	return "checked_" + name
}

func (s shardRow) bytes() int { return s.pageBytes + s.journalBytes }

func namesOf(states []shardRow) (names []store.Shard) {
	for _, state := range states {
		names = append(names, state.name)
	}
	return names
}

func newIncarnation() int64 { return 1 + rand.Int64N(math.MaxInt64) }

// liveShards leaves out drafts, and shards that are destroyed.
func (t *Tx) liveShards() ([]shardRow, error) { return t.shards(`NOT ` + isDraftSQL) }

// shard returns the zero row if there is no such shard.
func (t *Tx) shard(name store.Shard) (shardRow, error) {
	rows, err := t.shardsNamed(name)
	return rows[name], err
}

// shardsNamed returns the rows of those shards that exist. It needs at least one name.
func (t *Tx) shardsNamed(names ...store.Shard) (map[store.Shard]shardRow, error) {
	args := make([]any, len(names))
	for i, name := range names {
		args[i] = string(name)
	}
	rows, err := t.shards(`name IN `+placeholders(0, len(args)), args...)
	byName := make(map[store.Shard]shardRow, len(rows))
	for _, row := range rows {
		byName[row.name] = row
	}
	return byName, err
}

func (t *Tx) shardsAfter(name store.Shard, limit int) ([]shardRow, error) {
	return t.shards(`name > $1 AND NOT `+isDraftSQL+` ORDER BY name LIMIT $2`, string(name), limit)
}

// shardsToMaintain returns destroyed shards, abandoned drafts, shards whose entries have expired or
// need an expiry, and shards with at least journalBytes to checkpoint.
func (t *Tx) shardsToMaintain(journalBytes int, now time.Time) ([]shardRow, error) {
	return t.shards(`name IS NULL OR journal_bytes >= $1 OR expires BETWEEN 1 AND $2 OR (expires = 0 AND folded > expiring)
		OR (`+isDraftSQL+` AND fold_until <= $2)`, journalBytes, now.Unix())
}

func (t *Tx) shards(where string, args ...any) (states []shardRow, err error) {
	var s shardRow
	var rev int64
	at := &s.head.Position
	err = t.each([]any{&s.id, &s.name, &at.Version, &at.Hash, &rev, &s.checkpointed, &s.fence, &s.journalBytes, &s.pageBytes, &s.expiring, &s.expires}, func() error {
		s.head.Rev = uint64(rev)
		states = append(states, s)
		return nil
	}, `SELECT id, COALESCE(name, ''), version, hash, rev, folded, fold_turn, journal_bytes, page_bytes, expiring, expires
		FROM rankcast_shards WHERE `+where, args...)
	return states, err
}

// setCheckpointedHead gives a head to a shard whose cells are all in its pages.
func (t *Tx) setCheckpointedHead(incarnation int64, name store.Shard, head store.Head) error {
	t.Exec(`UPDATE rankcast_shards SET version = $1, folded = $1, hash = $2, rev = $3, folded_sum = $4 WHERE id = $5`,
		head.Position.Version, head.Position.Hash, int64(head.Rev), headChecksum(name, head), incarnation)
	return t.err
}

// setChecksums completes the row of a shard whose pages were copied or migrated. The head's checksum
// is used only while there is no entry to checkpoint, and the next checkpoint replaces it.
func (t *Tx) setChecksums(shard shardRow, pages pageTotals) {
	t.Exec(`UPDATE rankcast_shards SET page_sum = $1, folded_sum = $2 WHERE id = $3`, pages.sum, headChecksum(shard.name, shard.head), shard.id)
}

// addShard inserts the row of a shard whose pages and entries are about to be copied in.
func (t *Tx) addShard(s shardRow) error {
	_, err := t.exec(`INSERT INTO rankcast_shards (id, name, version, hash, rev, folded, journal_bytes, page_bytes)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		s.id, string(s.name), s.head.Position.Version, s.head.Position.Hash, int64(s.head.Rev), s.checkpointed, s.journalBytes, s.pageBytes)
	return err
}

// Backlog measures the journal entries, from all nodes, that no checkpoint has covered yet.
func (db *DB) Backlog(ctx context.Context) (entries, bytes int64, err error) {
	_, err = db.reader(ctx).first([]any{&entries, &bytes}, `SELECT COALESCE(SUM(version - folded), 0), COALESCE(SUM(journal_bytes), 0)
		FROM rankcast_shards WHERE name IS NOT NULL`)
	return entries, bytes, err
}
