package sqlstore

import (
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

// A draft is a shard of the journal that is being filled from the index. It replaces the shard
// that it is named after once it is complete. No store's shard has this prefix.
const draftPrefix, isDraftSQL = "~", `name LIKE '~%'`

func draftOf(shard store.Shard) store.Shard { return draftPrefix + shard }

func isDraft(shard store.Shard) bool { return strings.HasPrefix(string(shard), draftPrefix) }

// destroyShards ends the shards that match. Tidying then deletes their data, and a fold of one fails.
func (t *Tx) destroyShards(where string, args ...any) (bool, error) {
	return t.exec(`UPDATE rankcast_shards SET name = NULL, fold_turn = fold_turn + 1 WHERE `+where, args...)
}

// destroyAbandonedDraft ends a draft whose lease has run out.
func (t *Tx) destroyAbandonedDraft(draft store.Shard) error {
	_, err := t.destroyShards(`name = $1 AND fold_until <= $2`, string(draft), time.Now().Unix())
	return err
}

// beginDraft makes an empty draft, unless another node holds the lease of one.
func (t *Tx) beginDraft(draft shardRow, lease time.Duration) error {
	if err := t.destroyAbandonedDraft(draft.name); err != nil {
		return err
	}
	return requireChange(t.exec(`INSERT INTO rankcast_shards (id, name, fold_until) VALUES ($1, $2, $3) ON CONFLICT (name) DO NOTHING`,
		draft.id, string(draft.name), time.Now().Add(lease).Unix()))
}

// publishDraft gives a draft a shard's name and a head, if the journal still has that shard as the verdict found it.
func (t *Tx) publishDraft(draft shardRow, shard store.Shard, old saveResult, head store.Head) error {
	if old.incarnation != 0 {
		if err := requireChange(t.destroyShards(`id = $1 AND name = $2 AND hash = $3`, old.incarnation, string(shard), old.head.Position.Hash)); err != nil {
			return err
		}
	}
	err := requireChange(t.exec(`UPDATE rankcast_shards SET name = $1, fold_until = 0 WHERE id = $2 AND name = $3
		AND NOT EXISTS (SELECT 1 FROM rankcast_shards WHERE name = $1)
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
