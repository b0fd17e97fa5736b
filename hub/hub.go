// Package hub pushes boards to viewers over WebSockets.
//
// A viewer needs the newest page, not every page, so nothing is queued. Viewers of the same view share a topic, which
// encodes each page once. A broadcast goes through the topic's viewers and sends each one the newest page at that
// moment. Writes never block on a socket, so a viewer who stops reading delays nobody.
//
// Limited resources are shared fairly among boards and among callers. A pool shares sockets, views or memory, and a
// fairLimiter shares a rate of work.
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

// The application's WebSocket close codes.
const (
	closeInvalid      websocket.StatusCode = 4400
	closeUnauthorized websocket.StatusCode = 4401
	closeNoBoard      websocket.StatusCode = 4404
)

const (
	// lookUpsPerSecond is how many rows a node looks up for `me=` and for filtered views.
	lookUpsPerSecond = 5000

	// localLookUpsPerSecond is how many `me=` rows a node looks up in its own memory, for each core.
	localLookUpsPerSecond = 20_000

	// topRowsPerSecond is how many rows a node reads for views of the top, for each core.
	topRowsPerSecond = 50_000

	// joinsPerSecond is how many viewers a node admits, for each core. Without a limit, the thousands who reconnect
	// after a restart would delay every other request.
	joinsPerSecond, joinBurst = 4000, 100

	// closeTimeout is how long a viewer has to acknowledge the close, when they are shed or the node stops.
	closeTimeout = time.Second
)

// Options are a hub's limits. A field that is not positive takes the default in its comment.
type Options struct {
	MaxViewers int           // 20,000
	MaxViews   int           // 5,000
	Ping       time.Duration // the time between pings: 20 s
	Stall      time.Duration // how long a viewer may take to read or to answer a ping: 10 s
}

// A Subscription is what a viewer asks for.
type Subscription struct {
	View *rank.View

	// Source, if set, is read instead of View. Subscriptions with the same Key share one Source.
	// View is then needed only for Me, Segments and CountUnranked, and must be canonical.
	Source cache.Source
	Key    string

	// Route, if set, chooses Source and Key, and may choose others while the socket is open.
	Route *Route

	// Caller identifies the client, for sharing the node's limits fairly.
	Caller string

	Delta, Heartbeat bool

	// Settings and Segments add frames with the board's settings, and with the segments of the view's window and period.
	Settings, Segments bool

	// CountUnranked adds frames with the number of unranked players in the view's table.
	CountUnranked bool

	// Me is a player whose rank in the view's table is sent too. Gap adds the next better score, and Around so many
	// rows on each side, up to MaxAround. The player's name is sent only while they are visible, unless AlwaysNamed is set.
	Me               string
	Gap, AlwaysNamed bool
	Around           int

	// Allowed reports whether the viewer may still watch. It is called when the board's settings change, and at each
	// ping. The socket closes at Expires, if that is set.
	Allowed func(*rank.Board) bool
	Expires time.Time
}

// A Hub serves one node's viewers. Its methods are safe for concurrent use.
type Hub struct {
	host         *rank.Host
	cache        *cache.Cache
	options      Options
	errFull      limitErrors
	group        sync.WaitGroup
	byGeneration sync.Map // maps a board's Generation to its *boardHub

	lookUpLimiter, localLookUpLimiter, topRowLimiter, joinLimiter *fairLimiter
	dropped, evicted                                              atomic.Uint64

	mu                     sync.Mutex
	boards                 map[string]*boardHub // by board ID
	sockets, views, memory *pool
	topics                 int
	stopping               bool
}

// cores returns how many goroutines can run in parallel.
func cores() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }

// New returns a hub. The caller must call Run, which shuts the hub down when its context ends.
func New(host *rank.Host, c *cache.Cache, options Options) *Hub {
	h := &Hub{host: host, cache: c, boards: map[string]*boardHub{}}
	h.lookUpLimiter = newFairLimiter(lookUpsPerSecond, rank.MaxLimit+1)
	h.localLookUpLimiter = newFairLimiter(localLookUpsPerSecond*cores(), 2*localChunkSize)
	h.topRowLimiter = newFairLimiter(topRowsPerSecond*cores(), topRowsPerSecond/5)
	h.joinLimiter = newFairLimiter(joinsPerSecond*cores(), joinBurst)
	h.options = Options{
		MaxViewers: cmp.Or(max(options.MaxViewers, 0), 20_000), MaxViews: cmp.Or(max(options.MaxViews, 0), 5000),
		Ping: cmp.Or(max(options.Ping, 0), 20*time.Second), Stall: cmp.Or(max(options.Stall, 0), 10*time.Second),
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

// Serve upgrades a request to a WebSocket and returns; the hub then keeps the viewer up to date. If Serve returns an
// error, it has written nothing to w.
func (h *Hub) Serve(w http.ResponseWriter, request *http.Request, b *rank.Board, sub Subscription) error {
	if sub.Route != nil {
		if err := h.chooseFirst(request.Context(), b, &sub); err != nil {
			return err
		}
	}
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
		v.boardHub.applySettings(b)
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

// canonicalize puts the view in canonical form and derives Key from it. It copies all strings, so that the subscription
// does not keep the request in memory.
func (s *Subscription) canonicalize(b *rank.Board, now time.Time) (err error) {
	if s.Me = strings.Clone(s.Me); s.Source != nil {
		return nil
	}
	if s.View, err = s.View.Canonical(b, now); err == nil {
		s.Key = s.View.Key()
	}
	return err
}

// Stats returns the current numbers of viewers and distinct views, and the total of viewers dropped for stalling.
func (h *Hub) Stats() (viewers, views int, dropped uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sockets.used, h.topics, h.dropped.Load()
}

// Shed returns the total of viewers who were closed to make room for a board or caller with a smaller share.
func (h *Hub) Shed() uint64 { return h.evicted.Load() }

func (h *Hub) isStopping() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.stopping
}
