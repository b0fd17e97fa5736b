//go:build unix

package hub

import (
	"net"
	"syscall"
)

// A socket writes without waiting. One call runs at a time.
type socket struct {
	raw   syscall.RawConn
	write func(fd uintptr) bool // made once, so that a write allocates nothing
	data  []byte
	wrote int
}

func (s *socket) open(conn net.Conn) {
	if sc, ok := conn.(syscall.Conn); ok {
		s.raw, _ = sc.SyscallConn() // without it, every write is drained
	}
	s.write = func(fd uintptr) bool {
		s.wrote, _ = syscall.Write(int(fd), s.data) // a failure comes up again when the rest is drained
		return true
	}
}

// tryWrite returns how much of p the socket took at once.
func (s *socket) tryWrite(p []byte) int {
	s.data, s.wrote = p, 0
	if s.raw != nil {
		_ = s.raw.Write(s.write) // as above
	}
	s.data = nil
	return max(0, s.wrote)
}
