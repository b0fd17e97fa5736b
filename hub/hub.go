// Package hub pushes boards to viewers over WebSockets.
//
// A viewer needs the newest board, not every board. So nothing is queued: each
// view is encoded once, and a round of writes gives every viewer whatever is
// newest when their turn comes. A write never waits for a socket, so a viewer
// who stops reading delays nobody.
package hub

import (
	"cmp"
	"context"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/standings"
	"github.com/rankcast/rankcast/rank/store"
)

// The codes with which a socket is closed, besides the standard ones.
const (
	closeInvalid      websocket.StatusCode = 4400
	closeUnauthorized websocket.StatusCode = 4401
	closeNoBoard      websocket.StatusCode = 4404
)

const (
	// lookUps is how many rows a second a node looks up for `me=` and for filtered views.
	lookUps = 5000

	// joins is how many viewers a second a node takes in, for each core. Unpaced, the
	// thousands who come back after a restart would all be ahead of every other request.
	joins, joinsAtOnce = 4000, 100

	// farewell is how long viewers have to acknowledge that the node is stopping.
	farewell = time.Second
)

// Options have safe defaults.
type Options struct {
	MaxViewers int           // 20,000
	MaxViews   int           // 5,000
	Ping       time.Duration // between pings: 20 s
	Stall      time.Duration // that a viewer may take to read, or to answer a ping: 10 s
}

// A Subscription is what a viewer asks for.
type Subscription struct {
	View *standings.View

	// Source, if set, is read in place of View, and Key names it.
	Source cache.Source
	Key    string

	Delta, Heartbeat bool

	// Me is a player whose rank in the view's table to send, with Gap also the next score up.
	Me  string
	Gap bool

	// Allowed says whether the viewer may still watch. It is asked when the
	// board changes and at each ping. The socket closes at Expires, if that is set.
	Allowed func(*board.Board) bool
	Expires time.Time
}

// A Hub is one node's viewers. All its methods may be called at once.
type Hub struct {
	engine  *rank.Engine
	cache   *cache.Cache
	options Options
	budget  *rate.Limiter
	door    *rate.Limiter
	group   sync.WaitGroup
	byData  sync.Map // a board's Data to its *room
	dropped atomic.Uint64

	mu             sync.Mutex
	rooms          map[string]*room // by board ID
	viewers, views int
	stopping       bool
}

// cores is how many goroutines can really run at once.
func cores() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }

// New returns a hub. Run must be called, to end it.
func New(engine *rank.Engine, c *cache.Cache, options Options) *Hub {
	h := &Hub{engine: engine, cache: c, rooms: map[string]*room{}, budget: rate.NewLimiter(lookUps, standings.MaxLimit+1)}
	h.door = rate.NewLimiter(rate.Limit(joins*cores()), joinsAtOnce)
	h.options = Options{
		MaxViewers: cmp.Or(options.MaxViewers, 20_000), MaxViews: cmp.Or(options.MaxViews, 5000),
		Ping: cmp.Or(options.Ping, 20*time.Second), Stall: cmp.Or(options.Stall, 10*time.Second),
	}
	c.OnChange(func(shard store.Shard, note *batch.Note) {
		if r, ok := h.byData.Load(board.DataOf(shard)); ok {
			r.(*room).hear(note)
		}
	})
	return h
}

// Run waits for ctx to end, tells every viewer to reconnect, and returns once all have gone.
func (h *Hub) Run(ctx context.Context) {
	<-ctx.Done()
	h.mu.Lock()
	h.stopping = true
	var viewers []*viewer
	for _, r := range h.rooms {
		viewers = append(viewers, r.viewers()...)
	}
	h.mu.Unlock()

	for _, v := range viewers {
		v.close(websocket.StatusServiceRestart, "the node is stopping")
	}
	cut := time.AfterFunc(farewell, func() {
		for _, v := range viewers {
			v.wire.Close()
		}
	})
	defer cut.Stop()
	h.group.Wait()
}

// Serve makes a request a viewer, and returns while they watch. After an error
// nothing has been written.
func (h *Hub) Serve(w http.ResponseWriter, request *http.Request, b *board.Board, sub Subscription) error {
	if sub.Source == nil {
		sub.Key = sub.View.Key()
	}
	t, err := h.enter(b, &sub)
	if err != nil {
		return err
	}
	time.Sleep(h.door.Reserve().Delay()) // MaxViewers bounds the queue
	t.room.adopt(b)
	v := &viewer{topic: t, sub: sub}
	if err = t.refresh(b); err == nil {
		err = v.accept(w, request)
	}
	if err != nil {
		h.leave(t)
		return err
	}
	go v.watch() // counted by enter
	return nil
}

// enter counts a viewer in, and returns the topic that they share.
func (h *Hub) enter(b *board.Board, sub *Subscription) (*topic, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	r := h.rooms[b.ID]
	t := r.topic(sub.Key)
	switch {
	case h.stopping:
		return nil, fault.Stopping.New("this node is stopping; connect again")
	case h.viewers >= h.options.MaxViewers:
		return nil, fault.TooManyViewers.New("this node has its limit of %d viewers; try again, or raise --max-viewers", h.options.MaxViewers)
	case t == nil && h.views >= h.options.MaxViews:
		return nil, fault.TooManyViews.New("this node has its limit of %d distinct views; watch a common one, or raise --max-views", h.options.MaxViews)
	}
	if r == nil {
		r = h.open(b)
	}
	if t == nil {
		t = r.addTopic(b, sub)
		h.views++
	}
	t.holders++
	h.viewers++
	h.group.Add(1)
	return t, nil
}

func (h *Hub) leave(t *topic) {
	defer h.group.Done()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.viewers--
	if t.holders--; t.holders > 0 {
		return
	}
	if h.views--; t.room.removeTopic(t) == 0 {
		delete(h.rooms, t.room.board.Load().ID)
		t.room.shut()
	}
}

// Stats counts the viewers and distinct views now, and the viewers dropped so far for stalling.
func (h *Hub) Stats() (viewers, views int, dropped uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.viewers, h.views, h.dropped.Load()
}

func (h *Hub) isStopping() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.stopping
}
