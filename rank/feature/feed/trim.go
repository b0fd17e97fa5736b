package feed

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// trimTask drops old events and keys from the lasting shard.
	trimTask = "feed-trim"

	// trimCells is about how many cells a step of trimTask deletes from each index.
	trimCells = 300

	// trimDelay lets a step find more than one event to drop.
	trimDelay = time.Second

	// keyRetention is how long a task may be down between appending an event and saving that it has.
	keyRetention = 30 * 24 * time.Hour
)

// hasTooMany reports whether the oldest event of a type must go, whatever its age.
func (f *Feature) hasTooMany(l *logTx, t Type) bool {
	return t == RankChanged && l.head.Appended[t]-l.head.Dropped[t] > f.options.MaxRankChanges
}

// firstTrim returns when an event that has just been appended needs trimTask to run.
func (f *Feature) firstTrim(l *logTx, t Type) time.Time {
	if f.hasTooMany(l, t) {
		return l.now.Add(trimDelay)
	}
	return l.now.Add(f.options.Retention + trimDelay)
}

// trim is the handler of trimTask.
func (f *Feature) trim(ctx context.Context, task rank.Task) (next time.Time, err error) {
	err = f.host.Lasting(task.Board).For(store.Upkeep).Update(ctx, f.op(func(l *logTx) error {
		next = trimKeys(l)
		for _, t := range Types() {
			next = rank.Earliest(next, f.trimEvents(l, t))
		}
		return nil
	}))
	return next, err
}

// trimEvents drops some of a type's events, and returns when the next is to be dropped.
func (f *Feature) trimEvents(l *logTx, t Type) (next time.Time) {
	const cellsPerEvent, cellsPerAlias = 2, 2
	cells := 0
	rows := l.Ask(store.Query{Op: store.Range, Table: index(t), Limit: trimCells / (cellsPerEvent + cellsPerAlias), With: events.Name}).Rows
	for _, row := range rows {
		var e entry
		if l.note(decode(row.Record, &e)); cells >= trimCells {
			break
		}
		if expiry := time.UnixMilli(e.At).Add(f.options.Retention); l.now.Before(expiry) && !f.hasTooMany(l, t) {
			return expiry.Add(trimDelay)
		}
		if e.Ordinal <= l.head.Dropped[t] { // another run has dropped it
			continue
		}
		l.head.Dropped[t] = e.Ordinal
		l.Put(events, row.ID, "")
		l.Put(index(t), row.ID, "")
		for _, a := range e.Aliases {
			l.release(a)
		}
		cells += cellsPerEvent + cellsPerAlias*len(e.Aliases)
	}
	if l.head.Dropped[t] < l.head.Appended[t] {
		return l.now
	}
	return time.Time{}
}

// trimKeys is trimEvents for the idempotency keys.
func trimKeys(l *logTx) (next time.Time) {
	for _, row := range l.Ask(store.Query{Op: store.Range, Table: keys, Limit: 50}).Rows {
		if expiry := time.UnixMilli(store.KeyInt(row.Key)).Add(keyRetention); l.now.Before(expiry) {
			return expiry
		}
		l.Put(keys, row.ID, "")
		next = l.now
	}
	return next
}
