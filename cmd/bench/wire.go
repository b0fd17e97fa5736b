package main

import (
	"errors"
	"io"
	"net"
	"syscall"
	"unsafe"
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
	if request := w.request; len(request) > 0 {
		w.request, w.err = nil, nil
		// net.Conn sends what did not fit, and words any error.
		if n, _ := transfer(syscall.SYS_WRITE, fd, request); n < len(request) {
			_, w.err = w.conn.Write(request[n:])
		}
		return w.err != nil
	}
	w.n, w.err = transfer(syscall.SYS_READ, fd, w.into)
	return !errors.Is(w.err, syscall.EAGAIN)
}

// transfer reads or writes a socket, which never blocks, without telling the
// scheduler. Its hand-overs between threads would put the floor 7% below wrk's.
func transfer(call, fd uintptr, p []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p))) //nolint:gosec // the kernel stays within p
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
