package sqlview

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// boardsAtOnce take turns at the database, so that a huge board does not hold up the small ones.
	boardsAtOnce = 4

	// retryTicks pass between a failure and the next try.
	retryTicks = 10
)

// A term is the time for which a node holds the lease, and what it learns meanwhile.
type term struct {
	*Mirror
	db     *tables
	trails *changefeed.Trails[changes]
	duties map[string]*duty
	listed store.Position // of the catalog, when duties last matched it
}

// A duty is the upkeep of one board. While it is busy, the fields below that belong to its worker.
type duty struct {
	name     string
	unlisted bool // the catalog no longer has the board

	busy  atomic.Bool
	retry time.Time // by the real clock: no try before it
	due   time.Time // by the host's clock
	gone  bool      // the board is deleted, and so are its rows

	stamp   string  // as in the database
	edition string  // the board's Generation and Rev at the last refresh
	owed    changes // heard of, and not yet copied
}

func newTerm(m *Mirror, db *tables, stamps map[string]string) *term {
	t := &term{Mirror: m, db: db, duties: map[string]*duty{}, trails: followBoards(m.host.ChangeFeed())}
	for name, stamp := range stamps {
		t.duties[name] = &duty{name: name, stamp: stamp, due: m.host.Now()}
	}
	return t
}

// run starts each refresh when it is due, until ctx ends.
func (t *term) run(ctx context.Context) {
	var workers errgroup.Group
	workers.SetLimit(boardsAtOnce)
	for {
		pause := t.options.Tick
		if err := t.list(ctx); err != nil {
			t.complain(ctx, err)
			pause *= retryTicks
		} else {
			t.dispatch(ctx, &workers)
		}
		if !wait.For(ctx, pause) {
			_ = workers.Wait() // they report their own failures
			return
		}
	}
}

// list gives every board a duty, and marks the duties that have lost their board.
func (t *term) list(ctx context.Context) error {
	head, err := t.host.Catalog().Position(ctx)
	if err != nil || head == t.listed {
		return err
	}
	names := map[string]bool{}
	if err = t.host.EachBoard(ctx, func(b *rank.Board) error { names[b.Name] = true; return nil }); err != nil {
		return err
	}
	for name := range names {
		if t.duties[name] == nil {
			t.duties[name] = &duty{name: name, due: t.host.Now()}
		}
	}
	for name, d := range t.duties {
		d.unlisted = !names[name]
	}
	t.listed = head
	return nil
}

func (t *term) dispatch(ctx context.Context, workers *errgroup.Group) {
	for _, d := range slices.Collect(maps.Values(t.duties)) {
		switch {
		case ctx.Err() != nil || d.busy.Load() || time.Now().Before(d.retry):
		case d.gone && d.unlisted:
			delete(t.duties, d.name)
		case d.gone || d.unlisted || !t.host.Now().Before(d.due):
			d.busy.Store(true)
			workers.Go(func() error {
				defer d.busy.Store(false)
				if err := t.refresh(ctx, d); err != nil {
					t.complain(ctx, err, "board", d.name)
					d.retry = time.Now().Add(retryTicks * t.options.Tick)
				}
				return nil
			})
		}
	}
}

// nextDue returns when to refresh a board again: after a pause at least as long
// as this refresh, or as soon as one of its periods ends or becomes final.
func (t *term) nextDue(b *rank.Board, began time.Time) time.Time {
	due := began.Add(max(t.options.Every, 2*t.host.Now().Sub(began)))
	sooner := func(at time.Time) {
		if at.Before(due) {
			due = at
		}
	}
	for _, w := range b.Windows {
		if !w.HasPeriods() {
			continue
		}
		sooner(time.Unix(w.Calendar.At(began.Unix()).End, 0))
		if w.Grace != nil {
			sooner(w.FinalAt(w.Calendar.At(began.Add(-w.Grace.Duration).Unix())))
		}
	}
	return due
}
