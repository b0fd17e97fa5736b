package hub

import (
	"github.com/rankcast/rankcast/rank"
)

const (
	// The memory pool has bytesPerView for each view that the node allows, and at least minBytes. It covers the views'
	// pages, the rows around followed players, and the data that waits to be sent to slow viewers.
	bytesPerView, minBytes = 16 << 10, 8 << 20

	// A view's memory is rounded up to a multiple of byteStep, so that most new pages leave the count unchanged.
	byteStep = 4 << 10
)

// admit registers a viewer and gives them a topic. If the node is full it sheds a viewer, possibly this one.
func (h *Hub) admit(b *rank.Board, v *viewer) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stopping {
		return rank.CodeStopping.New("this node is stopping; connect again")
	}
	bh := h.boards[b.ID]
	if bh == nil {
		bh = h.addBoardHub(b)
	}
	t := h.topicFor(bh, b, &v.sub)
	v.sub.View, v.sub.Source = t.view, nil // a view can name a hundred players, so its viewers share one copy
	v.boardHub, v.topic, v.holder, t.admitted[v] = bh, t, holder{b.ID, v.sub.Caller}, struct{}{}
	v.socketUse.shed = func() { h.shed(v, h.errFull.viewers) }
	v.aroundUse.shed = func() { h.shed(v, h.errFull.memory) }
	v.backlogUse.shed = func() {
		h.shed(v, h.errFull.memory)
		h.group.Go(func() { v.netConn.Close() }) // a close frame would only join the backlog
	}
	h.sockets.allocate(&v.socketUse, v.holder, 1, 1)
	h.allocateTopic(t)
	h.group.Add(1)

	h.views.enforce(&t.viewUse)
	h.sockets.enforce(&v.socketUse)
	return nil
}

// topicFor returns the topic of a subscription, and creates it if need be.
func (h *Hub) topicFor(bh *boardHub, b *rank.Board, sub *Subscription) *topic {
	t := bh.topic(sub.Key)
	if t == nil {
		t = bh.addTopic(b, sub)
		t.viewUse.shed = func() { h.shedTopic(t, h.errFull.views) }
		t.memoryUse.shed = func() { h.shedTopic(t, h.errFull.memory) }
		h.topics++
	}
	return t
}

// move gives a connected viewer the topic of another subscription, and reports whether that is a change. If the node is
// full it sheds a view, possibly that one.
func (h *Hub) move(b *rank.Board, v *viewer, sub *Subscription) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	old := v.topic
	if v.socketUse.account == nil || old.key == sub.Key {
		return false
	}
	t := h.topicFor(v.boardHub, b, sub)
	t.admitted[v] = struct{}{}
	v.boardHub.switchTopic(v, t)
	h.releaseTopic(old, v)
	h.allocateTopic(t)
	h.views.enforce(&t.viewUse)
	return true
}

// allocateTopic updates a topic's allocations. They count against one of its viewers, the owner, and pass to another
// when the owner leaves.
func (h *Hub) allocateTopic(t *topic) {
	if t.isDefault {
		return
	}
	if _, stays := t.admitted[t.owner]; !stays {
		for t.owner = range t.admitted {
			break
		}
	}
	h.views.allocate(&t.viewUse, t.owner.holder, 1, len(t.admitted))
	h.memory.allocate(&t.memoryUse, t.owner.holder, int(t.bytes.Load()), len(t.admitted))
}

// countPage records the memory of a topic's newest page.
func (h *Hub) countPage(t *topic, pageBytes int) {
	// Besides its own page, a frame keeps the previous page for the delta, and the encoded snapshot.
	bytes := int64(((t.viewBytes+5*pageBytes/2)/byteStep + 1) * byteStep)
	if t.isDefault || t.bytes.Load() == bytes {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if t.bytes.Store(bytes); len(t.admitted) > 0 {
		h.allocateTopic(t)
		h.memory.enforce(&t.memoryUse)
	}
}

// countBacklog records the memory of the data that waits for a viewer's full socket.
func (h *Hub) countBacklog(v *viewer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.memory.release(&v.backlogUse)
	if bytes := v.netConn.backlogBytes(); bytes > 0 && v.socketUse.account != nil {
		h.memory.allocate(&v.backlogUse, v.holder, bytes, 1)
		h.memory.enforce(&v.backlogUse)
	}
}

func (h *Hub) shedTopic(t *topic, cause *rank.Error) {
	for v := range t.admitted {
		h.shed(v, cause)
	}
}

func (h *Hub) shed(v *viewer, cause *rank.Error) {
	h.release(v)
	if v.evict(cause) {
		h.evicted.Add(1)
	}
}

// leave undoes admit.
func (h *Hub) leave(v *viewer) {
	defer h.group.Done()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.release(v)
}

// release frees a viewer's allocations. A second call does nothing.
func (h *Hub) release(v *viewer) {
	if v.socketUse.account == nil {
		return
	}
	h.sockets.release(&v.socketUse)
	h.memory.release(&v.backlogUse)
	h.memory.release(&v.aroundUse)
	h.releaseTopic(v.topic, v)
}

// releaseTopic takes a viewer off a topic's allocations, and removes a topic or board that has no viewer left.
func (h *Hub) releaseTopic(t *topic, v *viewer) {
	if delete(t.admitted, v); len(t.admitted) > 0 {
		h.allocateTopic(t)
		return
	}
	h.views.release(&t.viewUse)
	h.memory.release(&t.memoryUse)
	if h.topics--; t.boardHub.removeTopic(t) == 0 {
		delete(h.boards, t.boardHub.board.Load().ID)
		t.boardHub.close()
	}
}

// limitErrors are the errors of a full node, one for each pool.
type limitErrors struct{ viewers, views, memory *rank.Error }

func newLimitErrors(o Options) limitErrors {
	const share = "and this board or caller has its share"
	return limitErrors{
		viewers: rank.CodeTooManyViewers.New("this node has its limit of %d viewers, %s; try again, or raise --max-viewers", o.MaxViewers, share),
		views:   rank.CodeTooManyViews.New("this node has its limit of %d distinct views, %s; watch a common one, or raise --max-views", o.MaxViews, share),
		memory:  rank.CodeTooManyViews.New("this node's memory for views is full, %s; watch fewer rows or a common view, or raise --max-views", share),
	}
}
