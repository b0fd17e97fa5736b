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
	breath = 10 * time.Millisecond

	// patrol is the most, so that what the cache learns from its polls is passed on.
	patrol = 400 * time.Millisecond
)

// A room is the viewers of one board.
type room struct {
	hub   *Hub
	ctx   context.Context
	end   context.CancelFunc
	woken chan struct{}
	board atomic.Pointer[rank.Board]

	mu     sync.Mutex // also guards each topic's viewers and each sweeper's players
	topics map[string]*topic
	tables map[sweepKey]*sweeper
}

// A task is a topic or a sweeper.
type task interface {
	// look does what needs no store. It reports whether to run the task, and
	// else when time alone may change that.
	look(*rank.Board) (due bool, until time.Time)
	run(*rank.Board) error
	running() *atomic.Bool
	viewers() []*viewer
}

// open is called with the hub locked.
func (h *Hub) open(b *rank.Board) *room {
	r := &room{hub: h, woken: make(chan struct{}, 1), topics: map[string]*topic{}, tables: map[sweepKey]*sweeper{}}
	r.ctx, r.end = context.WithCancel(context.Background())
	r.board.Store(b)
	h.rooms[b.ID] = r
	h.byGeneration.Store(b.Generation, r)
	h.group.Go(r.run)
	return r
}

func (r *room) shut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.end()
	r.hub.byGeneration.CompareAndDelete(r.board.Load().Generation, r)
}

func (r *room) topic(key string) *topic {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.topics[key]
}

func (r *room) viewers() (viewers []*viewer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range r.topics {
		viewers = append(viewers, t.members...)
	}
	return viewers
}

func (r *room) hear(note *rank.Note) {
	r.mu.Lock()
	for _, s := range r.tables {
		s.hear(note)
	}
	r.mu.Unlock()
	r.wake()
}

func (r *room) wake() {
	select {
	case r.woken <- struct{}{}:
	default:
	}
}

func (r *room) run() {
	timer := time.NewTimer(patrol)
	defer timer.Stop()
	for {
		select {
		case <-r.ctx.Done():
			return
		case <-r.woken:
		case <-timer.C:
		}
		timer.Reset(r.dispatch())
		time.Sleep(breath)
	}
}

// dispatch starts the tasks that are due, and returns how long the rest can wait.
func (r *room) dispatch() time.Duration {
	r.mu.Lock()
	tasks := make([]task, 0, len(r.topics)+len(r.tables))
	for _, t := range r.topics {
		tasks = append(tasks, t)
	}
	for _, s := range r.tables {
		tasks = append(tasks, s)
	}
	r.mu.Unlock()

	b, now, wait := r.board.Load(), r.hub.host.Now(), patrol
	for _, t := range tasks {
		if t.running().Load() {
			continue
		}
		if due, until := t.look(b); due {
			t.running().Store(true)
			r.hub.group.Go(func() { r.perform(t) })
		} else if until.After(now) {
			wait = min(wait, until.Sub(now))
		}
	}
	return wait
}

func (r *room) perform(t task) {
	known := r.board.Load()
	err := r.hub.host.WithBoard(r.ctx, known.Name, func(b *rank.Board) error {
		if b.ID != known.ID {
			// Asked afresh, as it may be this node's memory that is of an earlier board.
			if b, err := r.hub.host.LoadBoard(r.ctx, b.Name); err != nil || b.ID != known.ID {
				return errors.Join(err, rank.CodeNoBoard.New("the board was made anew"))
			}
			return store.ErrStale
		}
		r.adopt(b)
		return t.run(b)
	})
	t.running().Store(false)

	var code websocket.StatusCode
	switch {
	case err == nil:
		r.wake() // for whatever came meanwhile
		return
	case errors.Is(err, errLater) || r.ctx.Err() != nil:
		return
	case rank.HasCode(err, rank.CodeNoBoard):
		code = closeNoBoard
	case rank.HasCode(err, rank.CodeInvalid, rank.CodeNoWindow, rank.CodeNoPeriod):
		code = closeInvalid
	default:
		code = websocket.StatusTryAgainLater
	}
	for _, v := range t.viewers() {
		v.close(code, string(rank.ErrorOf(err).Code))
	}
}

// errLater ends a task that should be tried again at the next patrol.
var errLater = errors.New("the store is away")

// adopt takes a board's newer settings. Whoever they shut out is gone before
// anything that was read under them is sent.
func (r *room) adopt(b *rank.Board) {
	if b.Rev <= r.board.Load().Rev {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	old := r.board.Load()
	if b.Rev <= old.Rev || r.ctx.Err() != nil {
		return
	}
	for _, t := range r.topics {
		for _, v := range t.members {
			v.check(b)
		}
	}
	r.hub.byGeneration.CompareAndDelete(old.Generation, r)
	r.hub.byGeneration.Store(b.Generation, r)
	if r.board.Store(b); !bytes.Equal(old.Announcement, b.Announcement) {
		for _, t := range r.topics {
			t.startRound()
		}
	}
}

// add puts a viewer among those that rounds and sweeps reach.
func (r *room) add(v *viewer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	v.check(r.board.Load())
	t := v.topic
	v.index, t.members = len(t.members), append(t.members, v)
	if v.sub.Me != "" {
		r.follow(v)
	}
}

func (r *room) remove(v *viewer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	members := v.topic.members
	last := len(members) - 1
	members[v.index], members[last].index = members[last], v.index
	v.topic.members = slices.Delete(members, last, last+1)
	if v.sub.Me != "" {
		r.unfollow(v)
	}
}
