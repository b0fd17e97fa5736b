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
	topic   *topic
	sub     Subscription
	conn    *websocket.Conn
	netConn asyncConn
	index   int // among the topic's members; guarded by the room
	me      atomic.Pointer[trackedPlayer]

	// Guarded by the hub.
	holder                holder
	socketUse, backlogUse allocation

	cancelJoin func() // ends the wait to be taken in

	mu         sync.Mutex
	pingTimer  *time.Timer
	closeTimer *time.Timer
	refusal    *rank.Error // why the viewer was shed
	closing    bool
	closed     bool

	// What the viewer has been sent.
	number       uint64
	announcement []byte
	meMessage    *[]byte
	heartbeatDue bool // a heartbeat is due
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
	v.netConn.onFull = func() { v.topic.boardHub.hub.group.Go(v.drain) }
	conn, err := upgrade(w, request, &v.netConn)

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
	if v.cancelJoin(); closed {
		v.closeSoon(websocket.StatusTryAgainLater, string(cause.Code))
	}
	return closed
}

// closeWithin is close for a viewer who must be gone soon, whether or not they acknowledge it.
func (v *viewer) closeSoon(code websocket.StatusCode, reason string) {
	v.close(code, reason)
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.closed && v.closeTimer == nil {
		v.closeTimer = time.AfterFunc(closeTimeout, func() { v.netConn.Close() })
	}
}

// watch runs for as long as the socket is open. Reading is what answers pings and close frames.
func (v *viewer) readLoop() {
	bh := v.topic.boardHub
	defer bh.hub.leave(v)
	bh.add(v)
	defer bh.remove(v)
	if bh.hub.isStopping() {
		v.closeSoon(websocket.StatusServiceRestart, "the node is stopping")
	}
	// On a goroutine of its own, so that this one's stack, which stays, stays small.
	v.spawn(func() {
		v.flush()
		v.schedule(bh.hub.options.Ping/2 + rand.N(bh.hub.options.Ping/2))
	})

	if _, _, err := v.conn.Reader(context.Background()); err == nil {
		_ = v.conn.Close(websocket.StatusUnsupportedData, "the socket is one-way") // it is closed either way
	}
	v.mu.Lock()
	v.closing, v.closed = true, true
	for _, timer := range [...]*time.Timer{v.pingTimer, v.closeTimer} {
		if timer != nil {
			timer.Stop()
		}
	}
	v.mu.Unlock()
	v.netConn.Close()
	_ = v.conn.CloseNow() // only frees what the library holds
}

// spawn runs a function that the hub waits for, unless the viewer has gone.
func (v *viewer) spawn(run func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.closed {
		v.topic.boardHub.hub.group.Go(run)
	}
}

// flush sends whatever is newer than what the viewer has, unless their socket is still full.
func (v *viewer) flush() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closing || !v.netConn.cork() {
		return
	}
	frame, announcement := v.topic.frame.Load(), v.topic.boardHub.board.Load().Announcement
	switch {
	case frame.number == v.number:
	case v.sub.Delta && frame.number == v.number+1 && frame.delta != nil:
		v.send(frame.delta())
	default:
		v.send(frame.snapshot())
	}
	switch v.number = frame.number; {
	case bytes.Equal(announcement, v.announcement):
	case len(announcement) == 0:
		v.send(noAnnouncement)
	default:
		v.send(announcement)
	}
	if v.announcement = announcement; v.me.Load() != nil {
		if me := v.me.Load().message.Load(); me != v.meMessage {
			v.meMessage = me
			v.send(*me)
		}
	}
	if v.heartbeatDue {
		v.heartbeatDue = false
		v.send(heartbeat)
	}
	v.netConn.uncork()
}

// send neither waits nor reports: a socket that has failed ends watch.
func (v *viewer) send(message []byte) {
	_ = v.conn.Write(context.Background(), websocket.MessageText, message)
}

// drain waits for a full socket to take the rest, and then catches the viewer up.
func (v *viewer) drain() {
	hub := v.topic.boardHub.hub
	hub.countBacklog(v)
	if err := v.netConn.drain(hub.options.Stall); err != nil {
		v.drop(err)
		return
	}
	hub.countBacklog(v)
	v.flush()
}

func (v *viewer) drop(cause error) {
	if errors.Is(cause, os.ErrDeadlineExceeded) || errors.Is(cause, context.DeadlineExceeded) {
		v.topic.boardHub.hub.dropped.Add(1)
	}
	v.netConn.Close()
}

func (v *viewer) schedule(wait time.Duration) {
	if !v.sub.Expires.IsZero() {
		wait = min(wait, time.Until(v.sub.Expires))
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.closed {
		v.pingTimer = time.AfterFunc(wait, func() { v.spawn(v.keepAlive) })
	}
}

// tick checks that the viewer may still watch, and is still there.
func (v *viewer) keepAlive() {
	bh := v.topic.boardHub
	if !v.checkAccess(bh.board.Load()) {
		return
	}
	v.schedule(bh.hub.options.Ping)
	v.mu.Lock()
	v.heartbeatDue = v.sub.Heartbeat
	v.mu.Unlock()
	v.flush()

	ctx, cancel := context.WithTimeout(context.Background(), bh.hub.options.Stall)
	defer cancel()
	if err := v.conn.Ping(ctx); errors.Is(err, context.DeadlineExceeded) {
		v.drop(err)
	}
}

// check closes the socket of a viewer who may not watch a board.
func (v *viewer) checkAccess(b *rank.Board) bool {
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
		v.topic.boardHub.hub.group.Go(func() { _ = v.conn.Close(code, reason) }) // it is closed either way
	}
}
