package sqlstore

import (
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// A draft is a temporary shard in the journal, which a recovery fills from the index. Once complete,
// it replaces the shard that it is named after. No real shard's name has this prefix.
const draftPrefix, isDraftSQL = "~", `name LIKE '~%'`

func draftOf(shard store.Shard) store.Shard { return draftPrefix + shard }

func isDraft(shard store.Shard) bool { return strings.HasPrefix(string(shard), draftPrefix) }

// destroyShards marks the matching shards as destroyed, which fails their checkpoints. Maintenance deletes their data later.
func (t *Tx) destroyShards(where string, args ...any) (found bool) {
	return t.Exec(`UPDATE rankcast_shards SET name = NULL, fold_turn = fold_turn + 1 WHERE `+where, args...) > 0
}

// destroyAbandonedDraft destroys a draft whose lease has expired.
func (t *Tx) destroyAbandonedDraft(draft store.Shard) {
	t.destroyShards(`name = $1 AND fold_until <= $2`, string(draft), time.Now().Unix())
}

// beginDraft creates an empty draft. It returns errConflict if another node holds the lease of one.
func (t *Tx) beginDraft(draft shardRow, lease time.Duration) error {
	t.destroyAbandonedDraft(draft.name)
	t.Exec(`INSERT INTO rankcast_shards (id, name, fold_until) VALUES ($1, $2, $3) ON CONFLICT (name) DO NOTHING`,
		draft.id, string(draft.name), time.Now().Add(lease).Unix())
	// MySQL counts a conflict as a row, so the count does not show whose draft it is.
	return requireChange(t.exists(`SELECT 1 FROM rankcast_shards WHERE id = $1`, draft.id))
}

// publishDraft replaces a shard with its draft, at the given head. It returns errConflict if the shard
// is no longer as old describes it.
func (t *Tx) publishDraft(draft shardRow, shard store.Shard, old saveResult, head store.Head) error {
	if old.incarnation != 0 && !t.destroyShards(`id = $1 AND name = $2 AND hash = $3`, old.incarnation, string(shard), old.head.Position.Hash) {
		return errConflict
	}
	// MySQL lets an UPDATE read its own table only through a derived table, which the LIMIT keeps apart.
	err := requireChange(t.exec(`UPDATE rankcast_shards SET name = $1, fold_until = 0 WHERE id = $2 AND name = $3
		AND NOT EXISTS (SELECT 1 FROM (SELECT id FROM rankcast_shards WHERE name = $1 LIMIT 1) AS taken)
		AND (CAST($4 AS BIGINT) <> 0 OR NOT EXISTS (SELECT 1 FROM rankcast_destroyed WHERE name = $1))`,
		string(shard), draft.id, string(draft.name), old.incarnation))
	if err != nil {
		return err
	}
	return t.setCheckpointedHead(draft.id, shard, head)
}

func (t *Tx) wasDestroyed(shard store.Shard) (bool, error) {
	return t.exists(`SELECT 1 FROM rankcast_destroyed WHERE name = $1`, string(shard))
}
