package hub

import (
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

// A viewer is one WebSocket connection.
type viewer struct {
	boardHub *boardHub
	topic    *topic // changes only while Hub.mu, boardHub.mu and mu are all held
	sub      Subscription
	conn     *websocket.Conn
	netConn  asyncConn
	index    int // in topic.members, or -1 once the viewer has been removed; guarded by boardHub.mu

	me        atomic.Pointer[trackedPlayer]
	summaries [summaryKinds]atomic.Pointer[summary]

	// Guarded by Hub.mu.
	holder                           holder
	socketUse, backlogUse, aroundUse allocation

	cancelJoin func() // ends the wait for joinLimiter

	mu         sync.Mutex
	pingTimer  *time.Timer
	closeTimer *time.Timer
	refusal    *rank.Error // why the viewer was shed
	closing    bool
	closed     bool

	// What the viewer has been sent.
	number        uint64
	announcement  []byte
	sentMe        *meState
	sentSettings  *[]byte
	sentSummaries [summaryKinds]*[]byte
	heartbeatDue  bool // set by keepAlive, and cleared once it is sent
	ticks         int  // the calls of keepAlive
}

// accept upgrades a request, unless the viewer has been shed.
func (v *viewer) accept(w http.ResponseWriter, request *http.Request) error {
	v.mu.Lock()
	refusal := v.refusal
	v.mu.Unlock()
	if refusal != nil {
		return refusal
	}
	// Only goroutines of the hub's WaitGroup write to a viewer, so it is safe to add another here.
	v.netConn.onFull = func() { v.boardHub.hub.group.Go(v.drain) }
	conn, err := upgrade(w, request, &v.netConn)

	v.mu.Lock()
	v.conn, refusal = conn, v.refusal
	v.mu.Unlock()
	if refusal != nil {
		v.evict(refusal) // the viewer was shed during the upgrade
	}
	return err
}

// evict closes the socket of a viewer who was shed, and returns true. If the viewer has no socket yet, it returns
// false, and accept refuses them.
func (v *viewer) evict(cause *rank.Error) (closed bool) {
	v.mu.Lock()
	v.refusal, closed = cause, v.conn != nil
	v.mu.Unlock()
	if v.cancelJoin(); closed {
		v.closeSoon(websocket.StatusTryAgainLater, string(cause.Code))
	}
	return closed
}

// closeSoon is like close, but cuts the connection after closeTimeout if the viewer has not acknowledged.
func (v *viewer) closeSoon(code websocket.StatusCode, reason string) {
	v.close(code, reason)
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.closed && v.closeTimer == nil {
		v.closeTimer = time.AfterFunc(closeTimeout, func() { v.netConn.Close() })
	}
}

// readLoop runs while the socket is open. The library answers pings and close frames only during a read.
func (v *viewer) readLoop() {
	bh := v.boardHub
	defer bh.hub.leave(v)
	bh.add(v)
	defer bh.remove(v)
	if bh.hub.isStopping() {
		v.closeSoon(websocket.StatusServiceRestart, "the node is stopping")
	}
	// Use another goroutine, so that the stack of this long-lived one stays small.
	v.spawn(func() {
		v.flush()
		v.schedule(v.tick()/2 + rand.N(v.tick()/2))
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

// spawn runs a function in a goroutine that the hub waits for, unless the socket is closed.
func (v *viewer) spawn(run func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.closed {
		v.boardHub.hub.group.Go(run)
	}
}

// drain waits for a full socket to take the backlog, and then brings the viewer up to date.
func (v *viewer) drain() {
	hub := v.boardHub.hub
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
		v.boardHub.hub.dropped.Add(1)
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

// heartbeatsPerPing makes heartbeats frequent enough for a client to notice a frozen server within 15 s.
const heartbeatsPerPing = 4

// tick is the time between two calls of keepAlive.
func (v *viewer) tick() time.Duration {
	if v.sub.Heartbeat {
		return v.boardHub.hub.options.Ping / heartbeatsPerPing
	}
	return v.boardHub.hub.options.Ping
}

// keepAlive checks that the viewer still has access, and sends them a heartbeat, a ping or both.
func (v *viewer) keepAlive() {
	bh := v.boardHub
	if !v.checkAccess(bh.board.Load()) {
		return
	}
	v.schedule(v.tick())
	v.mu.Lock()
	v.ticks++
	v.heartbeatDue = v.sub.Heartbeat
	pingDue := !v.sub.Heartbeat || v.ticks%heartbeatsPerPing == 0
	v.mu.Unlock()
	if v.flush(); !pingDue {
		return
	}

	ctx, cancel := context.WithTimeout(context.Background(), bh.hub.options.Stall)
	defer cancel()
	if err := v.conn.Ping(ctx); errors.Is(err, context.DeadlineExceeded) {
		v.drop(err)
	}
}

// checkAccess reports whether the viewer may watch the board, and closes the socket if not.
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

// close starts the closing handshake and returns at once. Only the close frame is sent after it.
func (v *viewer) close(code websocket.StatusCode, reason string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.closing {
		v.closing = true
		v.boardHub.hub.group.Go(func() { _ = v.conn.Close(code, reason) }) // it is closed either way
	}
}
