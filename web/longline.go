package web

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// stallTimeout is how long a longLine may stand still.
const stallTimeout = 30 * time.Second

var errCutOff = sheet.CodeInvalidCSV.New("the file was cut off, or stalled for %s, and none of it was applied; send it again", stallTimeout)

// A longLine is a request's connection, with deadlines that move on as its bytes do.
// A writer that has no deadlines needs none moved, so errors in setting them are dropped.
type longLine struct {
	*call
	control *http.ResponseController
}

func newLongLine(c *call) longLine {
	c.conn.Streams()
	l := longLine{c, http.NewResponseController(c.gin.Writer)}
	_ = l.control.SetWriteDeadline(time.Time{}) // one that has passed cannot be moved
	return l
}

func (l longLine) renewWrite() { _ = l.control.SetWriteDeadline(time.Now().Add(stallTimeout)) }

// Read reads the request's body.
func (l longLine) Read(p []byte) (int, error) {
	_ = l.control.SetReadDeadline(time.Now().Add(stallTimeout))
	n, err := l.gin.Request.Body.Read(p)
	if errors.Is(err, io.EOF) {
		_ = l.control.SetReadDeadline(time.Time{}) // it would cancel the request
		l.received()
	} else if err != nil {
		err = errCutOff
	}
	return n, err
}

// Write adds to the reply.
func (l longLine) Write(p []byte) (int, error) {
	l.renewWrite()
	return l.gin.Writer.Write(p)
}

// send adds a line of JSON to the reply, and has it leave at once.
func (l longLine) send(value any) {
	l.gin.Header("Content-Type", "application/x-ndjson")
	l.gin.Header("Access-Control-Allow-Origin", "*")
	l.gin.Header("X-Accel-Buffering", "no")
	text, _ := json.Marshal(value, json.Deterministic(true)) // reports and faults can always be encoded
	_, _ = l.Write(append(text, '\n'))                       // a client that has gone cancels the request
	_ = l.control.Flush()
}
