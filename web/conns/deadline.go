package conns

import (
	"os"
	"sync"
	"time"
)

// deadlineSlack is how much sooner than was asked a deadline may pass. The server's are all many seconds away.
const deadlineSlack = 100 * time.Millisecond

// A deadline is a connection's read or write deadline. net/http sets nine for each request, and
// each would move a timer. So the socket is told only when a read or write needs it.
type deadline struct {
	apply func(time.Time) error // sets it on the socket

	mu              sync.Mutex
	wanted, applied time.Time
	calls           int // the reads or writes in progress
}

func (d *deadline) set(t time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.wanted = t; d.calls == 0 {
		return nil
	}
	return d.update()
}

// setNow is set for a socket that may next be used directly.
func (d *deadline) setNow(t time.Time) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.wanted, d.applied = t, t
	return d.apply(t)
}

// do reads or writes under the deadline.
func (d *deadline) do(call func([]byte) (int, error), p []byte) (int, error) {
	if !d.begin() {
		return 0, os.ErrDeadlineExceeded
	}
	defer d.end()
	return call(p)
}

// begin returns false if the deadline is long past, which is how net/http cancels a read.
func (d *deadline) begin() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.wanted.IsZero() && d.wanted.Before(start) {
		return false
	}
	d.calls++
	_ = d.update() // it fails only on a closed socket, and then so does the call
	return true
}

func (d *deadline) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.calls--
}

func (d *deadline) update() error {
	if !d.wanted.Before(d.applied) && d.wanted.Before(d.applied.Add(deadlineSlack)) {
		return nil
	}
	d.applied = d.wanted
	return d.apply(d.wanted)
}
