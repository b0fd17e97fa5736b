package hub

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
)

// A topic is a view, and the viewers who share it.
type topic struct {
	room *room
	key  string
	spec *rank.View // nil for a Source
	view *cache.View
	busy atomic.Bool
	ctx  context.Context // ends when the last viewer has left
	end  context.CancelFunc

	// A refill takes its cost from a budget. A board's default view takes nothing from any budget or pool.
	isDefault bool
	budget    *budget
	cost      int
	specBytes int
	bytes     atomic.Int64 // that the memory pool was last told of

	// Guarded by the hub.
	admitted      map[*viewer]struct{} // with those who are not yet upgraded
	payer         *viewer              // who holds the claims
	place, memory claim

	members []*viewer // guarded by the room

	frame  atomic.Pointer[frame]
	rounds atomic.Int32 // asked for and not finished

	mu     sync.Mutex
	pushed time.Time
	owed   bool // the total has changed since
}

// addTopic is called with the hub locked.
func (r *room) addTopic(b *rank.Board, sub *Subscription) *topic {
	t := &topic{room: r, key: sub.Key, spec: sub.View, budget: r.hub.lookUps, admitted: map[*viewer]struct{}{}}
	t.ctx, t.end = context.WithCancel(r.ctx)
	switch view := sub.View; {
	case sub.Source != nil:
		t.view, t.cost = r.hub.cache.Pin(sub.Source), 1
	case view.IsTop():
		t.view, t.isDefault = r.hub.cache.View(b, view), view.IsDefault()
		t.budget, t.cost = r.hub.topRows, 10+view.Limit+view.Offset/10
	default:
		t.view, t.cost = r.hub.cache.View(b, view), 1+max(len(view.Players), view.Limit/10)
		for _, player := range view.Players {
			t.specBytes += 32 + len(player)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.topics[t.key] = t
	return t
}

func (r *room) removeTopic(t *topic) (left int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t.end()
	delete(r.topics, t.key)
	return len(r.topics)
}

func (t *topic) running() *atomic.Bool { return &t.busy }

func (t *topic) viewers() []*viewer {
	t.room.mu.Lock()
	defer t.room.mu.Unlock()
	return slices.Clone(t.members)
}

func (t *topic) look(b *rank.Board) (due bool, until time.Time) {
	reply := t.view.Peek(b)
	if reply == nil {
		return true, until
	}
	t.publish()
	return false, reply.ReadSet.Until
}

func (t *topic) run(b *rank.Board) error {
	if !t.isDefault && !t.budget.wait(t.ctx, t.cost, b.ID, "views", t.anyCaller()) {
		return errLater
	}
	if err := t.refresh(b); errors.Is(err, cache.ErrMissedNotices) {
		t.markStale()
	} else if err != nil || !t.frame.Load().reply.Stale {
		return err
	}
	return errLater
}

// markStale tells the viewers that the rows which they already have are stale. New viewers are refused meanwhile.
func (t *topic) markStale() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if old := t.frame.Load(); old != nil && !old.reply.Stale {
		t.frame.Store(old.next(old.reply.AsStale()))
		t.startRound()
	}
}

// anyCaller picks whose turn a refill takes. It is a viewer at random, so that no one viewer can hold the rest up.
func (t *topic) anyCaller() string {
	t.room.mu.Lock()
	defer t.room.mu.Unlock()
	if len(t.members) == 0 {
		return ""
	}
	return t.members[rand.N(len(t.members))].sub.Caller
}

func (t *topic) refresh(b *rank.Board) error {
	_, err := t.view.Get(b)
	if err == nil {
		t.publish()
	}
	return err
}

// totalWait is how long a change to the total alone waits. A round costs the
// same whatever it carries, so the more viewers, the longer.
func (t *topic) totalWait() time.Duration {
	t.room.mu.Lock()
	defer t.room.mu.Unlock()
	return min(time.Duration(len(t.members))*time.Millisecond, 4*time.Second)
}

// publish makes the view's newest page the topic's frame, and starts a round if viewers need it.
func (t *topic) publish() {
	t.room.hub.weigh(t, t.view.Last().Bytes)
	t.mu.Lock()
	defer t.mu.Unlock()
	reply, old := t.view.Last(), t.frame.Load()
	switch {
	case old == nil:
		t.frame.Store(firstFrame(reply))
		return
	case reply == old.reply && !t.owed:
		return
	}
	t.owed = t.owed || reply.Total != old.reply.Total
	if differs(old.reply, reply) || t.owed && time.Since(t.pushed) >= t.totalWait() {
		t.frame.Store(old.next(reply))
		t.pushed, t.owed = time.Now(), false
		t.startRound()
	} else if reply != old.reply {
		t.frame.Store(old.retouched(reply))
	}
}

// startRound has every viewer brought up to date, after the round under way if there is one.
func (t *topic) startRound() {
	if t.rounds.Add(1) > 1 {
		return
	}
	t.room.hub.group.Go(func() {
		for asked := t.rounds.Load(); asked > 0; asked = t.rounds.Add(-asked) {
			flushAll(t.viewers())
		}
	})
}

// perWriter is the least number of viewers that is worth a goroutine.
const perWriter = 256

func flushAll(viewers []*viewer) {
	var writers sync.WaitGroup
	defer writers.Wait()
	parts := cores()
	share := max(perWriter, (len(viewers)+parts-1)/parts)
	for len(viewers) > share {
		part := viewers[:share]
		writers.Go(func() { flushEach(part) })
		viewers = viewers[share:]
	}
	flushEach(viewers)
}

// flushEach yields now and then, so that the refill of the next frame does not wait for a round.
func flushEach(viewers []*viewer) {
	for i, v := range viewers {
		if v.flush(); i%64 == 63 {
			runtime.Gosched()
		}
	}
}
