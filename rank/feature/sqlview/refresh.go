package sqlview

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// maxRefreshes is how many refresh tasks a node runs at once. It puts any more
	// back for up to maxBusyDelay, so that a slow database does not hold up other kinds of task.
	maxRefreshes = 16
	maxBusyDelay = 10 * time.Second

	// retryDelay is how long a task waits for tables to settle, or for another node to claim it.
	retryDelay = time.Second

	// renamesAtOnce is how many players one transaction renames.
	renamesAtOnce = 50
)

func (m *Mirror) runRefresh(ctx context.Context, task rank.Task) (time.Time, error) {
	if !m.running.TryAcquire(1) {
		return m.host.Now().Add(retryDelay + rand.N(maxBusyDelay)), nil
	}
	defer m.running.Release(1)
	return m.refresh(ctx, task.Key)
}

// refresh brings a board's rows in SQL up to date if that is due, and returns when to look at the board again.
func (m *Mirror) refresh(ctx context.Context, name string) (time.Time, error) {
	w, err := m.newWriter(ctx, name)
	if err != nil {
		return time.Time{}, err
	}
	next, err := rank.WithBoard(ctx, m.host, name, func(b *rank.Board) (time.Time, error) { return w.refreshIfDue(ctx, b) })
	if !rank.HasCode(err, rank.CodeNoBoard) {
		return next, err
	}
	if w.token != "" {
		next = m.host.Now().Add(recheckAfter)
	}
	return next, w.deleteBoard(ctx)
}

func (w *writer) refreshIfDue(ctx context.Context, b *rank.Board) (next time.Time, _ error) {
	answers, err := w.host.Catalog().Read(ctx, store.Query{Op: store.Get, Table: syncRecords, ID: b.Name})
	if err != nil {
		return next, err
	}
	dirtySince, err := w.oldestMark(ctx, b)
	if err != nil {
		return next, err
	}
	last, now := decodeSyncRecord(answers[0].Value), w.host.Now()
	inSync, dirty := last.matches(w.token), !dirtySince.IsZero()
	if due := w.nextRefresh(b, last); inSync && dirty && now.Before(due) {
		return rank.Earliest(due, now.Add(time.Minute)), nil // a node may be started with a shorter interval meanwhile
	}
	shown, err := w.shownTables(ctx)
	if err != nil {
		return next, err
	}
	tables := map[rank.Table]bool{}
	for _, table := range shown {
		if slot, exists := findTable(b, table, now); !exists {
			tables[table] = true
		} else if slot.Keep != nil { // it may leave the view when the current period ends
			next = rank.Earliest(next, time.Unix(slot.Calendar.At(now.Unix()).End, 0))
		}
	}
	if inSync && !dirty && len(tables) == 0 {
		if recheck := time.UnixMilli(last.ended).Add(recheckAfter); now.Before(recheck) {
			next = rank.Earliest(next, recheck)
		}
		return next, nil
	}
	// A mark waits up to one interval to come due, and up to another for the board to settle.
	if settled, err := w.settled(ctx, b); err != nil || !settled && now.Sub(dirtySince) < 2*w.every {
		return now.Add(retryDelay), err
	}
	if err = w.copyChanges(ctx, b, tables, shown, !inSync); err != nil {
		return next, err
	}
	done := syncRecord{token: w.token}
	if dirty || len(tables) > 0 {
		done.began, done.ended = now.UnixMilli(), w.host.Now().UnixMilli()
	}
	// The next call finds when the board is due again.
	return w.host.Now(), w.updateCatalog(ctx, func(tx *rank.Tx) {
		if decodeSyncRecord(tx.Get(syncRecords, b.Name)) == last { // or the board has changed meanwhile
			tx.Put(syncRecords, b.Name, done.encode())
		}
	})
}

// nextRefresh returns when a dirty board is due: after the interval and a pause as
// long as its last refresh took, or as soon as one of its periods ends or becomes final.
func (m *Mirror) nextRefresh(b *rank.Board, last syncRecord) time.Time {
	began := time.UnixMilli(last.began)
	due := began.Add(max(m.every, 2*time.UnixMilli(last.ended).Sub(began)))
	for _, window := range b.Windows {
		if last.began == 0 || !window.HasPeriods() {
			continue
		}
		due = rank.Earliest(due, time.Unix(window.Calendar.At(began.Unix()).End, 0))
		if window.Grace != nil {
			due = rank.Earliest(due, window.FinalAt(began.Add(-window.Grace.Duration).Unix()))
		}
	}
	return due
}

// settled reports whether the carried, sliding and summed windows have caught up with the time. Asking hurries them.
func (m *Mirror) settled(ctx context.Context, b *rank.Board) (bool, error) {
	for _, window := range b.Windows {
		if !window.IsDerived() {
			continue
		}
		if page, err := m.host.Standings().Page(ctx, b, &rank.View{Table: rank.Table{Window: window.Name}}); err != nil || page.Settling {
			return false, err
		}
	}
	return true, nil
}

// copyChanges copies the given tables and the marked ones or, if all is set, every table in SQL and in the store.
// It clears the marks before it copies, so a write during the copy marks its table again. It replaces
// the token before it clears them, so that after a failure the next refresh reads every table.
func (w *writer) copyChanges(ctx context.Context, b *rank.Board, tables map[rank.Table]bool, shown []rank.Table, all bool) error {
	marks, err := w.readMarks(ctx, b)
	if err != nil {
		return err
	}
	if err = w.replaceToken(ctx); err != nil {
		return err
	}
	if all = all || slices.ContainsFunc(marks, shardMarks.hasEverything); all {
		for _, table := range shown {
			tables[table] = true
		}
	}
	for _, shard := range marks {
		if err = shard.clear(ctx); err != nil {
			return err
		}
		if err = shard.addTables(ctx, b, tables, all); err != nil {
			return err
		}
	}
	if err = w.deleteUnshown(ctx); err != nil { // whatever a failure left
		return err
	}
	for table := range tables {
		if err = w.copyTable(ctx, b, table); err != nil {
			return err
		}
	}
	for _, shard := range marks {
		for players := range slices.Chunk(shard.rows[renamedPlayers], renamesAtOnce) {
			if err = w.copyNames(ctx, shard.shard, players); err != nil {
				return err
			}
		}
	}
	return w.replaceToken(ctx)
}
