package web

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/audit"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/conns"
)

// A call is one request. Before its handler runs, the caller is identified and their
// permission is checked. The engine checks their access to a board, through ctx.
type call struct {
	gin    *gin.Context
	writer writer
	server *Server
	route  *Route
	query  query
	conn   *conns.Conn

	// ctx ends when the client leaves. Under it, the engine refuses any board on which the caller lacks the route's permission.
	ctx context.Context

	bodyRead bool // the body, if there is one, has been read

	caller     *access.Caller
	credential string

	auditID       audit.ID     // of the call's entry in the audit log, or 0
	deferredEntry *audit.Entry // what the handler is to record, on a route that defers that
}

// serve checks the request, runs the route's handler, and sends any error.
func (c *call) serve(route *Route) {
	defer func() {
		if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // net/http also compares it with ==
			panic(cause)
		} else if cause != nil {
			c.server.fail(c.gin, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	c.route, c.conn = route, conns.Of(c.gin.Request.Context())
	err := c.begin()
	if err == nil {
		err = route.handle(c)
	}
	if err == nil {
		c.settleAudit(c.gin.Writer.Status())
		return
	}
	c.settleAudit(StatusOf(rank.ErrorOf(err).Code))
	if !c.bodyRead {
		c.gin.Header("Connection", "close") // otherwise net/http would read the body before it sent the error
	}
	c.server.fail(c.gin, err)
}

// begin makes every check that needs no body, and records the call in the audit log unless that needs the body.
func (c *call) begin() error {
	request := c.gin.Request
	c.bodyRead = request.ContentLength == 0
	if err := c.parseURL(); err != nil {
		return err
	}
	if err := c.identify(); err != nil {
		return err
	}
	if c.ctx = c.needing(c.route.Needs); c.caller.HasKey() {
		c.conn.HasKey()
	}
	if c.bodyRead {
		c.received()
	}
	if c.route.admit != nil {
		if err := c.route.admit(c); err != nil {
			return err
		}
	}
	if c.route.auditsBody() {
		return nil
	}
	return c.recordAudit(nil)
}

// needing returns a context under which the engine refuses any board on which the caller lacks the permission.
func (c *call) needing(needs access.Permission) context.Context {
	ctx, caller := c.gin.Request.Context(), c.caller
	if caller.MayEverywhere(needs) {
		return ctx
	}
	if caller.BoardID != "" {
		ctx = rank.WithGuest(ctx, c.address())
	}
	return rank.WithAuthorization(ctx, func(b *rank.Board) error { return caller.NeedsOn(b, needs) })
}

// needsHere refuses a caller who lacks a permission on the board in the path. It is for
// a handler that needs more than its route does, for some parameters or part of a reply.
func (c *call) needsHere(needs access.Permission) error {
	if c.caller.MayEverywhere(needs) {
		return nil
	}
	return c.server.host.WithBoard(c.needing(needs), c.board(), func(*rank.Board) error { return nil })
}

func (c *call) mayHere(needs access.Permission) bool { return c.needsHere(needs) == nil }

// received notes that the whole request has arrived.
func (c *call) received() {
	c.bodyRead = true
	c.conn.Received()
}

// A writer is the http.ResponseWriter that gin wraps. It carries the call through the shared router.
type writer struct {
	http.ResponseWriter
	call *call
}

func callOf(g *gin.Context) *call {
	c := g.Writer.(interface{ Unwrap() http.ResponseWriter }).Unwrap().(*writer).call
	c.gin = g
	return c
}

// Hijack gives a WebSocket the plain TCP connection, so that the hub can set its buffer sizes.
func (w *writer) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	return conns.Unwrap(conn), buffers, err
}

func (w *writer) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() } // if the client has left, the next write fails too

func (w *writer) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (c *call) parseURL() (err error) {
	for _, p := range c.gin.Params {
		if len(p.Value) > maxValue { // unescaping can only shorten it
			if err := checkLength(p.Key, c.path(p.Key)); err != nil {
				return err
			}
		}
	}
	c.query, err = parseQuery(c.gin.Request, c.route.Parameters)
	return err
}

