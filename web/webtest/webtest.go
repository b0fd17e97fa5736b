// Package webtest runs whole nodes inside a test, and calls them as clients do.
package webtest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/web"
	"github.com/rankcast/rankcast/web/access"
)

// The secrets of every node that sets no others.
const (
	AdminKey    = "admin-key-for-tests"
	WriteKey    = "write-key-for-tests"
	TokenSecret = "token-secret-for-tests"
)

// Patience is the timeout for something that should happen soon, even on a busy machine.
const Patience = 30 * time.Second

// Options are those of a node's server and of its engine.
type Options struct {
	web.Options

	// Idle keeps the engine from running, so that only requests change the store.
	Idle bool

	Now func() time.Time
	Log *slog.Logger
}

// Parts are what a node is made of.
type Parts struct {
	*web.Server
	Engine *rank.Engine
	Host   *rank.Host
}

// A Node is a running node. Its own calls carry the admin key.
type Node struct {
	Client
	Parts Parts

	// Stop ends the node before the test does.
	Stop func()
}

// Idle is an edit for Start. Use it where a test counts or compares commits, which background tasks also make.
func Idle(o *Options) { o.Idle = true }

// Start runs a node on a store until the test ends.
func Start(tb testing.TB, s store.Store, edits ...func(*Options)) *Node {
	tb.Helper()
	options := Options{Options: web.Options{Secrets: access.Secrets{{AdminKey}, {WriteKey}, {TokenSecret}}, PublicURL: "http://127.0.0.1:8080"}}
	for _, edit := range edits {
		edit(&options)
	}
	engine := rank.New(s, rank.Options{Now: options.Now, Log: cmp.Or(options.Log, ranktest.Quiet)})
	handler, err := web.New(tb.Context(), engine, options.Options)
	parts := Parts{handler, engine, ranktest.HostOf(engine)}
	require.NoError(tb, err)
	run := parts.Run
	if options.Idle {
		run = parts.Hub.Run
	}
	stop := ranktest.Background(tb, run)
	server := httptest.NewServer(parts)
	tb.Cleanup(server.Close)
	return &Node{NewClient(tb, server.URL, parts.Keys.Current(access.AdminKey)), parts, func() {
		stop()
		server.Close()
	}}
}

// At gives a node a clock.
func At(clock *ranktest.Clock) func(*Options) {
	return func(o *Options) { o.Now = clock.Now }
}

// A Client calls one node as one caller. A path that does not start with a slash is under /v1/boards/.
type Client struct {
	URL        string
	Credential string
	tb         testing.TB
	http       *http.Client
	extra      http.Header
}

// NewClient returns a client of any server.
func NewClient(tb testing.TB, url, credential string) Client {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: Patience}
	tb.Cleanup(client.CloseIdleConnections)
	return Client{url, credential, tb, client, http.Header{}}
}

// As returns the client with another credential, or none.
func (c Client) As(credential string) Client {
	c.Credential = credential
	return c
}

// With returns the client with a header added to its requests.
func (c Client) With(header, value string) Client {
	c.extra = c.extra.Clone()
	c.extra.Add(header, value)
	return c
}

// AsPlayer returns the client with a player's token for some boards.
func (c Client) AsPlayer(player string, boards ...string) Client {
	c.tb.Helper()
	var issued struct {
		Token string `json:"token"`
	}
	c.OK("POST", "/v1/tokens", map[string]any{"player": player, "boards": boards}).Into(&issued)
	return c.As(issued.Token)
}

func (c Client) url(path string) string {
	if strings.HasPrefix(path, "/") {
		return c.URL + path
	}
	return c.URL + "/v1/boards/" + path
}

// A Reply is a response, read whole. Status is 0, and Body the cause, if none came.
type Reply struct {
	Status int
	Header http.Header
	Body   string
	tb     testing.TB
}

// Call sends a string as it is, nil as no body, and anything else as JSON. Any goroutine may call it.
func (c Client) Call(method, path string, body any) Reply {
	reply, err := c.call(method, path, body)
	if reply.tb = c.tb; err != nil {
		reply.Status, reply.Body = 0, err.Error()
	}
	return reply
}

