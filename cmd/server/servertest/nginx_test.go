package servertest_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/cmd/server/servertest"
)

// behindNginx puts two stand-ins for nodes behind the shipped configuration.
func behindNginx(t *testing.T, handler http.HandlerFunc) (*servertest.Nginx, [2]*httptest.Server) {
	t.Helper()
	nodes := [2]*httptest.Server{httptest.NewServer(handler), httptest.NewServer(handler)}
	t.Cleanup(nodes[0].Close)
	t.Cleanup(nodes[1].Close)
	nginx, err := servertest.StartNginx(t.Context(), nodes[0].Listener.Addr().String(), nodes[1].Listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, nginx.Stop()) })
	return nginx, nodes
}

func echoSize(w http.ResponseWriter, r *http.Request) {
	size, _ := io.Copy(io.Discard, r.Body)
	fmt.Fprint(w, r.RequestURI, " ", size)
}

type reply struct {
	status int
	header http.Header
	body   string
}

// exchange sends raw bytes, so that a test can send what no client would.
func exchange(t *testing.T, addr, head, body string) reply {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	require.NoError(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "%s\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s", head, addr, len(body), body)
	require.NoError(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return reply{response.StatusCode, response.Header, string(text)}
}

func requireError(t *testing.T, got reply, status int, code string) {
	t.Helper()
	var body map[string]map[string]string
	require.NoError(t, json.Unmarshal([]byte(got.body), &body), got.body)
	require.Equal(t, status, got.status)
	require.Equal(t, "application/json", got.header.Get("Content-Type"))
	require.Equal(t, code, body["error"]["code"])
	require.NotEmpty(t, body["error"]["message"])
}

func TestNginxPassesPathsOnAsTheyWereSent(t *testing.T) {
	t.Parallel()
	nginx, _ := behindNginx(t, echoSize)
	for _, path := range []string{"/players/a%2Fb", "/players/a+b%20c", "/entries?" + strings.Repeat("player="+strings.Repeat("%2F", 128)+"&", 1000)} {
		require.Equal(t, path+" 0", exchange(t, nginx.Addr(), "GET "+path+" HTTP/1.1", "").body)
	}
}

func TestNginxFailsOverThenOwnsUpWithoutLoggingTokens(t *testing.T) {
	t.Parallel()
	nginx, nodes := behindNginx(t, echoSize)
	post := func() reply { return exchange(t, nginx.Addr(), "POST /scores?token=hush HTTP/1.1", "{}") }

	nodes[0].Close()
	for range 4 {
		require.Equal(t, http.StatusOK, post().status)
	}
	require.NoError(t, nodes[1].Config.Close())
	post() // may meet a kept connection as it closes
	refusal := post()
	requireError(t, refusal, http.StatusBadGateway, "node_unavailable")
	require.Equal(t, "1", refusal.header.Get("Retry-After"))

	require.NoError(t, nginx.Stop())
	require.Contains(t, nginx.Logs(), `"POST /scores" 502`)
	require.NotContains(t, nginx.Logs(), "hush")
}

func TestNginxNeverSendsAScoreTwice(t *testing.T) {
	t.Parallel()
	var received atomic.Int32
	nginx, _ := behindNginx(t, func(http.ResponseWriter, *http.Request) {
		received.Add(1)
		panic(http.ErrAbortHandler)
	})
	require.Equal(t, http.StatusBadGateway, exchange(t, nginx.Addr(), "POST /scores HTTP/1.1", "{}").status)
	require.EqualValues(t, 1, received.Load())
}

func TestNginxUsesANodeAsSoonAsItIsBack(t *testing.T) {
	t.Parallel()
	var back atomic.Bool
	nginx, _ := behindNginx(t, func(http.ResponseWriter, *http.Request) {
		if !back.Load() {
			panic(http.ErrAbortHandler)
		}
	})
	require.Equal(t, http.StatusBadGateway, exchange(t, nginx.Addr(), "GET / HTTP/1.1", "").status)
	back.Store(true)
	require.Equal(t, http.StatusOK, exchange(t, nginx.Addr(), "GET / HTTP/1.1", "").status)
}

func TestNginxRefusesInTheFormatOfTheAPI(t *testing.T) {
	t.Parallel()
	nginx, _ := behindNginx(t, echoSize)
	const mebibyte = 1 << 20
	post := func(size int) reply {
		return exchange(t, nginx.Addr(), "POST /scores HTTP/1.1", strings.Repeat("x", size))
	}
	require.Equal(t, http.StatusOK, post(mebibyte).status)
	requireError(t, post(mebibyte+1), http.StatusRequestEntityTooLarge, "body_too_large")
	requireError(t, exchange(t, nginx.Addr(), "GET /%zz HTTP/1.1", ""), http.StatusBadRequest, "invalid_request")
	requireError(t, exchange(t, nginx.Addr(), "GET /.error HTTP/1.1", ""), http.StatusNotFound, "not_found")
	requireError(t, exchange(t, nginx.Addr(), "TRACE / HTTP/1.1", ""), http.StatusMethodNotAllowed, "method_not_allowed")
}

func TestNginxStreamsALargeImport(t *testing.T) {
	t.Parallel()
	arrived := make(chan struct{})
	nginx, _ := behindNginx(t, func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		echoSize(w, r)
	})
	body, upload := io.Pipe()
	go func() {
		defer upload.Close()
		_, _ = upload.Write(make([]byte, 2_000_000))
		select {
		case <-arrived: // before the body has ended
			_, _ = upload.Write(make([]byte, 3_000_000))
		case <-t.Context().Done():
		}
	}()
	response, err := client.Post(nginx.URL()+"/v1/boards/arcade/import", "text/csv", body)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, "/v1/boards/arcade/import 5000000", string(text))
}

func TestNginxProxiesAWebSocketFromItsOwnOrigin(t *testing.T) {
	t.Parallel()
	nginx, _ := behindNginx(t, func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			defer socket.CloseNow() //nolint:errcheck // the test reads the outcome
			_ = socket.Write(r.Context(), websocket.MessageText, []byte("board"))
		}
	})
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {nginx.URL()}}}
	socket, _, err := websocket.Dial(t.Context(), nginx.URL()+"/live", options) //nolint:bodyclose // the socket owns it
	require.NoError(t, err)
	defer socket.CloseNow() //nolint:errcheck // it has served
	_, frame, err := socket.Read(t.Context())
	require.NoError(t, err)
	require.Equal(t, "board", string(frame))
}
