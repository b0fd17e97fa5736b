package client

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
)

const (
	// silenceLimit is two missed heartbeats, and some slack.
	silenceLimit = 12 * time.Second

	maxFrameBytes = 4 << 20
)

// A View is the newest that a watcher knows of a board.
type View struct {
	Page
	Me Me // with Query.Me; it has no Player until its first frame

	// Outage is set while the connection is lost. The rows are then the last that came, if any did.
	Outage error

	// Frame is the JSON of the frame that caused this update, such as a quiz's question. It is nil for an outage.
	Frame []byte
}

// Me is where a followed player stands.
type Me struct {
	Entry
	Ahead  Number  `json:"ahead"` // with the parameter gap, the score of the next place up
	Around []Entry `json:"around"`
	League *Seat   `json:"league"`
}

// errStopped means that the loop over a Watch has ended.
var errStopped = errors.New("stopped")

// Watch yields the view at once, and again after each change. It reconnects after an outage, however long that takes.
// It yields an error only as its last step: when ctx ends, or the server refuses the view, as it does once the board is
// deleted. To stop watching, leave the loop.
func (c *Client) Watch(ctx context.Context, board string, query Query) iter.Seq2[View, error] {
	return func(yield func(View, error) bool) {
		var view View
		for failures := 0; ; failures++ {
			err := c.readFrames(ctx, board, query, func(frame []byte) error {
				changed, err := view.apply(frame)
				if failures = 0; changed && !yield(view, nil) {
					return errStopped
				}
				return err
			})
			if errors.Is(err, errStopped) {
				return
			}
			if view.Frame = nil; ctx.Err() == nil && IsOutage(err) {
				if view.Outage = err; !yield(view, nil) {
					return
				}
				if sleep(ctx, backOff(failures, err)) {
					continue
				}
			}
			if ctx.Err() != nil {
				err = ctx.Err()
			}
			yield(view, err)
			return
		}
	}
}

// readFrames connects once, and passes on frames until the connection or use fails. A socket that the server closes
// counts as an outage. If the cause lasts, the next connection is refused with the API's own error.
func (c *Client) readFrames(ctx context.Context, board string, query Query, use func(frame []byte) error) error {
	socket, err := c.dial(ctx, board, query)
	if err != nil {
		return err
	}
	defer socket.CloseNow() //nolint:errcheck // nothing was written, so nothing can be lost
	socket.SetReadLimit(maxFrameBytes)
	for {
		reading, cancel := context.WithTimeout(ctx, silenceLimit)
		_, frame, err := socket.Read(reading)
		if cancel(); err != nil {
			return connectionError{err}
		}
		if err := use(frame); err != nil {
			return err
		}
	}
}

func (c *Client) dial(ctx context.Context, board string, query Query) (*websocket.Conn, error) {
	path, err := boardPath(board, "live")
	if err != nil {
		return nil, err
	}
	values := query.values()
	values.Set("heartbeat", "true")
	values.Del("delta")
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	options := &websocket.DialOptions{HTTPClient: c.config.HTTPClient, HTTPHeader: c.header()}
	socket, response, err := websocket.Dial(ctx, c.config.URL+path+"?"+values.Encode(), options) //nolint:bodyclose // the library closes it
	switch {
	case err == nil:
		return socket, nil
	case response != nil:
		return nil, errorOf(response)
	default:
		return nil, connectionError{err}
	}
}

// apply updates the view from a frame. It decodes into new values, because the caller may have kept the old ones.
func (v *View) apply(frame []byte) (changed bool, err error) {
	var header struct {
		Type string `json:"type"`
	}
	if err = json.Unmarshal(frame, &header); err != nil || header.Type == "heartbeat" {
		return false, err
	}
	switch v.Frame = frame; header.Type {
	case "snapshot":
		v.Page, v.Outage = Page{}, nil
		err = json.Unmarshal(frame, &v.Page)
	case "me":
		v.Me = Me{}
		err = json.Unmarshal(frame, &v.Me)
	}
	return err == nil, err
}
