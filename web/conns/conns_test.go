package conns

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience is shorter than the server's own timeouts, so that they cannot pass for an eviction.
const patience = 9 * time.Second

// A site is a server whose routes say what a handler tells its connection.
type site struct {
	*Server
	t       *testing.T
	addr    string
	entered chan struct{} // gets a value as /busy or /key begins
	finish  func()        // lets /busy reply
}

func serve(t *testing.T, limits Limits) *site {
	t.Helper()
	t.Parallel()
	finished, large := make(chan struct{}), make([]byte, 16<<20)
	s := &site{t: t, entered: make(chan struct{}, 100), finish: sync.OnceFunc(func() { close(finished) })}
	s.Server = NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch c := Of(r.Context()); r.URL.Path {
		case "/busy":
			c.Received()
			s.entered <- struct{}{}
			<-finished
		case "/key":
			c.HasKey()
			s.entered <- struct{}{}
		case "/stream":
			c.Streams()
		case "/large":
			_, _ = w.Write(large)
		case "/echo":
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\n\r\n")
			_, _ = io.Copy(conn, Unwrap(conn))
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
	}), limits, slog.New(slog.DiscardHandler))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	s.addr = listener.Addr().String()
	var serving sync.WaitGroup
	serving.Go(func() { _ = s.Serve(listener) })
	t.Cleanup(func() {
		s.finish()
		s.Close()
		serving.Wait()
	})
	return s
}

type client struct {
	net.Conn
	replies *bufio.Reader
}

// send opens a connection and writes to it. The server may close it before it has all been sent.
func (s *site) send(text string) client {
	conn, err := net.Dial("tcp", s.addr)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	require.NoError(s.t, conn.SetDeadline(time.Now().Add(patience)))
	_, _ = io.WriteString(conn, text)
	return client{conn, bufio.NewReader(conn)}
}

// status is 0 if no whole reply came.
func (c client) status() int {
	response, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return 0
	}
	return response.StatusCode
}

func (s *site) until(what string, holds func() bool) {
	s.t.Helper()
	require.Eventually(s.t, holds, patience, time.Millisecond, what)
}

// awaitClosed waits until the server has closed so many of the clients.
func (s *site) awaitClosed(clients []client, want int) {
	s.t.Helper()
	var closed atomic.Int64
	for _, c := range clients {
		go func() {
			_ = c.SetDeadline(time.Time{})
			_, _ = io.Copy(io.Discard, c.replies)
			closed.Add(1)
		}()
	}
	s.until("the server closes connections", func() bool { return closed.Load() >= int64(want) })
}

func (p *pool) size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.total
}

func head(path string, length int) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n", path, length)
}

func TestIdleAndSlowConnectionsMakeWayForPromptOnes(t *testing.T) {
	for name, text := range map[string]string{
		"silent": "", "half a header": "GET / HTTP/1.1\r\nHo", "half a body": head("/", 2) + "{", "kept alive": head("/", 0),
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, Limits{Files: func() int { return 10 }})
			busy, socket := s.send(head("/busy", 0)), s.send(head("/echo", 0))
			<-s.entered
			require.Equal(t, http.StatusSwitchingProtocols, socket.status())
			var idle []client
			for range 50 {
				idle = append(idle, s.send(text))
			}
			require.Equal(t, http.StatusOK, s.send(head("/", 0)).status())
			s.awaitClosed(idle, 42)

			s.finish()
			require.Equal(t, http.StatusOK, busy.status())
			_, _ = io.WriteString(socket, "still here\n")
			echo, _ := socket.replies.ReadString('\n')
			require.Equal(t, "still here\n", echo)
		})
	}
}

func TestHijackedConnectionsAreNotCounted(t *testing.T) {
	s := serve(t, Limits{Connections: 2})
	for range 20 {
		require.Equal(t, http.StatusSwitchingProtocols, s.send(head("/echo", 0)).status())
	}
	require.Zero(t, s.open.size())
}

