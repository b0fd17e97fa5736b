package activity

import (
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// rowsPerStep is how many rows a step scans, and how many queued changes it applies.
	rowsPerStep = 200

	// periodsPerStep is how many periods a step scans at most.
	periodsPerStep = 32

	cursorID = "activity"
)

func (x index) read(ctx context.Context, queries ...store.Query) ([]store.Answer, error) {
	return x.host.Shard(x.Board, x.shard).Read(ctx, queries...)
}

// A cursor is the progress of indexing. Each step raises the number, and commits only if
// the number is the one that it read. So of two steps that overlap, only one takes effect.
type cursor struct {
	number int64
	period int64     // the period being scanned, if after is set
	after  store.Row // the last row scanned
}

func (x index) parseCursor(record string) (p cursor) {
	const head = 2 * store.IntKeyLen
	if record != "" {
		p.number, p.period = store.KeyInt(record), store.KeyInt(record[store.IntKeyLen:])
	}
	if len(record) > head {
		keyLen := max(store.IntKeyLen, int(x.rows(p.period).KeyLen))
		p.after = store.Row{Key: record[head:][:keyLen], ID: record[head+keyLen:]}
	}
	return p
}

func (p cursor) record() string {
	return store.IntKey(p.number) + store.IntKey(p.period) + p.after.Key + p.after.ID
}

// advance commits an edit and moves the cursor. It returns rank.ErrContended if the cursor is no longer from.
func (x index) advance(ctx context.Context, from, to cursor, edit func(*rank.Tx)) error {
	to.number = from.number + 1
	op := &rank.Op{Cells: 2 * rowsPerStep, Run: func(tx *rank.Tx) error {
		edit(tx)
		if x.parseCursor(tx.Get(x.Progress(), cursorID)).number != from.number {
			return rank.ErrContended
		}
		tx.Put(x.Progress(), cursorID, to.record())
		return nil
	}}
	if err := x.host.Shard(x.Board, x.shard).Write(ctx, op); err != nil {
		return err
	}
	return op.Err
}

// track queues periods to be scanned. From then on, writes queue their changes to those periods.
func (x index) track(ctx context.Context, periods []int64) error {
	if len(periods) == 0 {
		return nil
	}
	return x.host.Shard(x.Board, x.shard).Update(ctx, func(tx *rank.Tx) error {
		for _, period := range periods {
			if id := periodID(period); tx.Get(x.tracked(), id) == "" {
				tx.Put(x.tracked(), id, store.IntKey(period))
				tx.Schedule(indexTask, x.ID, x.host.Now().Add(indexDelay))
			}
		}
		return nil
	})
}

// reset drops the index, unless the cursor has moved.
func (x index) reset(ctx context.Context, from cursor) error {
	return x.advance(ctx, from, cursor{}, func(tx *rank.Tx) {
		for _, table := range []store.Table{x.tracked(), x.changes(), x.timelines(), x.counts()} {
			tx.Drop(table.Name)
		}
	})
}

// step scans some rows and applies some queued changes. It returns when the next step is due, which is
// now if there is more to do. An index that reaches back twice as far as its window keeps periods is dropped.
func (x index) step(ctx context.Context, now time.Time) (next time.Time, _ error) {
	tracked, changes := x.tracked(), x.changes()
	answers, err := x.read(
		ctx, store.Query{Op: store.Get, Table: x.Progress(), ID: cursorID},
		store.Query{Op: store.Range, Table: tracked, Limit: periodsPerStep},
		store.Query{Op: store.Range, Table: tracked, Key: store.IntKey(scannedOffset / 2), Limit: 1},
		store.Query{Op: store.Range, Table: changes, Limit: rowsPerStep},
	)
	if err != nil {
		return next, err
	}
	from, queued := x.parseCursor(answers[0].Value), answers[3].Rows
	if x.Keep != nil && len(answers[1].Rows) > 0 {
		end := x.Calendar.At(now.Unix()).End
		if first := answers[2].Rows; len(first) > 0 && store.KeyInt(first[0].Key)-scannedOffset < 2*x.Oldest(now)-end {
			return now, x.reset(ctx, from)
		}
		next = time.Unix(end, 0) // to check its age again
	}
	queue := from.queue(answers[1].Rows)
	if len(queue) == 0 && len(queued) == 0 {
		return next, nil
	}
	found, to, err := x.scan(ctx, queue, from.after)
	if err != nil {
		return next, err
	}
	if to.after.ID != "" || len(queue) >= periodsPerStep || len(queued) == rowsPerStep {
		next = now
	}
	return next, x.advance(ctx, from, to, func(tx *rank.Tx) {
		u := update{index: x, tx: tx, players: map[int64]int{}, transitions: map[timedTransition]int{}}
		for i, rows := range found {
			// If a row has changed since it was read, a queued change corrects the index later.
			for _, row := range rows {
				u.set(row.ID, queue[i], true)
			}
			if i < len(found)-1 || to.after.ID == "" {
				tx.Put(tracked, periodID(queue[i]), store.IntKey(queue[i]+scannedOffset))
			}
		}
		for _, row := range queued {
			player, period := parseChange(row.ID)
			key, isTracked := tx.Get(changes, row.ID), tx.Get(tracked, periodID(period)) != ""
			u.set(player, period, isTracked && key == presentKey)
			tx.Put(changes, row.ID, "")
		}
		u.save()
	})
}

// queue returns the tracked periods that are still to be scanned, starting with the one in progress.
func (p cursor) queue(tracked []store.Row) (periods []int64) {
	if p.after.ID != "" {
		periods = append(periods, p.period)
	}
	for _, row := range tracked {
		if period := store.KeyInt(row.Key); !isScanned(row.Key) && !slices.Contains(periods, period) {
			periods = append(periods, period)
		}
	}
	return periods
}

// scan reads up to rowsPerStep rows from the first periods of a queue, and returns where it stopped.
func (x index) scan(ctx context.Context, queue []int64, after store.Row) (found [][]store.Row, to cursor, err error) {
	room := rowsPerStep
	for _, period := range queue {
		answers, err := x.read(ctx, store.Query{Op: store.Range, Table: x.rows(period), Key: after.Key, ID: after.ID, Limit: room})
		if err != nil {
			return nil, to, err
		}
		rows := answers[0].Rows
		found, after = append(found, rows), store.Row{}
		if room -= len(rows); room == 0 {
			return found, cursor{period: period, after: rows[len(rows)-1]}, nil
		}
	}
	return found, to, nil
}
