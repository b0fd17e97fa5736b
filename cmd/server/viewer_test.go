package main_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"

	"github.com/rankcast/rankcast/web/webtest"
)

// A recordingViewer keeps the last page that it was sent.
type recordingViewer struct{ last atomic.Pointer[webtest.Frame] }

// watch reconnects only after close code 1013, which a node sends in an outage if it has no page that it may serve as stale.
func watch(t *testing.T, node server) *recordingViewer {
	t.Helper()
	const path = "game/live?limit=100"
	s, socket := &recordingViewer{}, node.admin.Watch(path)
	s.last.Store(&webtest.Frame{})
	var reader sync.WaitGroup
	t.Cleanup(reader.Wait)
	reader.Go(func() {
		for websocket.CloseStatus(s.record(t, socket)) == websocket.StatusTryAgainLater {
			var err error
			for socket, err = node.admin.Dial(path); err != nil; socket, err = node.admin.Dial(path) {
				if t.Context().Err() != nil {
					return
				}
				time.Sleep(100 * time.Millisecond)
			}
		}
	})
	return s
}

// record reads a socket until it closes, and returns why it did.
func (s *recordingViewer) record(t *testing.T, socket webtest.Socket) error {
	defer func() { _ = socket.CloseNow() }()
	for {
		_, text, err := socket.Read(t.Context())
		if err != nil {
			t.Log("a viewer's socket closed:", err)
			return err
		}
		var frame webtest.Frame
		if assert.NoError(t, json.Unmarshal(text, &frame)) && frame.Type == "snapshot" {
			s.last.Store(&frame)
		}
	}
}
