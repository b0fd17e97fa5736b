package openapi_test

import (
	"context"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/feature/queue"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// badMessages is a queue that has lost a message, and has two that are refused.
type badMessages struct{}

func (badMessages) Backlog(context.Context, queue.Cursors) (int64, error) { return 0, nil }
func (badMessages) Close()                                                {}

func (badMessages) Read(ctx context.Context, _ queue.Cursors, deliver func([]queue.Batch) error) error {
	messages := []queue.Message{
		{Position: queue.Position{Major: 2}, Label: "2", Body: []byte(strings.Repeat("?", 2000))},
		{Position: queue.Position{Major: 3}, Label: "3", Body: []byte(`{"board":"gone","player":"ann","score":1}`)},
	}
	err := deliver([]queue.Batch{{Messages: messages, End: queue.Cursor{Position: messages[1].Position}, Lost: 1}})
	<-ctx.Done()
	return err
}

// tourRejects lists each kind of reject, on a node of its own.
func (t *tour) tourRejects() {
	defer func(own webtest.Client) { t.client = own }(t.client)
	t.client = webtest.Start(t.T, memstore.New(), func(o *webtest.Options) { o.Queues = []queue.Queue{{Name: "scores", Source: badMessages{}}} }).Client
	require.Eventually(t, func() bool {
		return strings.Contains(t.client.Call("GET", "/v1/rejects", nil).Body, "messages_lost")
	}, webtest.Patience, 10*time.Millisecond)
	t.get("listRejects", "listRejects?limit=1&after=3")
	t.call(400, "listRejects?after=x", "")
}
