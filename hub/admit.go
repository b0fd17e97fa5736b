package hub

import (
	"github.com/rankcast/rankcast/rank"
)

const (
	// A node has bytesPerView of memory for each view that it may have, and at least minBytes.
	// That is for the views' pages, and for what waits to be sent to slow viewers.
	bytesPerView, minBytes = 24 << 10, 8 << 20

	// byteStep is the step in which a view's memory is counted, so that few new pages change the count.
	byteStep = 4 << 10
)

// enter counts a viewer in and gives them a topic. On a full node that sheds somebody, who may be the viewer.
func (h *Hub) enter(b *rank.Board, v *viewer) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stopping {
		return rank.CodeStopping.New("this node is stopping; connect again")
	}
	r := h.rooms[b.ID]
	if r == nil {
		r = h.open(b)
	}
	t := r.topic(v.sub.Key)
	if t == nil {
		t = r.addTopic(b, &v.sub)
		t.place.shed = func() { h.shedTopic(t, h.full.views) }
		t.memory.shed = func() { h.shedTopic(t, h.full.memory) }
		h.topics++
	}
	v.sub.View, v.sub.Source = t.spec, nil // a view can name a hundred players, so its viewers share one copy
	v.topic, v.holder, t.admitted[v] = t, holder{b.ID, v.sub.Caller}, struct{}{}
	v.place.shed = func() { h.shed(v, h.full.viewers) }
	v.backlog.shed = func() {
		h.shed(v, h.full.memory)
		h.group.Go(func() { v.wire.Close() }) // a close frame would only join the backlog
	}
	h.sockets.hold(&v.place, v.holder, 1, 1)
	h.charge(t)
	h.group.Add(1)

	h.views.enforce(&t.place)
	h.sockets.enforce(&v.place)
	return nil
}

// charge brings a topic's claims up to date. One of its viewers holds them, and passes them on when they leave.
func (h *Hub) charge(t *topic) {
	if t.isDefault {
		return
	}
	if _, stays := t.admitted[t.payer]; !stays {
		for t.payer = range t.admitted {
			break
		}
	}
	h.views.hold(&t.place, t.payer.holder, 1, len(t.admitted))
	h.memory.hold(&t.memory, t.payer.holder, int(t.bytes.Load()), len(t.admitted))
}

// weigh counts the memory of a topic's newest page.
func (h *Hub) weigh(t *topic, pageBytes int) {
	// A frame keeps the page before it too, for the delta, and a snapshot.
	bytes := int64(((t.specBytes+5*pageBytes/2)/byteStep + 1) * byteStep)
	if t.isDefault || t.bytes.Load() == bytes {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if t.bytes.Store(bytes); len(t.admitted) > 0 {
		h.charge(t)
		h.memory.enforce(&t.memory)
	}
}

// weighBacklog counts the memory of what a viewer's socket has not taken yet.
func (h *Hub) weighBacklog(v *viewer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.memory.release(&v.backlog)
	if bytes := v.wire.backlogBytes(); bytes > 0 && v.place.account != nil {
		h.memory.hold(&v.backlog, v.holder, bytes, 1)
		h.memory.enforce(&v.backlog)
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

// leave ends what enter began.
func (h *Hub) leave(v *viewer) {
	defer h.group.Done()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.release(v)
}

// release gives back all that a viewer holds, unless that has been done.
func (h *Hub) release(v *viewer) {
	if v.place.account == nil {
		return
	}
	t := v.topic
	h.sockets.release(&v.place)
	h.memory.release(&v.backlog)
	if delete(t.admitted, v); len(t.admitted) > 0 {
		h.charge(t)
		return
	}
	h.views.release(&t.place)
	h.memory.release(&t.memory)
	if h.topics--; t.room.removeTopic(t) == 0 {
		delete(h.rooms, t.room.board.Load().ID)
		t.room.shut()
	}
}

// refusals are the errors of a full node.
type refusals struct{ viewers, views, memory *rank.Error }

func newRefusals(o Options) refusals {
	const share = "and this board or caller has its share"
	return refusals{
		viewers: rank.CodeTooManyViewers.New("this node has its limit of %d viewers, %s; try again, or raise --max-viewers", o.MaxViewers, share),
		views:   rank.CodeTooManyViews.New("this node has its limit of %d distinct views, %s; watch a common one, or raise --max-views", o.MaxViews, share),
		memory:  rank.CodeTooManyViews.New("this node's memory for views is full, %s; watch fewer rows or a common view, or raise --max-views", share),
	}
}
