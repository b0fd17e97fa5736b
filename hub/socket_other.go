//go:build !unix

package hub

import "net"

// A socket here cannot be written without waiting, so every write is drained.
type socket struct{}

func (*socket) open(net.Conn) {}

func (*socket) tryWrite([]byte) int { return 0 }
