package sqlstore

import (
	"errors"
	"time"
)

var errConflict = errors.New("the shard was destroyed, or another node has taken over the work on it")

// beginCheckpoint takes a shard's lease, and raises its fencing token (fold_turn). It fails if another checkpoint
// holds the lease, or has run since the row was read. The lease only avoids wasted work: the token protects the pages.
func (t *Tx) beginCheckpoint(shard shardRow, lease time.Duration) error {
	now := time.Now()
	return requireChange(t.exec(`UPDATE rankcast_shards SET fold_turn = fold_turn + 1, fold_until = $1
		WHERE id = $2 AND fold_turn = $3 AND folded = $4 AND (fold_until <= $5 OR fold_until > $6)`,
		now.Add(lease).Unix(), shard.id, shard.fence, shard.checkpointed, now.Unix(), now.Add(2*lease).Unix()))
}

// renewCheckpoint checks the fencing token, renews the lease, and adds growth to the shard's page totals.
// It also raises the token, so that a database that loses this step in a failover refuses the next.
func (t *Tx) renewCheckpoint(shard shardRow, lease time.Duration, growth pageTotals) error {
	return requireChange(t.exec(`UPDATE rankcast_shards SET fold_turn = fold_turn + 1, fold_until = $1, page_bytes = page_bytes + $2, page_sum = page_sum + $3
		WHERE id = $4 AND fold_turn = $5`, time.Now().Add(lease).Unix(), growth.bytes, growth.sum, shard.id, shard.fence))
}

// requireChange returns errConflict if a statement changed no row.
func requireChange(changed bool, err error) error {
	if err == nil && !changed {
		return errConflict
	}
	return err
}

// finishCheckpoint checks the fencing token, marks the entries as checkpointed, and releases the lease.
func (t *Tx) finishCheckpoint(shard shardRow, s entryRange) error {
	return requireChange(t.exec(`UPDATE rankcast_shards SET folded = $1, folded_sum = $2, journal_bytes = journal_bytes - $3, fold_until = 0
		WHERE id = $4 AND fold_turn = $5`, s.last.Position.Version, headChecksum(shard.name, s.last), s.bytes, shard.id, shard.fence))
}

// setExpiry schedules the deletion of all checkpointed entries. The entries of the previous schedule
// must be gone. It does nothing if another node has changed the schedule since the row was read.
func (t *Tx) setExpiry(shard shardRow, at time.Time) error {
	_, err := t.exec(`UPDATE rankcast_shards SET expires = CASE WHEN folded > expiring THEN CAST($1 AS BIGINT) ELSE 0 END, expiring = folded
		WHERE id = $2 AND expiring = $3 AND expires = $4`, at.Unix(), shard.id, shard.expiring, shard.expires)
	return err
}

// deleteExpired deletes some of the oldest expired entries, and reports whether it found any. It never
// deletes one that is not checkpointed, even if the expiry in the shard's row is damaged.
func (t *Tx) deleteExpired(shard shardRow, rows int) bool {
	return t.DeleteSome("rankcast_journal", rows, `shard = $1 AND version <= $2 ORDER BY version`, shard.id, min(shard.expiring, shard.checkpointed)) > 0
}

// deleteDestroyed deletes some of a destroyed shard's pages, or else entries, or else its row. It reports whether more is left.
func (t *Tx) deleteDestroyed(shard shardRow, rows int) (more bool) {
	more = t.DeleteSome("rankcast_pages", rows, `shard = $1`, shard.id) > 0 || t.DeleteSome("rankcast_journal", rows, `shard = $1`, shard.id) > 0
	if !more {
		t.Exec(`DELETE FROM rankcast_shards WHERE id = $1`, shard.id)
	}
	return more
}
