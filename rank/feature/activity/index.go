package activity

import (
	"context"
	"errors"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// chunk is how many rows, and how many movements, a step takes in.
	chunk = 200

	// periodsAtOnce is how many small periods a step goes through.
	periodsAtOnce = 32

	placeID = "activity"
)

var errOvertaken = errors.New("another step came first")

// An index is one shard's timelines and tallies for a window. Its tables are
// among the window's, and go when that does.
type index struct {
	*rank.Window
	host  *rank.Host
	shard int
}

func (x index) timelines() store.Table { return store.Table{Name: x.Prefix() + "n"} }
func (x index) tallies() store.Table   { return store.Table{Name: x.Prefix() + "o"} }

func (x index) rows(period int64) store.Table {
	return rank.Slot{Window: x.Window, Period: period}.Rows(false)
}

func (x index) read(ctx context.Context, queries ...store.Query) ([]store.Answer, error) {
	answers, _, err := x.host.Shard(x.Board, x.shard).ReadOrStale(ctx, queries...)
	return answers, err
}

// A place is how far the work has come. Each step raises the number, and takes
// effect only if none has since it began to read: so steps never overlap.
type place struct {
	number int64
	period int64     // being scanned, if after is set
	after  store.Row // the last one taken in
}

func (x index) parsePlace(record string) (p place) {
	const head = 2 * store.IntKeyLen
	if record != "" {
		p.number, p.period = store.KeyInt(record), store.KeyInt(record[store.IntKeyLen:])
	}
	if len(record) > head {
		keyLen := len(x.Board.Key(board.Tally{}))
		p.after = store.Row{Key: record[head:][:keyLen], ID: record[head+keyLen:]}
	}
	return p
}

func (p place) record() string {
	return store.IntKey(p.number) + store.IntKey(p.period) + p.after.Key + p.after.ID
}

// advance runs an edit that was worked out at one place, and moves to the next.
func (x index) advance(ctx context.Context, from, to place, edit func(*rank.Tx)) error {
	to.number = from.number + 1
	op := &rank.Op{Cells: batch.MaxCells, Run: func(tx *rank.Tx) error {
		edit(tx)
		if x.parsePlace(tx.Get(x.Progress(), placeID)).number != from.number {
			return errOvertaken
		}
		tx.Put(x.Progress(), placeID, to.record())
		return nil
	}}
	if err := x.host.Shard(x.Board, x.shard).Write(ctx, op); err != nil {
		return err
	}
	return op.Err
}

// follow queues periods to be scanned, and has writers report changes to them from now on.
func (x index) follow(ctx context.Context, periods []int64) error {
	if len(periods) == 0 {
		return nil
	}
	return x.host.Shard(x.Board, x.shard).Update(ctx, func(tx *rank.Tx) error {
		for _, period := range periods {
			if id := ledger.PeriodID(period); tx.Get(ledger.Followed(x.Window), id) == "" {
				tx.Put(ledger.Followed(x.Window), id, store.IntKey(period))
			}
		}
		return nil
	})
}

// reset drops the index, unless a step has been taken since a place.
func (x index) reset(ctx context.Context, from place) error {
	return x.advance(ctx, from, place{}, func(tx *rank.Tx) {
		for _, table := range []store.Table{ledger.Followed(x.Window), ledger.Movements(x.Window), x.timelines(), x.tallies()} {
			tx.Drop(table.Name)
		}
	})
}

// step takes in some rows and movements, and reports whether that was all there
// were. An index that reaches back before a time is dropped instead.
func (x index) step(ctx context.Context, oldest int64) (caughtUp bool, err error) {
	followed, movements := ledger.Followed(x.Window), ledger.Movements(x.Window)
	answers, err := x.read(
		ctx, store.Query{Op: store.Get, Table: x.Progress(), ID: placeID},
		store.Query{Op: store.Range, Table: followed, Limit: periodsAtOnce},
		store.Query{Op: store.Range, Table: followed, Key: store.IntKey(ledger.Scanned / 2), Limit: 1},
		store.Query{Op: store.Range, Table: movements, Limit: chunk},
	)
	if err != nil {
		return false, err
	}
	from, moved := x.parsePlace(answers[0].Value), answers[3].Rows
	if first := answers[2].Rows; len(first) > 0 && store.KeyInt(first[0].Key)-ledger.Scanned < oldest {
		return false, x.reset(ctx, from)
	}
	queue := from.queue(answers[1].Rows)
	if len(queue) == 0 && len(moved) == 0 {
		return true, nil
	}
	found, to, err := x.scan(ctx, queue, from.after)
	if err != nil {
		return false, err
	}

	return to.after.ID == "" && len(queue) < periodsAtOnce && len(moved) < chunk, x.advance(ctx, from, to, func(tx *rank.Tx) {
		r := revision{index: x, tx: tx, players: map[int64]int{}, turns: map[datedTurn]int{}}
		for i, rows := range found {
			// A row that has changed since it was read has left a movement, which comes later.
			for _, row := range rows {
				r.set(row.ID, queue[i], true)
			}
			if i < len(found)-1 || to.after.ID == "" {
				tx.Put(followed, ledger.PeriodID(queue[i]), store.IntKey(queue[i]+ledger.Scanned))
			}
		}
		for _, row := range moved {
			player, period := ledger.ParseMovement(row.ID)
			key, counts := tx.Get(movements, row.ID), tx.Get(followed, ledger.PeriodID(period)) != ""
			r.set(player, period, counts && key == ledger.Present)
			tx.Put(movements, row.ID, "")
		}
		r.save()
	})
}

// queue returns the periods that wait among rows of Followed, after the one under way.
func (p place) queue(followed []store.Row) (periods []int64) {
	if p.after.ID != "" {
		periods = append(periods, p.period)
	}
	for _, row := range followed {
		if period := store.KeyInt(row.Key); !ledger.IsScanned(row.Key) && !slices.Contains(periods, period) {
			periods = append(periods, period)
		}
	}
	return periods
}

// scan reads a chunk of rows from the first periods of a queue, and says where it stopped.
func (x index) scan(ctx context.Context, queue []int64, after store.Row) (found [][]store.Row, to place, err error) {
	room := chunk
	for _, period := range queue {
		answers, err := x.read(ctx, store.Query{Op: store.Range, Table: x.rows(period), Key: after.Key, ID: after.ID, Limit: room})
		if err != nil {
			return nil, to, err
		}
		rows := answers[0].Rows
		found, after = append(found, rows), store.Row{}
		if room -= len(rows); room == 0 {
			return found, place{period: period, after: rows[len(rows)-1]}, nil
		}
	}
	return found, to, nil
}
