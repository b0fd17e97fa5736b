package web

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"

	"github.com/rankcast/rankcast/rank"
)

// Each limit holds the largest valid body of its routes, indented and with every character escaped.
const (
	smallBody  = 4 << 10  // a few ids and a name
	mediumBody = 64 << 10 // meta and segments, or a list of boards
	largeBody  = 1 << 20  // a batch, a board's settings or a question
)

// maxDecoding is how many large bodies from callers without a key are decoded at
// once. A list of one-digit numbers takes tens of times its length while it is decoded.
const maxDecoding = 2

// A boardCheck refuses a call, before its body is read, for a reason that does not depend on the body.
type boardCheck func(*call, *rank.Board) error

// reads lets a route read a body of up to limit bytes. Other routes cannot read a body.
func (r Route) reads(limit int64) Route {
	r.MaxBody = limit
	return r
}

// readsOnBoard is reads for a route whose board must exist. Before the handler
// runs, the caller must have the route's permission on the board and pass the checks.
func (r Route) readsOnBoard(limit int64, checks ...boardCheck) Route {
	r.admit = func(c *call) error {
		return c.withBoard(func(b *rank.Board) error {
			for _, check := range checks {
				if err := check(c, b); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return r.reads(limit)
}

func takesGuests(_ *call, b *rank.Board) error { return rank.CheckGuests(b) }

// mayPost refuses a token if the board takes no scores from players.
func mayPost(c *call, b *rank.Board) error {
	if c.caller.HasKey() {
		return nil
	}
	return rank.CheckOwnScores(b)
}

// actsAsPlayer refuses a token that is not for the player in the path.
func actsAsPlayer(c *call, _ *rank.Board) error {
	_, err := c.caller.ActsAs(c.path("player"))
	return err
}

// withBody reads the request's body and passes it to use, which must not keep it.
func (c *call) withBody(use func([]byte) error) error {
	buffer := bodyBuffers.get()
	defer bodyBuffers.put(buffer)
	request, limit := c.gin.Request, c.route.MaxBody
	var err error
	if request.ContentLength <= limit {
		buffer.Grow(int(min(request.ContentLength, smallBody)) + bytes.MinRead) // a larger one grows only as it arrives
		_, err = buffer.ReadFrom(http.MaxBytesReader(c.gin.Writer, request.Body, limit))
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over || request.ContentLength > limit {
		return rank.CodeTooLarge.New("the body is over this route's limit of %s; send less at a time", sizeText(limit))
	}
	if err != nil {
		return rank.CodeInvalidJSON.New("the body was cut off, or took too long to arrive")
	}
	c.received()
	if buffer.Len() > mediumBody && !c.caller.HasKey() {
		c.server.decoding <- struct{}{}
		defer func() { <-c.server.decoding }()
	}
	if c.route.auditsBody() {
		if err := c.recordAudit(buffer.Bytes()); err != nil {
			return err
		}
	}
	return use(buffer.Bytes())
}

// decode reads the body as rank.DecodeJSON does.
func (c *call) decode(dst any) error {
	return c.withBody(func(body []byte) error { return rank.DecodeJSON(body, dst) })
}

func sizeText(size int64) string {
	if size >= 1<<20 {
		return fmt.Sprint(size>>20, " MiB")
	}
	return fmt.Sprint(size>>10, " KiB")
}
