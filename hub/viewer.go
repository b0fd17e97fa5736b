package hub

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/rankcast/rankcast/rank"
)

// A viewer is one socket.
type viewer struct {
	topic *topic
	sub   Subscription
	conn  *websocket.Conn
	wire  wire
	index int // among the topic's members; guarded by the room
	me    atomic.Pointer[followed]

	// Guarded by the hub.
	holder         holder
	place, backlog claim

	unqueue func() // ends the wait to be taken in

	mu      sync.Mutex
	timer   *time.Timer
	cutOff  *time.Timer
	refusal *rank.Error // why the viewer was shed
	closing bool
	gone    bool

	// What the viewer has been sent.
	number  uint64
	news    []byte
	meFrame *[]byte
	beat    bool // a heartbeat is due
}

// accept upgrades a request, unless the viewer has been shed.
func (v *viewer) accept(w http.ResponseWriter, request *http.Request) error {
	v.mu.Lock()
	refusal := v.refusal
	v.mu.Unlock()
	if refusal != nil {
		return refusal
	}
	// Only the hub's own goroutines write to a viewer, so the group is not empty.
	v.wire.full = func() { v.topic.room.hub.group.Go(v.drain) }
	conn, err := upgrade(w, request, &v.wire)

	v.mu.Lock()
	v.conn, refusal = conn, v.refusal
	v.mu.Unlock()
	if refusal != nil {
		v.evict(refusal) // it came during the upgrade
	}
	return err
}

// evict closes the socket of a viewer who was shed, or if they have none yet, has them refused. It reports which.
func (v *viewer) evict(cause *rank.Error) (closed bool) {
	v.mu.Lock()
	v.refusal, closed = cause, v.conn != nil
	v.mu.Unlock()
	if v.unqueue(); closed {
		v.closeWithin(websocket.StatusTryAgainLater, string(cause.Code))
	}
	return closed
}

// closeWithin is close for a viewer who must be gone soon, whether or not they acknowledge it.
func (v *viewer) closeWithin(code websocket.StatusCode, reason string) {
	v.close(code, reason)
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.gone && v.cutOff == nil {
		v.cutOff = time.AfterFunc(farewell, func() { v.wire.Close() })
	}
}

// watch runs for as long as the socket is open. Reading is what answers pings and close frames.
func (v *viewer) watch() {
	room := v.topic.room
	defer room.hub.leave(v)
	room.add(v)
	defer room.remove(v)
	if room.hub.isStopping() {
		v.closeWithin(websocket.StatusServiceRestart, "the node is stopping")
	}
	// On a goroutine of its own, so that this one's stack, which stays, stays small.
	v.spawn(func() {
		v.flush()
		v.schedule(room.hub.options.Ping/2 + rand.N(room.hub.options.Ping/2))
	})

	if _, _, err := v.conn.Reader(context.Background()); err == nil {
		_ = v.conn.Close(websocket.StatusUnsupportedData, "the socket is one-way") // it is closed either way
	}
	v.mu.Lock()
	v.closing, v.gone = true, true
	for _, timer := range [...]*time.Timer{v.timer, v.cutOff} {
		if timer != nil {
			timer.Stop()
		}
	}
	v.mu.Unlock()
	v.wire.Close()
	_ = v.conn.CloseNow() // only frees what the library holds
}

// spawn runs a function that the hub waits for, unless the viewer has gone.
func (v *viewer) spawn(run func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.gone {
		v.topic.room.hub.group.Go(run)
	}
}

// flush sends whatever is newer than what the viewer has, unless their socket is still full.
func (v *viewer) flush() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closing || !v.wire.cork() {
		return
	}
	frame, news := v.topic.frame.Load(), v.topic.room.board.Load().Announcement
	switch {
	case frame.number == v.number:
	case v.sub.Delta && frame.number == v.number+1 && frame.delta != nil:
		v.send(frame.delta())
	default:
		v.send(frame.snapshot())
	}
	switch v.number = frame.number; {
	case bytes.Equal(news, v.news):
	case len(news) == 0:
		v.send(noNews)
	default:
		v.send(news)
	}
	if v.news = news; v.me.Load() != nil {
		if me := v.me.Load().frame.Load(); me != v.meFrame {
			v.meFrame = me
			v.send(*me)
		}
	}
	if v.beat {
		v.beat = false
		v.send(heartbeat)
	}
	v.wire.uncork()
}

// send neither waits nor reports: a socket that has failed ends watch.
func (v *viewer) send(message []byte) {
	_ = v.conn.Write(context.Background(), websocket.MessageText, message)
}

// drain waits for a full socket to take the rest, and then catches the viewer up.
func (v *viewer) drain() {
	hub := v.topic.room.hub
	hub.weighBacklog(v)
	if err := v.wire.drain(hub.options.Stall); err != nil {
		v.drop(err)
		return
	}
	hub.weighBacklog(v)
	v.flush()
}

func (v *viewer) drop(cause error) {
	if errors.Is(cause, os.ErrDeadlineExceeded) || errors.Is(cause, context.DeadlineExceeded) {
		v.topic.room.hub.dropped.Add(1)
	}
	v.wire.Close()
}

func (v *viewer) schedule(wait time.Duration) {
	if !v.sub.Expires.IsZero() {
		wait = min(wait, time.Until(v.sub.Expires))
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.gone {
		v.timer = time.AfterFunc(wait, func() { v.spawn(v.tick) })
	}
}

// tick checks that the viewer may still watch, and is still there.
func (v *viewer) tick() {
	room := v.topic.room
	if !v.check(room.board.Load()) {
		return
	}
	v.schedule(room.hub.options.Ping)
	v.mu.Lock()
	v.beat = v.sub.Heartbeat
	v.mu.Unlock()
	v.flush()

	ctx, cancel := context.WithTimeout(context.Background(), room.hub.options.Stall)
	defer cancel()
	if err := v.conn.Ping(ctx); errors.Is(err, context.DeadlineExceeded) {
		v.drop(err)
	}
}

// check closes the socket of a viewer who may not watch a board.
func (v *viewer) check(b *rank.Board) bool {
	switch {
	case !v.sub.Expires.IsZero() && !time.Now().Before(v.sub.Expires):
		v.close(closeUnauthorized, "token_expired")
	case !v.sub.Allowed(b):
		v.close(closeUnauthorized, "unauthorized")
	default:
		return true
	}
	return false
}

// close returns at once. Nothing more is sent but the close frame.
func (v *viewer) close(code websocket.StatusCode, reason string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.closing {
		v.closing = true
		v.topic.room.hub.group.Go(func() { _ = v.conn.Close(code, reason) }) // it is closed either way
	}
}
