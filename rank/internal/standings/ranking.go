package standings

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// A ranking is a group's players, ranked among themselves. Requests share it, so it never changes.
type ranking struct {
	rows            []ranked // all, or those that the view names
	total           int
	stale, settling bool
}

// A flight computes a ranking once for all the requests that want it, as package singleflight would. But a request joins
// only a flight that has not started, so its reply includes every write that was made before it came.
type flight struct {
	ctx      context.Context // ends once every request has left
	cancel   context.CancelFunc
	requests int

	done    chan struct{}
	ranking *ranking
	err     error
}

// flights are those that wait for the limiter, and can still be joined.
type flights struct {
	mu      sync.Mutex
	waiting map[string]*flight
}

var errPanicked = fault.Internal.New("the server failed while ranking a group of players")

// join reports whether the flight is new, in which case the caller must run it.
func (fs *flights) join(key string) (f *flight, isNew bool) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if f = fs.waiting[key]; f == nil {
		f, isNew = &flight{done: make(chan struct{}), err: errPanicked}, true
		f.ctx, f.cancel = context.WithCancel(context.Background())
		fs.waiting[key] = f
	}
	f.requests++
	return f, isNew
}

func (fs *flights) leave(key string, f *flight) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if f.requests--; f.requests == 0 {
		fs.closeLocked(key, f)
		f.cancel()
	}
}

// close lets no more requests join a flight.
func (fs *flights) close(key string, f *flight) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.closeLocked(key, f)
}

func (fs *flights) closeLocked(key string, f *flight) {
	if fs.waiting[key] == f {
		delete(fs.waiting, key)
	}
}

// ranking ranks a group once the limiter has room. Waiting requests for the same group share
// the work, even if they want different pages of it or draw from it.
func (t *reading) ranking(g Group, v *View) (*ranking, error) {
	q, err := t.reader.limiterFor(g.Size).join(t.board)
	if err != nil {
		return nil, err
	}
	defer q.leave()

	flights := &t.reader.flights
	key := fmt.Sprintf("%q %d %q %q %q %q %t", t.board.Generation, t.board.Rev, t.table, g.Key, v.Segments, v.Players, v.Among)
	f, isNew := flights.join(key)
	stop := context.AfterFunc(t.ctx, func() { flights.leave(key, f) })
	defer stop()
	if isNew {
		func() {
			defer close(f.done)
			defer f.cancel()
			defer flights.close(key, f)
			f.err = q.run(f.ctx, g.Size, func() (err error) {
				flights.close(key, f)
				f.ranking, err = t.reader.begin(f.ctx, t.Slot, t.now).rankGroup(g, v)
				return err
			})
		}()
	}
	select {
	case <-f.done:
	case <-t.ctx.Done():
		return nil, t.ctx.Err()
	}
	if f.err != nil {
		return nil, f.err
	}
	if f.ranking.stale {
		t.stale.Store(true)
	}
	t.unsettled[0] = t.unsettled[0] || f.ranking.settling
	return f.ranking, nil
}

// rankGroup ranks those of a group who are in the table and in each of the view's segments.
func (t *reading) rankGroup(g Group, v *View) (*ranking, error) {
	rows, err := g.List(&t.Source)
	if err != nil {
		return nil, err
	}
	for _, segment := range append(slices.Clone(g.unchecked), t.Slot.Segment) {
		if rows, err = t.rowsIn(t.Slot.In(segment).Rows(false), rows); err != nil {
			return nil, err
		}
	}
	players := slices.Sorted(slices.Values(v.Players))
	isUnnamed := func(row store.Row) bool {
		_, isNamed := slices.BinarySearch(players, row.ID)
		return v.Players != nil && !isNamed
	}
	if v.Among {
		rows = slices.DeleteFunc(rows, isUnnamed)
	}
	slices.SortFunc(rows, store.Row.Compare)
	named := slices.DeleteFunc(t.rank(rows, 0, 0), func(row ranked) bool { return isUnnamed(row.Row) })
	return &ranking{named, len(rows), t.stale.Load(), t.settling()}, nil
}