func (c Client) call(method, path string, body any) (Reply, error) {
	text, isText := body.(string)
	if !isText && body != nil {
		encoded, err := json.Marshal(body)
		if text = string(encoded); err != nil {
			return Reply{}, err
		}
	}
	request, err := http.NewRequestWithContext(context.Background(), method, c.url(path), strings.NewReader(text))
	if err != nil {
		return Reply{}, err
	}
	request.Header = c.header()
	response, err := c.http.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	read, err := io.ReadAll(response.Body)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: string(read)}, err
}

func (c Client) header() http.Header {
	header := c.extra.Clone()
	if c.Credential != "" {
		header.Set("Authorization", "Bearer "+c.Credential)
	}
	return header
}

// OK is Call, and fails the test unless the status is 2xx.
func (c Client) OK(method, path string, body any) Reply {
	c.tb.Helper()
	reply := c.Call(method, path, body)
	require.Equal(c.tb, 2, reply.Status/100, "%s %s: %d %s", method, path, reply.Status, reply.Body)
	return reply
}

// Into decodes the body.
func (r Reply) Into(dst any) {
	r.tb.Helper()
	require.NoError(r.tb, json.Unmarshal([]byte(r.Body), dst), r.Body)
}

// Refused fails the test unless the reply is this error, and returns its message.
func (r Reply) Refused(status int, code rank.Code) string {
	r.tb.Helper()
	require.Equal(r.tb, status, r.Status, r.Body)
	var body struct {
		Error rank.Error `json:"error"`
	}
	r.Into(&body)
	require.Equal(r.tb, code, body.Error.Code, r.Body)
	return body.Error.Message
}

// Page reads a reply with entries.
func (c Client) Page(path string) *rank.Page {
	c.tb.Helper()
	var page rank.Page
	c.OK("GET", path, nil).Into(&page)
	return &page
}

// Rows formats entries as "1 ann 30, 2 bo 20".
func Rows(entries []rank.Entry) string {
	rows := make([]string, len(entries))
	for i, e := range entries {
		rows[i] = fmt.Sprint(e.Rank, " ", e.Player, " ", e.Score)
	}
	return strings.Join(rows, ", ")
}

// A Socket is a viewer.
type Socket struct {
	*websocket.Conn
	tb testing.TB
}

// Watch opens a socket until the test ends.
func (c Client) Watch(path string) Socket {
	c.tb.Helper()
	socket, err := c.Dial(path)
	require.NoError(c.tb, err)
	c.tb.Cleanup(func() { _ = socket.CloseNow() })
	return socket
}

// Dial is Watch for a caller that handles a refusal, and closes the socket.
func (c Client) Dial(path string) (Socket, error) {
	conn, _, err := websocket.Dial(c.tb.Context(), c.url(path), &websocket.DialOptions{HTTPHeader: c.header()}) //nolint:bodyclose // the library closes it
	if err == nil {
		conn.SetReadLimit(-1)
	}
	return Socket{conn, c.tb}, err
}

// A Frame is a message of any type.
type Frame struct {
	Type string `json:"type"`
	rank.Page
	Text string `json:"-"`
}

// Next returns the next frame, or why the socket closed.
func (s Socket) Next() (frame Frame, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	_, text, err := s.Read(ctx)
	if frame.Text = string(text); err != nil {
		return frame, err
	}
	return frame, json.Unmarshal(text, &frame)
}

// Until reads frames until one is wanted.
func (s Socket) Until(wanted func(Frame) bool) Frame {
	s.tb.Helper()
	for last := ""; ; {
		frame, err := s.Next()
		require.NoError(s.tb, err, "the last frame was %s", last)
		if last = frame.Text; wanted(frame) {
			return frame
		}
	}
}

// Shows reads frames until a snapshot has these Rows.
func (s Socket) Shows(rows string) Frame {
	s.tb.Helper()
	return s.Until(func(f Frame) bool { return f.Type == "snapshot" && Rows(f.Entries) == rows })
}

// Closed reads frames until the socket closes, and returns the code.
func (s Socket) Closed() websocket.StatusCode {
	for {
		if _, err := s.Next(); err != nil {
			return websocket.CloseStatus(err)
		}
	}
}
