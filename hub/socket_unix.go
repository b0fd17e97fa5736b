//go:build unix

package hub

import (
	"net"
	"syscall"
)

// A socket makes non-blocking writes. It is not safe for concurrent use.
type socket struct {
	raw   syscall.RawConn
	write func(fd uintptr) bool // made once, so that a write allocates nothing
	data  []byte
	wrote int
}

func (s *socket) open(conn net.Conn) {
	if sc, ok := conn.(syscall.Conn); ok {
		s.raw, _ = sc.SyscallConn() // if this fails, all data goes through asyncConn.drain
	}
	s.write = func(fd uintptr) bool {
		s.wrote, _ = syscall.Write(int(fd), s.data) // asyncConn.drain will meet the same error
		return true
	}
}

// tryWrite writes as much of p as the socket takes without blocking, and returns that count.
func (s *socket) tryWrite(p []byte) int {
	s.data, s.wrote = p, 0
	if s.raw != nil {
		_ = s.raw.Write(s.write) // as above
	}
	s.data = nil
	return max(0, s.wrote)
}
