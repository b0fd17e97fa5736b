package servertest_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/cmd/server/servertest"
)

func TestNginxBelievesAForwardedAddressOnlyOnThePortForAProxy(t *testing.T) {
	t.Parallel()
	nginx, _ := behindNginx(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, strings.Join(r.Header["X-Forwarded-For"], ","))
	})
	for headers, want := range map[string]string{
		"":                            "127.0.0.1",
		"192.0.2.1":                   "192.0.2.1",
		"192.0.2.1:4711":              "192.0.2.1:4711",
		"6.6.6.6, [2001:db8::1]:4711": "[2001:db8::1]:4711",
		"6.6.6.6,10.0.0.7":            "10.0.0.7", // a client on a private network is no proxy
		"6.6.6.6|192.0.2.1":           "192.0.2.1",
	} {
		head := "GET / HTTP/1.1\r\nX-Forwarded-For: " + strings.ReplaceAll(headers, "|", "\r\nX-Forwarded-For: ")
		require.Equal(t, want, exchange(t, strings.TrimPrefix(nginx.ProxyURL(), "http://"), head, "").body, headers)
		require.Equal(t, "127.0.0.1", exchange(t, nginx.Addr(), head, "").body, headers)
	}
}

// serveDNS answers that the names in known are at 127.0.0.1, and that no other exists.
func serveDNS(t *testing.T, known *sync.Map) (addr string) {
	t.Helper()
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	var server sync.WaitGroup
	t.Cleanup(func() {
		conn.Close()
		server.Wait()
	})
	server.Go(func() {
		// RFC 1035, section 4.1: a header of 12 bytes, then a name of one label, a type and a class.
		const flags, answers, question, typeA, noSuchName = 2, 7, 12, 1, 3
		for buffer := make([]byte, 512); ; {
			n, from, err := conn.ReadFrom(buffer)
			if err != nil {
				return
			}
			reply := slices.Clone(buffer[:n])
			name, rest, _ := bytes.Cut(reply[question+1:], []byte{0})
			reply[flags], reply[flags+1] = 0x81, 0x80
			if _, exists := known.Load(string(name)); !exists {
				reply[flags+1] |= noSuchName
			} else if rest[1] == typeA {
				reply[answers] = 1
				reply = append(reply, 0xc0, question, 0, typeA, 0, 1, 0, 0, 2, 88, 0, 4, 127, 0, 0, 1)
			}
			_, _ = conn.WriteTo(reply, from) // nginx asks again
		}
	})
	return conn.LocalAddr().String()
}

func TestNginxStartsAndServesWhileANodesNameDoesNotResolve(t *testing.T) {
	t.Parallel()
	if !servertest.NginxResolves(t.Context()) {
		t.Skip("this needs nginx 1.27.3 or later, as in docker-compose.yml")
	}
	var known sync.Map
	var nodes []string
	for _, name := range []string{"node1", "node2"} {
		node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, name) }))
		t.Cleanup(node.Close)
		nodes = append(nodes, strings.Replace(node.Listener.Addr().String(), "127.0.0.1", name, 1))
	}
	nginx, err := servertest.StartNginxWithDNS(t.Context(), serveDNS(t, &known), nodes[0], nodes[1])
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, nginx.Stop()) })
	get := func() reply { return exchange(t, nginx.Addr(), "GET / HTTP/1.1", "") }
	requireError(t, get(), http.StatusBadGateway, "node_unavailable")

	// until asks until so many replies in a row come from one node. With served, none may fail.
	until := func(name string, inARow int, served bool) {
		for began, count := time.Now(), 0; count < inARow; time.Sleep(10 * time.Millisecond) {
			got := get()
			require.True(t, !served || got.status == http.StatusOK, got.body)
			if count++; got.body != name {
				count = 0
			}
			require.Less(t, time.Since(began), time.Minute, "waiting for %s", name)
		}
	}
	known.Store("node2", true)
	until("node2", 4, false)
	known.Store("node1", true)
	until("node1", 1, true)
	known.Delete("node2")
	until("node1", 4, true)
}
