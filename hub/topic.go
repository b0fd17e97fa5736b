package hub

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank/board"
)

// A topic is a view, and the viewers who share it.
type topic struct {
	room *room
	key  string
	view *cache.View
	cost int // look-ups that a refill takes from the budget
	busy atomic.Bool

	holders int       // guarded by the hub
	members []*viewer // guarded by the room

	frame  atomic.Pointer[frame]
	rounds atomic.Int32 // asked for and not finished

	mu     sync.Mutex
	pushed time.Time
	owed   bool // the total has changed since
}

// addTopic is called with the hub locked.
func (r *room) addTopic(b *board.Board, sub *Subscription) *topic {
	t := &topic{room: r, key: sub.Key}
	if sub.Source != nil {
		t.view, t.cost = r.hub.cache.Pin(sub.Source), 1
	} else if t.view = r.hub.cache.View(b, sub.View); !sub.View.IsTop() {
		t.cost = 1 + max(len(sub.View.Players), sub.View.Limit/10)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.topics[t.key] = t
	return t
}

func (r *room) removeTopic(t *topic) (left int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.topics, t.key)
	return len(r.topics)
}

func (t *topic) running() *atomic.Bool { return &t.busy }

func (t *topic) viewers() []*viewer {
	t.room.mu.Lock()
	defer t.room.mu.Unlock()
	return slices.Clone(t.members)
}

func (t *topic) look(b *board.Board) (due bool, until time.Time) {
	reply := t.view.Peek(b)
	if reply == nil {
		return true, until
	}
	t.publish()
	return false, reply.Basis.Until
}

func (t *topic) run(b *board.Board) error {
	// Even a wait for nothing would queue behind those who have overdrawn the budget.
	if t.cost > 0 && t.room.hub.budget.WaitN(t.room.ctx, t.cost) != nil {
		return errLater
	}
	if err := t.refresh(b); err != nil || !t.frame.Load().reply.Stale {
		return err
	}
	return errLater
}

func (t *topic) refresh(b *board.Board) error {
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
