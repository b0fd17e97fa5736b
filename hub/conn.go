package hub

import (
	"errors"
	"net"
	"sync"
	"time"
)

const (
	// sendBuffer bounds what the kernel queues for a viewer, all of which is older than the newest frame.
	sendBuffer = 64 << 10

	// maxControl bounds the pings and pongs that wait behind a full socket.
	maxControl = 4 << 10

	// drainPiece is how much a slow viewer must read to show that they have not stalled.
	drainChunk = 16 << 10
)

var errFlooded = errors.New("the viewer sends pings and reads no pongs")

var corkBuffers = sync.Pool{New: func() any { return new([]byte) }}

// A wire is a connection whose Write never waits. Between cork and uncork it
// gathers what is written, to send it in one system call. What the socket will
// not take is kept, and full is called to have it drained.
type asyncConn struct {
	net.Conn
	socket socket
	onFull func()

	mu      sync.Mutex
	corked  *[]byte
	backlog []byte // not empty until drain has sent it all
	control int    // bytes that have joined the backlog
}

func (w *asyncConn) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.corked != nil:
		*w.corked = append(*w.corked, p...)
	case len(w.backlog) == 0:
		w.send(p)
	case w.control > maxControl:
		return 0, errFlooded
	default:
		w.backlog, w.control = append(w.backlog, p...), w.control+len(p)
	}
	return len(p), nil
}

func (w *asyncConn) send(p []byte) {
	if rest := p[w.socket.tryWrite(p):]; len(rest) > 0 {
		w.backlog, w.control = append(w.backlog, rest...), 0
		w.onFull()
	}
}

// cork reports false, and does nothing, while the socket is full.
func (w *asyncConn) cork() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.backlog) == 0 {
		w.corked = corkBuffers.Get().(*[]byte)
	}
	return w.corked != nil
}

func (w *asyncConn) uncork() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(*w.corked) > 0 {
		w.send(*w.corked)
	}
	*w.corked = (*w.corked)[:0]
	corkBuffers.Put(w.corked)
	w.corked = nil
}

// backlogBytes is the memory that the backlog takes.
func (w *asyncConn) backlogBytes() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return cap(w.backlog)
}

// drain sends the backlog, unless the viewer reads none of it for a time.
func (w *asyncConn) drain(stall time.Duration) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.backlog) > 0 {
		chunk := w.backlog[:min(len(w.backlog), drainChunk)]
		w.mu.Unlock()
		err := w.SetWriteDeadline(time.Now().Add(stall))
		if err == nil {
			_, err = w.Conn.Write(chunk)
		}
		w.mu.Lock()
		if err != nil {
			return err
		}
		w.backlog = w.backlog[len(chunk):]
	}
	w.backlog = nil
	return w.SetWriteDeadline(time.Time{})
}
