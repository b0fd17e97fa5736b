package hub

import (
	"errors"
	"net"
	"sync"
	"time"
)

const (
	// sendBuffer limits the kernel's queue for a viewer. A larger one would only hold more outdated frames.
	sendBuffer = 64 << 10

	// maxControl bounds the pings and pongs that wait behind a full socket.
	maxControl = 4 << 10

	// drainChunk is how much a slow viewer must read within Options.Stall to stay connected.
	drainChunk = 16 << 10
)

var errFlooded = errors.New("the viewer sends pings and reads no pongs")

var corkBuffers = sync.Pool{New: func() any { return new([]byte) }}

// An asyncConn is a connection whose Write never blocks. Between cork and uncork it buffers writes, to send them in one
// system call. Data that the socket does not take goes into the backlog, and onFull is called, which must have drain
// run.
type asyncConn struct {
	net.Conn
	socket socket
	onFull func()

	mu      sync.Mutex
	corked  *[]byte
	backlog []byte // not empty until drain has sent it all
	control int    // the bytes of control frames added to the backlog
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

// cork starts buffering writes. While there is a backlog, it does nothing and returns false.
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

// drain sends the backlog. It fails if the viewer takes longer than stall to read a drainChunk.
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
