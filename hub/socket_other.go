//go:build !unix

package hub

import "net"

// A socket on this system has no non-blocking write, so all data goes through asyncConn.drain.
type socket struct{}

func (*socket) open(net.Conn) {}

func (*socket) tryWrite([]byte) int { return 0 }
