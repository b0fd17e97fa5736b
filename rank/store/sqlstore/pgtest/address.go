package pgtest

import (
	"io"
	"net"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/require"
)

// An Address is a TCP proxy that a test can point at another server, as a hosted database's name moves in a failover.
type Address struct {
	port   string
	target atomic.Pointer[Server]
}

// Address returns a new proxy to the server.
func (s *Server) Address() *Address {
	s.t.Helper()
	listener, err := new(net.ListenConfig).Listen(s.t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	a := &Address{port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}
	a.PointAt(s)

	// A relay ends when either side hangs up, as its server does at the end of the test.
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := new(net.Dialer).DialContext(s.t.Context(), "tcp", "127.0.0.1:"+a.target.Load().port)
			if err != nil {
				_ = client.Close()
				continue
			}
			go relay(client, server)
			go relay(server, client)
		}
	})
	s.t.Cleanup(func() {
		require.NoError(s.t, listener.Close())
		accepting.Wait()
	})
	return a
}

func relay(from, to net.Conn) {
	defer to.Close()
	_, _ = io.Copy(to, from)
}

// PointAt sends new connections to a server. Those that are open stay where they are.
func (a *Address) PointAt(s *Server) { a.target.Store(s) }

// URL returns the URL of the default database, through the proxy.
func (a *Address) URL() string { return (&Server{port: a.port}).URL() }
