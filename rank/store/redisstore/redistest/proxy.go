package redistest

import (
	"bufio"
	"context"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Proxy forwards clients' connections to a Server, and drops chosen replies and
// messages. It is safe for concurrent use.
type Proxy struct {
	listener net.Listener
	target   string

	mu          sync.Mutex
	connections map[*connection]struct{}
	lost        chan struct{} // not nil while a commit's reply is to be lost
	cut         bool
	muted       func() // not nil while messages are dropped; called for each
}

// A connection is one client's connection. The proxy's mutex guards its flags.
type connection struct {
	close      func()
	subscribed bool
	losesReply bool // the reply that it awaits is to be lost
}

// Proxy starts a proxy in front of the server, until the test ends.
func (s *Server) Proxy(t testing.TB) *Proxy {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, "0"))
	p := &Proxy{listener: listener, target: s.Addr(), connections: map[*connection]struct{}{}}

	var running sync.WaitGroup
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	require.NoError(t, err)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { p.serve(ctx, client) })
		}
	})
	return p
}

// URL returns the proxy's URL.
func (p *Proxy) URL() string { return "redis://" + p.listener.Addr().String() }

// LoseNextCommitReply lets the next commit run, and closes its connection instead of
// forwarding the reply. The channel is closed just before the connection.
func (p *Proxy) LoseNextCommitReply() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lost == nil {
		p.lost = make(chan struct{})
	}
	return p.lost
}

// CutPubSub closes the connections that have subscribed, and until Restore any
// that tries to.
func (p *Proxy) CutPubSub() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = true
	for l := range p.connections {
		if l.subscribed {
			l.close()
		}
	}
}

// MutePubSub drops published messages until Restore. Subscribers cannot tell, as their connections stay up
// and their pings are answered. The channel is closed when the first message has been dropped.
func (p *Proxy) MutePubSub() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	swallowed := make(chan struct{})
	p.muted = sync.OnceFunc(func() { close(swallowed) })
	return swallowed
}

// Restore ends every fault.
func (p *Proxy) Restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lost, p.cut, p.muted = nil, false, nil
}

func (p *Proxy) serve(ctx context.Context, client net.Conn) {
	server, err := new(net.Dialer).DialContext(ctx, "tcp", p.target)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &connection{close: func() { _, _ = client.Close(), server.Close() }}
	defer context.AfterFunc(ctx, l.close)()

	p.mu.Lock()
	p.connections[l] = struct{}{}
	p.mu.Unlock()

	var both sync.WaitGroup
	both.Go(func() { p.relay(l, client, server, p.passCommand) })
	both.Go(func() { p.relay(l, server, client, p.passReply) })
	both.Wait()

	p.mu.Lock()
	delete(p.connections, l)
	p.mu.Unlock()
}

// relay copies the frames that pass, until either end closes.
func (p *Proxy) relay(l *connection, from, to net.Conn, pass func(*connection, *frame) bool) {
	defer l.close()
	for r := bufio.NewReader(from); ; {
		var f frame
		if f.read(r) != nil {
			return
		}
		p.mu.Lock()
		passed := pass(l, &f)
		p.mu.Unlock()
		if !passed {
			continue
		}
		if _, err := to.Write(f.raw); err != nil {
			return
		}
	}
}

func (p *Proxy) passCommand(l *connection, f *frame) bool {
	l.losesReply = p.lost != nil && f.isCommit()
	l.subscribed = l.subscribed || f.startsWith("subscribe")
	if l.subscribed && p.cut {
		l.close()
		return false
	}
	return true
}

func (p *Proxy) passReply(l *connection, f *frame) bool {
	// An error, such as NOSCRIPT, means that the commit is still to come.
	if l.losesReply && p.lost != nil && !f.isError() {
		close(p.lost)
		p.lost = nil
		l.close()
		return false
	}
	if p.muted != nil && l.subscribed && f.startsWith("message") {
		p.muted()
		return false
	}
	return true
}
