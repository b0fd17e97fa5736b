package queue

import (
	"context"
	"maps"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// Each queue has a table in the catalog, named by this prefix and its own name, whose one cell is its checkpoint.
const (
	checkpointPrefix = "queue/checkpoint/"
	checkpointID     = "checkpoint"
)

// A checkpoint says where to resume a queue.
type checkpoint struct {
	// Reader is the node that reads the queue, if any.
	Reader string `json:"reader"`

	// Every message before the Cursors has been counted or listed as a reject.
	Cursors Cursors `json:"cursors"`

	// Furthest is the highest position that each partition's cursor has had. It is ahead of the cursor during a replay.
	Furthest map[int32]Position `json:"furthest"`

	// Begun has each board's last messages past the cursors that a node has begun to count.
	Begun boardPositions `json:"begun"`

	// Discarded is what Begun had for a board when its standings were discarded. Those
	// messages may have counted in the old standings, so they must not count in the new ones.
	Discarded boardPositions `json:"discarded"`
}

// boardPositions are by a board's name, and then by partition.
type boardPositions map[string]map[int32]Position

func decodeCheckpoint(record string) (checkpoint, error) {
	cp := checkpoint{Cursors: Cursors{}, Furthest: map[int32]Position{}, Begun: boardPositions{}, Discarded: boardPositions{}}
	err := decode(record, &cp)
	return cp, err
}

// advance moves the cursors, and forgets the positions that they have reached.
func (cp *checkpoint) advance(to Cursors) {
	for partition, cursor := range to {
		cp.Cursors[partition] = cursor
		raise(cp.Furthest, partition, cursor.Position)
	}
	for _, byBoard := range []boardPositions{cp.Begun, cp.Discarded} {
		for board, positions := range byBoard {
			maps.DeleteFunc(positions, func(partition int32, p Position) bool { return !p.After(cp.Cursors[partition].Position) })
			if len(positions) == 0 {
				delete(byBoard, board)
			}
		}
	}
}

// begin records that the items are about to be counted.
func (cp *checkpoint) begin(items []*item) {
	for _, it := range items {
		if it.refusal != nil {
			continue
		}
		if cp.Begun[it.score.Board] == nil {
			cp.Begun[it.score.Board] = map[int32]Position{}
		}
		raise(cp.Begun[it.score.Board], it.partition, it.Position)
	}
}

// skipDiscarded marks the items as done that belong to discarded standings.
func (cp *checkpoint) skipDiscarded(items []*item) {
	for _, it := range items {
		if last := cp.Discarded[it.score.Board][it.partition]; it.refusal == nil && !it.Position.After(last) {
			it.done, it.skippedBy = true, last
		}
	}
}

// rewind goes back to the first message, for a replay.
func (cp *checkpoint) rewind() {
	clear(cp.Cursors)
	clear(cp.Begun)
	clear(cp.Discarded)
}

func raise(positions map[int32]Position, partition int32, to Position) {
	if to.After(positions[partition]) {
		positions[partition] = to
	}
}

// discardBegun runs in the commit that changes a board. It sets Discarded in every queue if the board is reset, replaced or
// deleted, because its shards' positions go with it. A new number of shards is a new generation too, but discards no score.
func discardBegun(tx *rank.Tx, before, after *rank.Board) {
	if before == nil || after != nil && (after.Generation == before.Generation || after.Shards != before.Shards) {
		return
	}
	for _, listed := range tx.Ask(store.Query{Op: store.List, Table: store.Table{Name: checkpointPrefix}, Limit: rank.MaxCells}).Rows {
		// A damaged checkpoint stops its queue, and need not stop this change as well.
		_, _ = editCheckpointIn(tx, store.Table{Name: listed.ID}, func(cp *checkpoint) error {
			if begun := cp.Begun[before.Name]; begun != nil {
				cp.Discarded[before.Name] = begun
			}
			return nil
		})
	}
}

func (c *consumer) checkpointTable() store.Table { return store.Table{Name: checkpointPrefix + c.Name} }

func (c *consumer) loadCheckpoint(ctx context.Context) (checkpoint, error) {
	answers, err := c.feature.host.Catalog().Read(ctx, store.Query{Op: store.Get, Table: c.checkpointTable(), ID: checkpointID})
	if err != nil {
		return checkpoint{}, err
	}
	return decodeCheckpoint(answers[0].Value)
}

// editCheckpoint changes the stored checkpoint, and returns the result. It may call edit several times.
func (c *consumer) editCheckpoint(ctx context.Context, edit func(*checkpoint) error) (cp checkpoint, _ error) {
	err := c.feature.host.Catalog().For(store.Upkeep).Update(ctx, func(tx *rank.Tx) (err error) {
		cp, err = editCheckpointIn(tx, c.checkpointTable(), edit)
		return err
	})
	return cp, err
}

func editCheckpointIn(tx *rank.Tx, table store.Table, edit func(*checkpoint) error) (checkpoint, error) {
	cp, err := decodeCheckpoint(tx.Get(table, checkpointID))
	if err == nil {
		err = edit(&cp)
	}
	if err != nil {
		return cp, err
	}
	return cp, put(tx, table, checkpointID, cp)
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
