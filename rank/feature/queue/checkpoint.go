package queue

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// checkpoints is a table of the catalog, with a checkpoint for each queue's name.
var checkpoints = store.Table{Name: "queue/checkpoints"}

var errReplaced = errors.New("another node has begun to read the queue")

// A checkpoint says where to resume a queue. Every message before it has been counted or listed as a reject.
type checkpoint struct {
	// Reader is the node that reads the queue, if any. Saves rises while that node makes progress.
	Reader string `json:"reader"`
	Saves  int64  `json:"saves"`

	Cursors Cursors `json:"cursors"`

	// Furthest is the highest position that each partition's cursor has had. It is ahead of the cursor during a replay.
	Furthest map[int32]Position `json:"furthest"`
}

func decodeCheckpoint(record string) (checkpoint, error) {
	cp := checkpoint{Cursors: Cursors{}, Furthest: map[int32]Position{}}
	return cp, decode(record, &cp)
}

func (cp *checkpoint) advance(partition int32, to Cursor) {
	if cp.Cursors[partition] = to; to.Position.After(cp.Furthest[partition]) {
		cp.Furthest[partition] = to.Position
	}
}

func (c *consumer) loadCheckpoint(ctx context.Context) (checkpoint, error) {
	answers, err := c.feature.host.Catalog().Read(ctx, store.Query{Op: store.Get, Table: checkpoints, ID: c.Name})
	if err != nil {
		return checkpoint{}, err
	}
	return decodeCheckpoint(answers[0].Value)
}

// editCheckpoint changes the stored checkpoint, and returns the result. It may call edit several times.
func (c *consumer) editCheckpoint(ctx context.Context, edit func(*checkpoint) error) (cp checkpoint, _ error) {
	err := c.feature.host.Catalog().For(store.Upkeep).Update(ctx, func(tx *rank.Tx) (err error) {
		if cp, err = decodeCheckpoint(tx.Get(checkpoints, c.Name)); err != nil {
			return err
		}
		if err = edit(&cp); err != nil {
			return err
		}
		return put(tx, checkpoints, c.Name, cp)
	})
	return cp, err
}

// saveCheckpoint stores this node's progress, unless another node has taken over.
func (c *consumer) saveCheckpoint(ctx context.Context, progress checkpoint) error {
	_, err := c.editCheckpoint(ctx, func(cp *checkpoint) error {
		if cp.Reader != c.node {
			return errReplaced
		}
		*cp = checkpoint{progress.Reader, cp.Saves + 1, progress.Cursors, progress.Furthest}
		return nil
	})
	return err
}

// decode reads a stored record. An empty one leaves the value as it is.
func decode(record string, value any) error {
	if record == "" {
		return nil
	}
	return json.Unmarshal([]byte(record), value)
}

func put(tx *rank.Tx, table store.Table, id string, value any) error {
	record, err := json.Marshal(value, json.Deterministic(true))
	if err == nil {
		tx.Put(table, id, string(record))
	}
	return err
}
