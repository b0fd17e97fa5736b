package sqlview

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank"
)

const (
	// heartbeatName is the name, which no board can have, under which the heartbeat keeps its token.
	heartbeatName = "(heartbeat)"

	heartbeatEvery = 30 * time.Second

	// recheckAfter is how long after a refresh a board's token is compared once more. If the
	// database loses the refresh later than that, it also loses a heartbeat, which the next one notices.
	recheckAfter = 3 * heartbeatEvery

	// offAfter is how long the heartbeat must be missing before the view is taken to be turned off.
	offAfter = 10 * time.Minute

	// resyncsAtOnce boards take turns at the database, so that a huge board does not hold up the small ones.
	resyncsAtOnce = 4
)

// heartbeat replaces one token in SQL and in the catalog. If the two differed, the view is new,
// or was off or emptied, or the database has lost writes. Every board must then be checked.
func (m *Mirror) heartbeat(ctx context.Context, _ rank.Task) (never time.Time, _ error) {
	w, err := m.newWriter(ctx, heartbeatName)
	if err != nil {
		return never, err
	}
	found, now := w.token, m.host.Now()
	if err = w.replaceToken(ctx); err != nil {
		return never, err
	}
	return never, m.updateCatalog(ctx, func(tx *rank.Tx) {
		if !decodeSyncRecord(tx.Get(syncRecords, heartbeatName)).matches(found) {
			tx.Schedule(resyncKind, "", time.UnixMilli(0))
		}
		tx.Put(syncRecords, heartbeatName, syncRecord{token: w.token, ended: now.UnixMilli()}.encode())
		tx.Schedule(heartbeatKind, "", now.Add(heartbeatEvery))
	})
}

// resync refreshes every board that the catalog or SQL has. It runs the refreshes itself, as a task
// for each would crowd out other tasks. If it must start again, the boards that are done cost little.
func (m *Mirror) resync(ctx context.Context, _ rank.Task) (never time.Time, _ error) {
	names, err := m.boardsInSQL(ctx)
	if err != nil {
		return never, err
	}
	if err = m.host.EachBoard(ctx, func(b *rank.Board) error { names[b.Name] = true; return nil }); err != nil {
		return never, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(resyncsAtOnce)
	for name := range names {
		group.Go(func() error {
			next, err := m.refresh(ctx, name)
			if err != nil {
				next = m.host.Now() // the board's own task tries again, and reports the error
			}
			if next.IsZero() {
				return nil
			}
			return m.schedule(ctx, name, next)
		})
	}
	return never, group.Wait()
}

// leaveToOthers handles the tasks on a node that never refreshes. While the view is on, it puts the task back for
// another node to claim. Once the view is off it drops the task, and the next heartbeat schedules a resync.
func (m *Mirror) leaveToOthers(ctx context.Context, task rank.Task) (next time.Time, _ error) {
	now, isOff := m.host.Now(), false
	err := m.updateCatalog(ctx, func(tx *rank.Tx) {
		last := decodeSyncRecord(tx.Get(syncRecords, heartbeatName))
		if isOff = now.Sub(time.UnixMilli(last.ended)) > offAfter; isOff {
			tx.Put(syncRecords, heartbeatName, "")
		}
	})
	if !isOff {
		next = now.Add(retryDelay)
	} else if task.Kind == heartbeatKind {
		next = now.Add(heartbeatEvery) // for a node that was only cut off
	}
	return next, err
}
