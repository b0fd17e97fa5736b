package conns

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"
	"net"
	"sync/atomic"
	"time"
)

const (
	// freeBytes is how much a connection may hold without being counted. Ordinary
	// requests and replies are smaller, so they take no lock and no flood of large ones affects them.
	freeBytes = 4 << 10

	// headerCost is about what net/http spends on a header line, beyond its text.
	headerCost = 96

	// maxBufferedLines is how many header lines fit in the 4 KiB that net/http reads ahead.
	maxBufferedLines = 1 << 10

	// keyGrace is how much longer a request that has a key may keep the server waiting.
	keyGrace = 5 * time.Second
)

// An instant is a reading of the monotonic clock, in nanoseconds.
type instant = int64

// notWaiting is later than any instant, so a connection that has it is never evicted.
const notWaiting instant = math.MaxInt64

var start = time.Now()

func now() instant { return int64(time.Since(start)) }

// A Conn is a client's connection. The server counts as waiting for the client
// unless a handler has said otherwise. On a nil Conn, a handler's calls do nothing.
type Conn struct {
	*net.TCPConn
	server *Server

	reads, writes deadline

	since atomic.Int64 // when the wait for the client began, or notWaiting
	gone  atomic.Bool  // closed or hijacked

	// These describe the current request. net/http reads in the background while a handler runs.
	received    atomic.Int64 // its cost in bytes
	lastLines   atomic.Int64 // the line breaks in the latest read
	begun       atomic.Bool
	pastHeaders atomic.Bool
	hasKey      atomic.Bool
	streams     atomic.Bool
}

func newConn(tcp *net.TCPConn, s *Server) *Conn {
	c := &Conn{TCPConn: tcp, server: s, reads: deadline{apply: tcp.SetReadDeadline}, writes: deadline{apply: tcp.SetWriteDeadline}}
	c.since.Store(now())
	return c
}

type contextKey struct{}

// Of returns the connection that a request's context belongs to, or nil if no Server accepted it.
func Of(ctx context.Context) *Conn {
	c, _ := ctx.Value(contextKey{}).(*Conn)
	return c
}

// Unwrap returns the plain connection under one that was hijacked.
func Unwrap(conn net.Conn) net.Conn {
	if c, ok := conn.(*Conn); ok {
		return c.TCPConn
	}
	return conn
}

// Received says that the whole request has arrived. The connection is not evicted until its reply begins.
func (c *Conn) Received() {
	if c != nil {
		c.since.Store(notWaiting)
	}
}

// HasKey moves the request to the budget for callers with a key, which no other caller can use up.
func (c *Conn) HasKey() {
	if c != nil {
		c.releaseRequest()
		c.hasKey.Store(true)
		c.since.Store(now() + int64(keyGrace))
		c.chargeRequest(c.received.Load())
	}
}

// Streams exempts the request and its reply from the limits. The handler
// must keep neither in memory, and must set deadlines of its own.
func (c *Conn) Streams() {
	if c != nil {
		c.streams.Store(true)
		c.since.Store(notWaiting)
	}
}

// Read counts what arrives against the budget for requests.
func (c *Conn) Read(p []byte) (int, error) {
	isProbe := len(p) == 1 // net/http reads single bytes to learn whether the client has left
	if !isProbe && c.pastHeaders.Load() && !c.streams.Load() {
		bodies := &c.server.bodies
		bodies.set(c, 1)
		defer bodies.set(c, 0)
		bodies.trim(c.server.limits.Bodies, now()-int64(grace))
	}
	n, err := c.reads.do(c.TCPConn.Read, p)
	if n == 0 || c.streams.Load() {
		return n, err
	}
	cost, lines := int64(n), int64(bytes.Count(p[:n], []byte{'\n'}))
	if !isProbe {
		c.lastLines.Store(lines)
	}
	if !c.pastHeaders.Load() {
		if cost += headerCost * lines; !c.begun.Swap(true) {
			c.since.Store(now())
		}
	}
	c.chargeRequest(c.received.Add(cost))
	return n, err
}

// Write counts a large reply against the budget for replies until the kernel has taken it.
func (c *Conn) Write(p []byte) (int, error) {
	if c.streams.Load() {
		return c.writes.do(c.TCPConn.Write, p)
	}
	c.since.Store(now())
	if len(p) > freeBytes {
		replies := &c.server.replies
		replies.set(c, len(p))
		defer replies.set(c, 0)
		replies.trim(c.server.limits.ReplyBytes, now()-int64(grace))
	}
	return c.writes.do(c.TCPConn.Write, p)
}

// ReadFrom hides the socket's own, which would bypass Write.
func (c *Conn) ReadFrom(r io.Reader) (int64, error) { return io.Copy(struct{ io.Writer }{c}, r) }

// SetReadDeadline implements net.Conn.
func (c *Conn) SetReadDeadline(t time.Time) error { return c.reads.set(t) }

// SetWriteDeadline implements net.Conn.
func (c *Conn) SetWriteDeadline(t time.Time) error { return c.writes.set(t) }

// SetDeadline reaches the socket at once, because net/http calls it to clear the deadlines of a connection that is hijacked.
func (c *Conn) SetDeadline(t time.Time) error { return cmp.Or(c.reads.setNow(t), c.writes.setNow(t)) }

// Close may be called more than once, and from any goroutine.
func (c *Conn) Close() error {
	err := c.TCPConn.Close()
	c.forget()
	return err
}

func (c *Conn) forget() {
	if s := c.server; !c.gone.Swap(true) {
		for _, p := range [...]*pool{&s.open, &s.bodies, &s.requests, &s.keyRequests, &s.replies} {
			p.set(c, 0)
		}
	}
}

func (c *Conn) requestPool() (_ *pool, limit int) {
	if c.hasKey.Load() {
		return &c.server.keyRequests, c.server.limits.KeyRequestBytes
	}
	return &c.server.requests, c.server.limits.RequestBytes
}

// chargeRequest counts a request's bytes. It evicts with no grace period, because requests can arrive fast enough
// to exceed the limit within one. If all the other requests are being handled, it closes this connection.
func (c *Conn) chargeRequest(total int64) {
	if total > freeBytes {
		requests, limit := c.requestPool()
		requests.set(c, int(total))
		requests.trim(limit, notWaiting)
	}
}

func (c *Conn) releaseRequest() {
	if c.received.Load() > freeBytes {
		requests, _ := c.requestPool()
		requests.set(c, 0)
	}
}

// idle ends a request. The latest read may have held the headers of a pipelined
// request too, so if it had many lines, the next request begins with their cost.
func (c *Conn) idle() {
	c.releaseRequest()
	c.begun.Store(false)
	c.pastHeaders.Store(false)
	c.hasKey.Store(false)
	if c.streams.Swap(false) {
		c.since.Store(now())
	}
	carried := headerCost * min(c.lastLines.Load(), maxBufferedLines)
	if carried <= freeBytes {
		carried = 0
	}
	c.received.Store(carried)
	c.chargeRequest(carried)
}
