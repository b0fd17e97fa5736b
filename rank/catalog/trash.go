package catalog

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// trash lists the shards that no board has, by when to destroy them. Shards are
// in it before they are made and after they are left, so none is ever forgotten.
var trash = store.Table{Name: "trash", Kind: store.Plain}

// lease is how long shards wait for a board to take them.
const lease = time.Hour

var errAbandoned = fault.Overloaded.New("the new standings took more than %s to fill, and were thrown away", lease)

// ErrOutrun refuses a replace, which would undo what has been done to newer standings than it began with.
var ErrOutrun = fault.Closed.New("the board's standings were reset or replaced during this replace, which changed nothing; send the file again to replace the new ones")

func trashID(b *board.Board) string { return fmt.Sprintf("%s/%d", b.Data, b.Shards) }

// open makes a board's shards, or raises their revision, and renews their lease.
func (c *Catalog) open(b *board.Board) error {
	err := c.merger.Do(targetFor(b), func(tx *batch.Tx) error {
		tx.Put(trash, trashID(b), store.IntKey(c.now().Add(lease).Unix()))
		return nil
	})
	if err != nil {
		return err
	}
	return c.raise(b, b.Rev, true)
}

// A HandOver brings a draft up to date with old standings that no longer take
// writes. Those wait for it, so it must be brief. It may be called several times.
type HandOver func(old, draft *board.Board) error

// Replace gives a board new standings at one instant. First fill writes them
// to a draft of the board that nobody else can see, within an hour. handOver may be nil.
// It fails with ErrOutrun if the board no longer has the standings of b.
func (c *Catalog) Replace(b *board.Board, fill func(draft *board.Board) error, handOver HandOver) error {
	record := b.Record
	record.Data = board.NewID()
	draft, err := board.New(record)
	if err != nil {
		return err
	}
	began := c.now()
	if err = c.open(draft); err == nil {
		err = fill(draft)
	}
	if err != nil {
		_ = c.destroy(trashID(draft)) // if this fails, EmptyTrash comes back to it
		return err
	}
	_, err = c.amend(b.Name, handOver, func(record *board.Record) (func(*batch.Tx) error, error) {
		if c.now().Sub(began) > lease-time.Minute {
			return nil, errAbandoned
		}
		if record.ID != b.ID || encode(record.WindowIDs) != encode(b.WindowIDs) {
			return nil, fault.Overloaded.New("the board's rules changed while its new standings were filled; try again")
		}
		if record.Data != b.Data {
			return nil, ErrOutrun
		}
		record.Data = draft.Data
		return nil, nil
	})
	return err
}

// EmptyTrash destroys the shards that a failure left behind, and those whose lease had ended by a time.
func (c *Catalog) EmptyTrash(by time.Time) error {
	answers, _, err := c.merger.Read(Target, store.Query{Op: store.Range, Table: trash, Limit: 1000})
	if err != nil {
		return err
	}
	for _, row := range answers[0].Rows {
		if store.KeyInt(row.Key) > by.Unix() {
			break
		}
		if err := c.destroy(row.ID); err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalog) destroy(id string) error {
	data, count, _ := strings.Cut(id, "/")
	shards, _ := strconv.Atoi(count) // written by trashID
	err := batch.Each(shards, func(shard int) error {
		return batch.Call(func(ctx context.Context) error { return c.store.Destroy(ctx, board.ShardName(data, shard)) })
	})
	if err != nil {
		return err
	}
	target := Target
	target.Frees = true
	return c.merger.Do(target, func(tx *batch.Tx) error {
		tx.Put(trash, id, "")
		return nil
	})
}
