// Package hub pushes boards to viewers over WebSockets.
//
// A viewer needs the newest board, not every board. So nothing is queued: each
// view is encoded once, and a round of writes gives every viewer whatever is
// newest when their turn comes. A write never waits for a socket, so a viewer
// who stops reading delays nobody.
//
// Whatever is limited is shared fairly among boards and among callers: sockets,
// views and memory by pools, and work by budgets.
package hub

import (
	"cmp"
	"context"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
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
	lookUpsPerSecond = 5000

	// topRows is how many rows a second a node reads for views of the top, for each core.
	topRowsPerSecond = 50_000

	// joins is how many viewers a second a node takes in, for each core. Unpaced, the
	// thousands who come back after a restart would all be ahead of every other request.
	joinsPerSecond, joinBurst = 4000, 100

	// farewell is how long viewers have to acknowledge that the node is stopping, or has shed them.
	closeTimeout = time.Second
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
	View *rank.View

	// Source, if set, is read in place of View, and Key names it.
	Source cache.Source
	Key    string

	// Caller names whose share of the node the viewer takes.
	Caller string

	Delta, Heartbeat bool

	// Me is a player whose rank in the view's table to send, with Gap also the next score up.
	Me  string
	Gap bool

	// Allowed says whether the viewer may still watch. It is asked when the
	// board changes and at each ping. The socket closes at Expires, if that is set.
	Allowed func(*rank.Board) bool
	Expires time.Time
}

// A Hub is one node's viewers. All its methods may be called at once.
type Hub struct {
	host         *rank.Host
	cache        *cache.Cache
	options      Options
	errFull      limitErrors
	group        sync.WaitGroup
	byGeneration sync.Map // a board's Generation to its *room

	lookUpLimiter, topRowLimiter, joinLimiter *fairLimiter
	dropped, evicted                          atomic.Uint64

	mu                     sync.Mutex
	boards                 map[string]*boardHub // by board ID
	sockets, views, memory *pool
	topics                 int
	stopping               bool
}

// cores is how many goroutines can really run at once.
func cores() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }

// New returns a hub. Run must be called, to end it.
func New(host *rank.Host, c *cache.Cache, options Options) *Hub {
	h := &Hub{host: host, cache: c, boards: map[string]*boardHub{}}
	h.lookUpLimiter = newFairLimiter(lookUpsPerSecond, rank.MaxLimit+1)
	h.topRowLimiter = newFairLimiter(topRowsPerSecond*cores(), topRowsPerSecond/5)
	h.joinLimiter = newFairLimiter(joinsPerSecond*cores(), joinBurst)
	h.options = Options{
		MaxViewers: cmp.Or(options.MaxViewers, 20_000), MaxViews: cmp.Or(options.MaxViews, 5000),
		Ping: cmp.Or(options.Ping, 20*time.Second), Stall: cmp.Or(options.Stall, 10*time.Second),
	}
	h.sockets, h.views = newPool(h.options.MaxViewers), newPool(h.options.MaxViews)
	h.memory, h.errFull = newPool(max(h.options.MaxViews*bytesPerView, minBytes)), newLimitErrors(h.options)
	c.OnChange(func(shard store.Shard, note *rank.Note) {
		if bh, ok := h.byGeneration.Load(rank.GenerationOf(shard)); ok {
			bh.(*boardHub).onChange(note)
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
	for _, bh := range h.boards {
		viewers = append(viewers, bh.viewers()...)
	}
	h.mu.Unlock()

	for _, v := range viewers {
		v.closeSoon(websocket.StatusServiceRestart, "the node is stopping")
	}
	h.group.Wait()
}

// Serve makes a request a viewer, and returns while they watch. After an error
// nothing has been written.
func (h *Hub) Serve(w http.ResponseWriter, request *http.Request, b *rank.Board, sub Subscription) error {
	if err := sub.canonicalize(b, h.host.Now()); err != nil {
		return err
	}
	queued, stop := context.WithCancel(request.Context())
	defer stop()
	v := &viewer{sub: sub, cancelJoin: stop}
	if err := h.admit(b, v); err != nil {
		return err
	}
	var err error
	if queued.Err() == nil && h.joinLimiter.wait(queued, 1, b.ID, v.sub.Caller) { // MaxViewers bounds the queue
		v.topic.boardHub.applySettings(b)
		err = v.topic.refresh(b)
	} else if request.Context().Err() != nil {
		err = rank.CodeOverloaded.New("the request ended while it waited to be taken in")
	}
	if err == nil {
		err = v.accept(w, request)
	}
	if err != nil {
		h.leave(v)
		return err
	}
	go v.readLoop() //nolint:gosec // a socket outlives its request; enter has counted it
	return nil
}

// detach names a subscription by its parsed view, and has it keep no part of the request.
func (s *Subscription) canonicalize(b *rank.Board, now time.Time) (err error) {
	if s.Me = strings.Clone(s.Me); s.Source != nil {
		return nil
	}
	if s.View, err = s.View.Canonical(b, now); err == nil {
		s.Key = s.View.Key()
	}
	return err
}

// Stats counts the viewers and distinct views now, and the viewers dropped so far for stalling.
func (h *Hub) Stats() (viewers, views int, dropped uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sockets.used, h.topics, h.dropped.Load()
}

// Shed counts the viewers closed so far to make room for a smaller holder.
func (h *Hub) Shed() uint64 { return h.evicted.Load() }

func (h *Hub) isStopping() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.stopping
}
