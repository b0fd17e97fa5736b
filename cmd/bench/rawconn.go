package main

import (
	"errors"
	"io"
	"net"
	"syscall"
	"unsafe"
)

// A rawConn saves the system call that net.Conn spends on reading an empty socket. Like wrk, it sends, waits until a
// reply is ready, and only then reads.
type rawConn struct {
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

func newRawConn(conn *net.TCPConn) (*rawConn, error) {
	raw, err := conn.SyscallConn()
	c := &rawConn{conn: conn, raw: raw}
	c.step = c.sendOrReceive
	return c, err
}

func (c *rawConn) Read(into []byte) (int, error) {
	c.into = into
	if err := c.raw.Read(c.step); err != nil {
		return 0, err
	}
	switch {
	case c.err != nil:
		return 0, c.err
	case c.n == 0:
		return 0, io.EOF
	}
	return c.n, nil
}

// sendOrReceive sends from inside the read, so that the poller cannot miss the reply.
func (c *rawConn) sendOrReceive(fd uintptr) (done bool) {
	if request := c.request; len(request) > 0 {
		c.request, c.err = nil, nil
		// net.Conn sends the rest, and reports any error.
		if n, _ := transfer(syscall.SYS_WRITE, fd, request); n < len(request) {
			_, c.err = c.conn.Write(request[n:])
		}
		return c.err != nil
	}
	c.n, c.err = transfer(syscall.SYS_READ, fd, c.into)
	return !errors.Is(c.err, syscall.EAGAIN)
}

// transfer reads or writes a non-blocking socket without notifying Go's scheduler. The scheduler's thread switches
// would make the baseline's rate 7% lower than wrk measures.
func transfer(call, fd uintptr, p []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p))) //nolint:gosec // the kernel stays within p
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
