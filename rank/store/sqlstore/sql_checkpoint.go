package sqlstore

import (
	"errors"
	"time"
)

var errConflict = errors.New("the shard was destroyed, or a later fold took over")

// beginCheckpoint takes the turn to fold a shard, if no fold has moved since it was seen
// and none has a lease. The lease only spares work: the turn keeps the pages safe.
func (t *Tx) beginCheckpoint(shard shardRow, lease time.Duration) error {
	now := time.Now()
	return requireChange(t.exec(`UPDATE rankcast_shards SET fold_turn = fold_turn + 1, fold_until = $1
		WHERE id = $2 AND fold_turn = $3 AND folded = $4 AND (fold_until <= $5 OR fold_until > $6)`,
		now.Add(lease).Unix(), shard.id, shard.fence, shard.checkpointed, now.Unix(), now.Add(2*lease).Unix()))
}

// renewCheckpoint checks that the turn has not passed, and keeps it until the transaction ends.
// It raises the turn by one, so that a database that loses this step refuses the next.
// It renews the lease, and accounts for the pages that were added and removed.
func (t *Tx) renewCheckpoint(shard shardRow, lease time.Duration, growth pageTotals) error {
	return requireChange(t.exec(`UPDATE rankcast_shards SET fold_turn = fold_turn + 1, fold_until = $1, page_bytes = page_bytes + $2, page_sum = page_sum + $3
		WHERE id = $4 AND fold_turn = $5`, time.Now().Add(lease).Unix(), growth.bytes, growth.sum, shard.id, shard.fence))
}

// requireChange fails a statement that changed no row.
func requireChange(changed bool, err error) error {
	if err == nil && !changed {
		return errConflict
	}
	return err
}

// finishCheckpoint ends a fold whose entries the pages now hold, if the turn has not passed.
func (t *Tx) finishCheckpoint(shard shardRow, s entryRange) error {
	return requireChange(t.exec(`UPDATE rankcast_shards SET folded = $1, folded_sum = $2, journal_bytes = journal_bytes - $3, fold_until = 0
		WHERE id = $4 AND fold_turn = $5`, s.last.Position.Version, headChecksum(shard.name, s.last), s.bytes, shard.id, shard.fence))
}

// setExpiry has the entries that are folded now expire at a time, if the last
// expiry is still the given shard's, whose entries are gone.
func (t *Tx) setExpiry(shard shardRow, at time.Time) error {
	_, err := t.exec(`UPDATE rankcast_shards SET expires = CASE WHEN folded > expiring THEN CAST($1 AS BIGINT) ELSE 0 END, expiring = folded
		WHERE id = $2 AND expiring = $3 AND expires = $4`, at.Unix(), shard.id, shard.expiring, shard.expires)
	return err
}

// deleteExpired removes some of the oldest entries that have expired, and tells whether there were any.
// It spares those that are not folded, even if the shard's row is damaged.
func (t *Tx) deleteExpired(shard shardRow, rows int) (bool, error) {
	return t.exec(`DELETE FROM rankcast_journal WHERE shard = $1 AND version <= $2
		AND version < (SELECT MIN(version) FROM rankcast_journal WHERE shard = $1) + $3`, shard.id, min(shard.expiring, shard.checkpointed), rows)
}

// deleteDestroyed deletes some of a destroyed shard's pages, or else entries, or else its row. It reports whether more is left.
func (t *Tx) deleteDestroyed(shard shardRow, rows int) (more bool, err error) {
	more = t.Exec(`DELETE FROM rankcast_pages WHERE (shard, table_name, last_id) IN
			(SELECT shard, table_name, last_id FROM rankcast_pages WHERE shard = $1 LIMIT $2)`, shard.id, rows) > 0 ||
		t.Exec(`DELETE FROM rankcast_journal WHERE (shard, version) IN
			(SELECT shard, version FROM rankcast_journal WHERE shard = $1 LIMIT $2)`, shard.id, rows) > 0
	if !more {
		t.Exec(`DELETE FROM rankcast_shards WHERE id = $1`, shard.id)
	}
	return more, t.err
}
