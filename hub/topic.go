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
	boardHub *boardHub
	key      string
	view     *rank.View // may be nil for a Source
	item     *cache.Item
	busy     atomic.Bool
	ctx      context.Context // ends when the last viewer has left
	cancel   context.CancelFunc

	// Each refill takes cost from limiter. A board's default view is exempt from every limiter and pool.
	isDefault bool
	limiter   *fairLimiter
	cost      int
	viewBytes int
	bytes     atomic.Int64 // the size last reported to the memory pool

	// Guarded by Hub.mu.
	admitted           map[*viewer]struct{} // includes viewers whose request is not yet upgraded
	owner              *viewer              // the viewer whom the allocations count against
	viewUse, memoryUse allocation

	members []*viewer // the connected viewers; guarded by boardHub.mu

	frame      atomic.Pointer[frame]
	broadcasts atomic.Int32 // requested and not yet finished

	mu           sync.Mutex
	pushedAt     time.Time
	totalPending bool // the total has changed since pushedAt
}

// addTopic creates the topic for a subscription. The caller must hold Hub.mu.
func (bh *boardHub) addTopic(b *rank.Board, sub *Subscription) *topic {
	t := &topic{boardHub: bh, key: sub.Key, view: sub.View, limiter: bh.hub.lookUpLimiter, admitted: map[*viewer]struct{}{}}
	t.ctx, t.cancel = context.WithCancel(bh.ctx)
	switch view := sub.View; {
	case sub.Source != nil:
		t.item, t.cost = bh.hub.cache.NewItem(sub.Source), 1
	case view.IsTop():
		t.item, t.isDefault = bh.hub.cache.Lookup(b, view), view.IsDefault()
		t.limiter, t.cost = bh.hub.topRowLimiter, 10+view.Limit+view.Offset/10
	default:
		t.item, t.cost = bh.hub.cache.Lookup(b, view), 1+max(len(view.Players), view.Limit/10)
		for _, player := range view.Players {
			t.viewBytes += 32 + len(player)
		}
	}
	bh.mu.Lock()
	defer bh.mu.Unlock()
	bh.topics[t.key] = t
	return t
}

func (bh *boardHub) removeTopic(t *topic) (left int) {
	bh.mu.Lock()
	defer bh.mu.Unlock()
	t.cancel()
	delete(bh.topics, t.key)
	return len(bh.topics)
}

// addMember and removeMember need boardHub.mu to be held.
func (t *topic) addMember(v *viewer) { v.index, t.members = len(t.members), append(t.members, v) }

func (t *topic) removeMember(v *viewer) {
	last := len(t.members) - 1
	t.members[v.index], t.members[last].index = t.members[last], v.index
	t.members, v.index = slices.Delete(t.members, last, last+1), -1
}

func (t *topic) running() *atomic.Bool { return &t.busy }

func (t *topic) viewers() []*viewer {
	t.boardHub.mu.Lock()
	defer t.boardHub.mu.Unlock()
	return slices.Clone(t.members)
}

func (t *topic) check(b *rank.Board) (due bool, until time.Time) {
	t.mu.Lock()
	wait := t.boardHub.waitAfter(t.pushedAt)
	t.mu.Unlock()
	if wait > 0 {
		return false, t.boardHub.hub.host.Now().Add(wait)
	}
	reply := t.item.Peek(b)
	if reply == nil {
		return true, until
	}
	t.publish()
	return false, reply.ReadSet.Until
}

func (t *topic) update(b *rank.Board) error {
	if !t.isDefault && !t.limiter.wait(t.ctx, t.cost, b.ID, "views", t.randomCaller()) {
		return errRetryLater
	}
	if err := t.refresh(b); errors.Is(err, cache.ErrMissedNotices) {
		t.markStale()
	} else if err != nil || !t.frame.Load().reply.Stale {
		return err
	}
	return errRetryLater
}

// markStale tells the connected viewers that the rows they already have are stale. New viewers are refused until the store is back.
func (t *topic) markStale() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if old := t.frame.Load(); old != nil && !old.reply.Stale {
		t.frame.Store(old.next(old.reply.AsStale()))
		t.startBroadcast()
	}
}

// randomCaller picks the caller whose share of the limiter pays for a refill. It picks at random, so that one caller
// who has used up their share cannot delay the other viewers for long.
func (t *topic) randomCaller() string {
	t.boardHub.mu.Lock()
	defer t.boardHub.mu.Unlock()
	if len(t.members) == 0 {
		return ""
	}
	return t.members[rand.N(len(t.members))].sub.Caller
}

func (t *topic) refresh(b *rank.Board) error {
	_, err := t.item.Get(b)
	if err == nil {
		t.publish()
	}
	return err
}

// totalWait is how long to delay a page in which only the total changed. It grows with the number of viewers, as the
// cost of a broadcast does.
func (t *topic) totalWait() time.Duration {
	t.boardHub.mu.Lock()
	defer t.boardHub.mu.Unlock()
	return min(time.Duration(len(t.members))*time.Millisecond, 4*time.Second)
}

// publish makes the item's newest page the topic's frame, and starts a broadcast if viewers need it.
func (t *topic) publish() {
	t.boardHub.hub.countPage(t, t.item.Last().Bytes)
	t.mu.Lock()
	defer t.mu.Unlock()
	reply, old := t.item.Last(), t.frame.Load()
	switch {
	case old == nil:
		t.frame.Store(firstFrame(reply))
		t.startBroadcast()
		return
	case reply == old.reply && !t.totalPending:
		return
	}
	t.totalPending = t.totalPending || reply.Total != old.reply.Total
	if differs(old.reply, reply) || t.totalPending && time.Since(t.pushedAt) >= t.totalWait() {
		t.frame.Store(old.next(reply))
		t.pushedAt, t.totalPending = time.Now(), false
		t.startBroadcast()
	} else if reply != old.reply {
		t.frame.Store(old.withReply(reply))
	}
}

// startBroadcast brings every viewer up to date. If a broadcast is in progress, one more follows it.
func (t *topic) startBroadcast() {
	if t.broadcasts.Add(1) > 1 {
		return
	}
	t.boardHub.hub.group.Go(func() {
		for requested := t.broadcasts.Load(); requested > 0; requested = t.broadcasts.Add(-requested) {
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

// flushEach yields the processor regularly, so that a long broadcast does not delay the read of the next page.
func flushEach(viewers []*viewer) {
	for i, v := range viewers {
		if v.flush(); i%64 == 63 {
			runtime.Gosched()
		}
	}
}
