package main

import (
	"errors"
	"io"
	"net"
	"syscall"
)

// A wire reads a socket without the system call that net.Conn spends on finding
// it empty. Like wrk, it sends, waits until there is a reply, and only then reads.
type wire struct {
	conn net.Conn
	raw  syscall.RawConn
	// request, if set, is sent by the next Read.
	request []byte

	// The state of one Read. It is kept here so that a Read allocates nothing.
	step func(fd uintptr) (done bool)
	into []byte
	n    int
	err  error
}

func newWire(conn *net.TCPConn) (*wire, error) {
	raw, err := conn.SyscallConn()
	w := &wire{conn: conn, raw: raw}
	w.step = w.sendOrReceive
	return w, err
}

func (w *wire) Read(into []byte) (int, error) {
	w.into = into
	if err := w.raw.Read(w.step); err != nil {
		return 0, err
	}
	switch {
	case w.err != nil:
		return 0, w.err
	case w.n == 0:
		return 0, io.EOF
	}
	return w.n, nil
}

// sendOrReceive sends from inside the read, so that the poller cannot miss the reply.
func (w *wire) sendOrReceive(fd uintptr) (done bool) {
	if w.request != nil {
		_, w.err = w.conn.Write(w.request)
		w.request = nil
		return w.err != nil
	}
	w.n, w.err = syscall.Read(int(fd), w.into)
	return !errors.Is(w.err, syscall.EAGAIN)
}
