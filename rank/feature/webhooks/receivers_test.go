package webhooks_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/webhooks"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

const patience = 30 * time.Second

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// hang returns once the sender has gone.
func hang(request *http.Request) {
	_, _ = io.Copy(io.Discard, request.Body)
	<-request.Context().Done()
}

func TestANodeDoesNotConnectToLoopbackUnlessItIsAllowed(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	allowed := newNode(t, s, loopback)
	r := allowed.receive()

	n := newNode(t, s, webhooks.Options{})
	n.put("game", "by-name", webhooks.Spec{URL: strings.Replace(r.URL, "127.0.0.1", "localhost", 1)})
	for _, name := range []string{"hook", "by-name"} {
		outcome, err := n.hooks.Test(t.Context(), "game", name)
		require.NoError(t, err)
		assert.Contains(t, outcome.Error, "is not a public address")
	}
	n.append("game", feed.PeriodFinal, "ann")
	n.wait(0)
	assert.Contains(t, n.status().LastError.Message, "127.0.0.1 is not a public address")
	assert.Empty(t, r.take())
}

func TestAReplyIsBoundedInTimeAndSize(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		timeout time.Duration
		handler http.HandlerFunc
		fault   string
	}{
		"silent": {50 * time.Millisecond, func(_ http.ResponseWriter, r *http.Request) { hang(r) }, "did not answer within 50ms"},
		"long headers": {time.Hour, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Padding", strings.Repeat("x", 32<<10))
		}, "headers exceeded"},
		"endless body": {time.Hour, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusTeapot)
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 1024))
			}
		}, "answered 418"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNode(t, memstore.New(), webhooks.Options{Networks: loopback.Networks, Timeout: c.timeout})
			n.put("game", "hook", webhooks.Spec{URL: serve(t, c.handler)})
			outcome, err := n.hooks.Test(t.Context(), "game", "hook")
			require.NoError(t, err)
			assert.False(t, outcome.Delivered)
			assert.Contains(t, outcome.Error, c.fault)
		})
	}
}

func TestHundredsOfSilentReceiversHoldUpNothingElse(t *testing.T) {
	t.Parallel()
	const boards = 15
	var waiting, otherTasks atomic.Int64
	silent := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		waiting.Add(1)
		hang(r)
	})
	n := newNode(t, memstore.New(), webhooks.Options{Networks: loopback.Networks, Timeout: time.Hour})
	n.HandleTask("other", func(context.Context, rank.Task) (time.Time, error) {
		otherTasks.Add(1)
		return time.Time{}, nil
	})
	r := n.receive()
	n.put("game", "silent", webhooks.Spec{URL: silent})
	for i := range boards {
		board := n.NewBoard(t, fmt.Sprint("board", i), `{}`).Name
		for j := range webhooks.MaxPerBoard {
			n.put(board, fmt.Sprint("w", j), webhooks.Spec{URL: silent})
		}
		n.append(board, feed.PeriodFinal, "ann")
	}
	ranktest.Background(t, n.Run)
	require.Eventually(t, func() bool { return waiting.Load() == boards*webhooks.MaxPerBoard }, patience, 10*time.Millisecond)

	n.append("game", feed.PeriodFinal, "ann", "bo")
	require.NoError(t, n.Catalog().Update(t.Context(), func(tx *rank.Tx) error {
		tx.Schedule("other", "", n.Now())
		return nil
	}))
	require.Eventually(t, func() bool { return n.status().Backlog == 0 && otherTasks.Load() > 0 }, patience, 10*time.Millisecond)
	assert.Equal(t, []string{`"ann"`, `"bo"`}, r.players())
}

// published records each value that is put, and whether a subscriber to Redis would see it.
type published struct {
	store.Store
	values sync.Map
}

func (p *published) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	for _, change := range batch.Changes {
		for _, cell := range change.Put {
			p.values.Store(cell.Value, !batch.Private)
		}
	}
	return p.Store.Commit(ctx, shard, batch)
}

func TestASecretIsNeverPublishedInANotice(t *testing.T) {
	t.Parallel()
	s := &published{Store: memstore.New()}
	secret := newNode(t, s, loopback).put("game", "hook", webhooks.Spec{URL: serve(t, func(http.ResponseWriter, *http.Request) {})}).Secret
	require.NotEmpty(t, secret)

	var isPublished []any
	for value, public := range s.values.Range {
		if strings.Contains(value.(string), secret) {
			isPublished = append(isPublished, public)
		}
	}
	assert.Contains(t, isPublished, false)
	assert.NotContains(t, isPublished, true)
}
