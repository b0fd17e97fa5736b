package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

// A receiver takes a board's webhooks on loopback, and counts them.
type receiver struct {
	*deployment
	deliveries atomic.Int64
}

const webhookPath = "/webhooks/bench"

func (r *runner) receiveWebhooks(ctx context.Context, s *deployment) (*receiver, error) {
	hook := &receiver{deployment: s}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		if _, err := io.Copy(io.Discard, request.Body); err == nil {
			hook.deliveries.Add(1)
		}
	}))
	r.onCleanUp(func() error { server.Close(); return nil })
	return hook, adminCall(ctx, s.node, http.MethodPut, s.board.path+webhookPath, fmt.Sprintf(`{"url":%q}`, server.URL), nil)
}

// backlog returns how many events are waiting. It fails if a delivery did.
func (hook *receiver) backlog(ctx context.Context) (int, error) {
	var status struct {
		Backlog   int `json:"backlog"`
		LastError any `json:"last_error"`
	}
	err := adminCall(ctx, hook.node, http.MethodGet, hook.board.path+webhookPath, "", &status)
	if err == nil && status.LastError != nil {
		err = fmt.Errorf("a webhook failed: %v", status.LastError)
	}
	return status.Backlog, err
}
