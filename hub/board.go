package hub

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// breath is the least time between two looks at a room, in which changes merge.
	minInterval = 10 * time.Millisecond

	// patrol is the most, so that what the cache learns from its polls is passed on.
	maxInterval = 400 * time.Millisecond
)

// A room is the viewers of one board.
type boardHub struct {
	hub    *Hub
	ctx    context.Context
	cancel context.CancelFunc
	woken  chan struct{}
	board  atomic.Pointer[rank.Board]

	mu       sync.Mutex // also guards each topic's viewers and each sweeper's players
	topics   map[string]*topic
	trackers map[trackerKey]*rankTracker
}

// A task is a topic or a sweeper.
type updater interface {
	// look does what needs no store. It reports whether to run the task, and
	// else when time alone may change that.
	check(*rank.Board) (due bool, until time.Time)
	update(*rank.Board) error
	running() *atomic.Bool
	viewers() []*viewer
}

// open is called with the hub locked.
func (h *Hub) addBoardHub(b *rank.Board) *boardHub {
	bh := &boardHub{hub: h, woken: make(chan struct{}, 1), topics: map[string]*topic{}, trackers: map[trackerKey]*rankTracker{}}
	bh.ctx, bh.cancel = context.WithCancel(context.Background())
	bh.board.Store(b)
	h.boards[b.ID] = bh
	h.byGeneration.Store(b.Generation, bh)
	h.group.Go(bh.run)
	return bh
}

func (bh *boardHub) close() {
	bh.mu.Lock()
	defer bh.mu.Unlock()
	bh.cancel()
	bh.hub.byGeneration.CompareAndDelete(bh.board.Load().Generation, bh)
}

func (bh *boardHub) topic(key string) *topic {
	if bh == nil {
		return nil
	}
	bh.mu.Lock()
	defer bh.mu.Unlock()
	return bh.topics[key]
}

func (bh *boardHub) viewers() (viewers []*viewer) {
	bh.mu.Lock()
	defer bh.mu.Unlock()
	for _, t := range bh.topics {
		viewers = append(viewers, t.members...)
	}
	return viewers
}

func (bh *boardHub) onChange(note *rank.Note) {
	bh.mu.Lock()
	for _, tracker := range bh.trackers {
		tracker.onChange(note)
	}
	bh.mu.Unlock()
	bh.wake()
}

func (bh *boardHub) wake() {
	select {
	case bh.woken <- struct{}{}:
	default:
	}
}

func (bh *boardHub) run() {
	timer := time.NewTimer(maxInterval)
	defer timer.Stop()
	for {
		select {
		case <-bh.ctx.Done():
			return
		case <-bh.woken:
		case <-timer.C:
		}
		timer.Reset(bh.dispatch())
		time.Sleep(minInterval)
	}
}

// dispatch starts the tasks that are due, and returns how long the rest can wait.
func (bh *boardHub) dispatch() time.Duration {
	bh.mu.Lock()
	updaters := make([]updater, 0, len(bh.topics)+len(bh.trackers))
	for _, t := range bh.topics {
		updaters = append(updaters, t)
	}
	for _, tracker := range bh.trackers {
		updaters = append(updaters, tracker)
	}
	bh.mu.Unlock()

	b, now, wait := bh.board.Load(), bh.hub.host.Now(), maxInterval
	for _, u := range updaters {
		if u.running().Load() {
			continue
		}
		if due, until := u.check(b); due {
			u.running().Store(true)
			bh.hub.group.Go(func() { bh.runUpdate(u) })
		} else if until.After(now) {
			wait = min(wait, until.Sub(now))
		}
	}
	return wait
}

func (bh *boardHub) runUpdate(u updater) {
	known := bh.board.Load()
	err := bh.hub.host.WithBoard(bh.ctx, known.Name, func(b *rank.Board) error {
		if b.ID != known.ID {
			// Asked afresh, as it may be this node's memory that is of an earlier board.
			if b, err := bh.hub.host.LoadBoard(bh.ctx, b.Name); err != nil || b.ID != known.ID {
				return errors.Join(err, rank.CodeNoBoard.New("the board was made anew"))
			}
			return store.ErrStale
		}
		bh.applySettings(b)
		return u.update(b)
	})
	u.running().Store(false)

	var code websocket.StatusCode
	switch {
	case err == nil:
		bh.wake() // for whatever came meanwhile
		return
	case errors.Is(err, errRetryLater) || bh.ctx.Err() != nil:
		return
	case rank.HasCode(err, rank.CodeNoBoard):
		code = closeNoBoard
	case rank.HasCode(err, rank.CodeInvalid, rank.CodeNoWindow, rank.CodeNoPeriod):
		code = closeInvalid
	default:
		code = websocket.StatusTryAgainLater
	}
	for _, v := range u.viewers() {
		v.close(code, string(rank.ErrorOf(err).Code))
	}
}

// errLater ends a task that should be tried again at the next patrol.
var errRetryLater = errors.New("the update must be retried later")

// adopt takes a board's newer settings. Whoever they shut out is gone before
// anything that was read under them is sent.
func (bh *boardHub) applySettings(b *rank.Board) {
	if b.Rev <= bh.board.Load().Rev {
		return
	}
	bh.mu.Lock()
	defer bh.mu.Unlock()
	old := bh.board.Load()
	if b.Rev <= old.Rev || bh.ctx.Err() != nil {
		return
	}
	for _, t := range bh.topics {
		for _, v := range t.members {
			v.checkAccess(b)
		}
	}
	bh.hub.byGeneration.CompareAndDelete(old.Generation, bh)
	bh.hub.byGeneration.Store(b.Generation, bh)
	if bh.board.Store(b); !bytes.Equal(old.Announcement, b.Announcement) {
		for _, t := range bh.topics {
			t.startBroadcast()
		}
	}
}

// add puts a viewer among those that rounds and sweeps reach.
func (bh *boardHub) add(v *viewer) {
	bh.mu.Lock()
	defer bh.mu.Unlock()
	v.checkAccess(bh.board.Load())
	t := v.topic
	v.index, t.members = len(t.members), append(t.members, v)
	if v.sub.Me != "" {
		bh.track(v)
	}
}

func (bh *boardHub) remove(v *viewer) {
	bh.mu.Lock()
	defer bh.mu.Unlock()
	members := v.topic.members
	last := len(members) - 1
	members[v.index], members[last].index = members[last], v.index
	v.topic.members = slices.Delete(members, last, last+1)
	if v.sub.Me != "" {
		bh.untrack(v)
	}
}