// identify finds the caller, and refuses one who lacks the route's permission on every board.
func (c *call) identify() (err error) {
	header := c.gin.Request.Header.Get("Authorization")
	scheme, credential, _ := strings.Cut(header, " ")
	switch c.credential = strings.TrimSpace(credential); {
	case header == "":
		c.credential = c.query.text("token")
		c.caller, err = c.server.Keys.IdentifyToken(c.credential)
	case !strings.EqualFold(scheme, "Bearer") || c.credential == "":
		err = rank.CodeUnauthorized.New("Authorization must be Bearer, a space, and a key or a token")
	default:
		c.caller, err = c.server.Keys.Identify(c.credential)
	}
	// An old link must still show a public board, so in a read a bad token counts as none.
	if err != nil && c.route.Method == http.MethodGet && access.Read.Allows(c.route.Needs) && access.LooksLikeToken(c.credential) {
		c.gin.Header("WWW-Authenticate", `Bearer error="invalid_token"`)
		c.gin.Header("Access-Control-Expose-Headers", "WWW-Authenticate")
		c.caller, c.credential, err = access.WithBadToken(err), "", nil
	}
	if err != nil {
		return err
	}
	if err = c.caller.Needs(c.route.Needs); err != nil || c.caller.ScopedKey() == "" || access.Read.Allows(c.route.Needs) || c.board() == "" {
		return err
	}
	return c.caller.NeedsBoard(c.board()) // before anything tells the key whether the board exists
}

// path returns a parameter of the path.
func (c *call) path(name string) string {
	value, _ := url.PathUnescape(c.gin.Param(name)) // net/http has refused any bad escape
	if hasLongURL(c.gin.Request) {
		return strings.Clone(value) // a substring would keep the whole URL in memory
	}
	return value
}

// withBoard calls do with the settings of the board in the path, if the caller has the route's permission on
// it. It calls do again if the settings were stale. It is for the cache, the hub and checks that precede the body.
func (c *call) withBoard(do func(*rank.Board) error) error {
	return c.server.host.WithBoard(c.ctx, c.board(), do)
}

// board returns the name of the board in the path.
func (c *call) board() string { return c.path("board") }

// respond replies with a result, unless there is an error.
func (c *call) respond(result any, err error) error {
	if err != nil {
		return err
	}
	return c.reply(result)
}

// A bufferPool keeps buffers of up to a size for reuse.
type bufferPool struct {
	pool    sync.Pool
	maxSize int
}

// Body buffers are small, because a slow client holds one however little it sends.
var bodyBuffers, replyBuffers = bufferPool{maxSize: 2 << 10}, bufferPool{maxSize: 64 << 10}

func (p *bufferPool) get() *bytes.Buffer {
	if buffer, ok := p.pool.Get().(*bytes.Buffer); ok {
		return buffer
	}
	return new(bytes.Buffer)
}

func (p *bufferPool) put(buffer *bytes.Buffer) {
	if buffer.Cap() <= p.maxSize {
		buffer.Reset()
		p.pool.Put(buffer)
	}
}

func (c *call) reply(value any) error { return writeJSON(c.gin, http.StatusOK, value) }

// respondToPut is respond, with 201 Created for something new.
func (c *call) respondToPut(result any, created bool, err error) error {
	if err == nil && created {
		return writeJSON(c.gin, http.StatusCreated, result)
	}
	return c.respond(result, err)
}

// forbidCaching tells proxies and browsers not to store the reply.
func (c *call) forbidCaching() { c.gin.Header("Cache-Control", "no-store") }

// done replies with 204 No Content, unless there is an error.
func (c *call) done(err error) error {
	if err == nil {
		c.gin.Writer.Header()["Access-Control-Allow-Origin"] = anyOrigin
		c.gin.Status(http.StatusNoContent)
	}
	return err
}

func writeJSON(g *gin.Context, status int, value any) error {
	buffer := replyBuffers.get()
	defer replyBuffers.put(buffer)
	if err := json.MarshalWrite(buffer, value, json.Deterministic(true)); err != nil {
		return err
	}
	write(g, status, buffer.Bytes())
	return nil
}

var (
	jsonType  = []string{"application/json"}
	anyOrigin = []string{"*"}
	newline   = []byte{'\n'}
)

// write sends JSON and a line break, which is for people at a terminal.
func write(g *gin.Context, status int, body []byte) {
	header := g.Writer.Header()
	header["Content-Type"], header["Access-Control-Allow-Origin"] = jsonType, anyOrigin
	if len(body) >= 2048 { // net/http sets Content-Length by itself for anything shorter
		header["Content-Length"] = []string{strconv.Itoa(len(body) + 1)}
	}
	g.Writer.WriteHeader(status)
	_, _ = g.Writer.Write(body) // a client that has gone needs no answer
	_, _ = g.Writer.Write(newline)
}