func TestANewConnectionWaitsWhileAllAreBeingServed(t *testing.T) {
	s := serve(t, Limits{Connections: 1})
	first := s.send(head("/busy", 0))
	<-s.entered
	second := s.send(head("/", 0))
	s.finish()
	require.Equal(t, http.StatusOK, first.status())
	require.Equal(t, http.StatusOK, second.status())
}

func TestUnfinishedRequestsShareABudgetThatSparesKeysAndSmallRequests(t *testing.T) {
	var lines strings.Builder // 3 KB of text, and far more in memory
	for i := range 600 {
		fmt.Fprintf(&lines, "%x:\n", i)
	}
	const budget, size = 256 << 10, 50_000
	for name, text := range map[string]string{
		"URL":             "GET /?" + strings.Repeat("x", size),
		"body":            head("/", 2*size) + strings.Repeat("x", size),
		"lines":           "GET / HTTP/1.1\r\n" + lines.String(),
		"pipelined lines": head("/", 0) + "GET / HTTP/1.1\r\n" + lines.String(),
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, Limits{RequestBytes: budget})
			small, keyed := s.send(head("/", 1)), s.send(head("/key", 2*budget+1))
			<-s.entered
			_, _ = keyed.Write(make([]byte, 2*budget))
			var flood []client
			for range 30 {
				flood = append(flood, s.send(text))
			}
			s.awaitClosed(flood, 30-budget/size)
			for _, c := range []client{small, keyed} {
				_, _ = io.WriteString(c, "x")
				require.Equal(t, http.StatusOK, c.status())
			}

			for _, c := range flood {
				c.Close()
			}
			s.until("the budgets are given back", func() bool { return s.requests.size()+s.keyRequests.size() == 0 })
		})
	}
}

func TestOnlySoManyConnectionsMayWaitForABody(t *testing.T) {
	s := serve(t, Limits{Bodies: 3})
	idle := s.send("")
	var slow []client
	for range 10 {
		slow = append(slow, s.send(head("/", 1000)))
	}
	s.until("the slowest make way as others come", func() bool {
		time.Sleep(grace)
		s.send(head("/", 1000))
		_ = slow[0].SetReadDeadline(time.Now().Add(grace))
		_, err := slow[0].replies.ReadByte()
		return !errors.Is(err, os.ErrDeadlineExceeded) && s.bodies.size() <= 4
	})
	s.awaitClosed(slow, 7)
	_, _ = io.WriteString(idle, head("/", 0))
	require.Equal(t, http.StatusOK, idle.status())
}

func TestKeysHaveABudgetTooAndAStreamHasNone(t *testing.T) {
	s := serve(t, Limits{KeyRequestBytes: 64 << 10, RequestBytes: 64 << 10})
	body := strings.Repeat("x", 1<<20)
	require.Zero(t, s.send(head("/key", len(body))+body).status())
	require.Equal(t, http.StatusOK, s.send(head("/stream", len(body))+body).status())
}

func TestEachRequestOfAConnectionIsCountedAlone(t *testing.T) {
	s := serve(t, Limits{RequestBytes: 64 << 10})
	c := s.send("")
	for range 10 {
		_, _ = io.WriteString(c, head("/", 40_000)+strings.Repeat("x", 40_000))
		require.Equal(t, http.StatusOK, c.status())
	}
}

func TestUnreadRepliesShareABudget(t *testing.T) {
	s := serve(t, Limits{ReplyBytes: 20 << 20})
	unread := s.send(head("/large", 0))
	s.until("the reply fills the socket", func() bool { return s.replies.size() > 0 })
	s.until("the unread reply makes way", func() bool {
		reader := s.send(head("/large", 0))
		defer reader.Close()
		return reader.status() == http.StatusOK && s.replies.size() == 0
	})
	require.Zero(t, unread.status())
}

func TestHeadersHaveALimit(t *testing.T) {
	s := serve(t, Limits{})
	require.Equal(t, http.StatusOK, s.send(head("/?"+strings.Repeat("x", MaxHeaderBytes-100), 0)).status())
	tooLong := s.send(head("/?"+strings.Repeat("x", MaxHeaderBytes+5000), 0))
	require.Equal(t, http.StatusRequestHeaderFieldsTooLarge, tooLong.status())
}
