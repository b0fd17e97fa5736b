package web

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// stallTimeout is how long a stream may go without any bytes moving.
const stallTimeout = 30 * time.Second

var errCutOff = sheet.CodeInvalidCSV.New("the file was cut off, or stalled for %s, and none of it was applied; send it again", stallTimeout)

// A stream reads a large request body or writes a large reply. It extends the connection's deadlines whenever bytes
// move. Errors in setting deadlines are ignored, because they only mean that the writer has none.
type stream struct {
	*call
	control *http.ResponseController
}

func newStream(c *call) stream {
	c.conn.Streams()
	s := stream{c, http.NewResponseController(c.gin.Writer)}
	_ = s.control.SetWriteDeadline(time.Time{}) // a deadline that has passed cannot be extended
	return s
}

func (s stream) extendWriteDeadline() { _ = s.control.SetWriteDeadline(time.Now().Add(stallTimeout)) }

// Read reads the request's body.
func (s stream) Read(p []byte) (int, error) {
	_ = s.control.SetReadDeadline(time.Now().Add(stallTimeout))
	n, err := s.gin.Request.Body.Read(p)
	if errors.Is(err, io.EOF) {
		_ = s.control.SetReadDeadline(time.Time{}) // or the deadline would cancel the request
		s.received()
	} else if err != nil {
		err = errCutOff
	}
	return n, err
}

// Write adds to the reply.
func (s stream) Write(p []byte) (int, error) {
	s.extendWriteDeadline()
	return s.gin.Writer.Write(p)
}

// send writes a line of JSON and flushes it.
func (s stream) send(value any) {
	s.gin.Header("Content-Type", "application/x-ndjson")
	s.gin.Header("Access-Control-Allow-Origin", "*")
	s.gin.Header("X-Accel-Buffering", "no")
	text, _ := json.Marshal(value, json.Deterministic(true)) // reports and errors can always be encoded
	_, _ = s.Write(append(text, '\n'))                       // a client that has gone cancels the request
	_ = s.control.Flush()
}
