package source_test

import (
	"context"
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/feature/queue"
	"github.com/rankcast/rankcast/rank/feature/queue/source"
)

const patience = time.Minute

// A reader reads a source, and keeps its cursors.
type reader struct {
	t       *testing.T
	source  queue.Source
	cursors queue.Cursors
}

func open(t *testing.T, url string) *reader {
	t.Helper()
	q, err := source.Open(url)
	require.NoError(t, err)
	t.Cleanup(q.Source.Close)
	return &reader{t, q.Source, queue.Cursors{}}
}

// A reading is what one Read delivered.
type reading struct {
	messages []queue.Message
	bodies   []string
	lost     int64
	largest  int // the most messages in one batch
}

// readUntil resumes from the cursors, and reads until done, which it calls after each delivery.
func (r *reader) readUntil(done func(reading) bool) (got reading, _ error) {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	errDone := errors.New("done")
	err := r.source.Read(ctx, maps.Clone(r.cursors), func(batches []queue.Batch) error {
		for _, b := range batches {
			r.cursors[b.Partition], got.lost = b.End, got.lost+b.Lost
			got.largest = max(got.largest, len(b.Messages))
			for _, m := range b.Messages {
				got.messages, got.bodies = append(got.messages, m), append(got.bodies, string(m.Body))
			}
		}
		if done(got) {
			return errDone
		}
		return nil
	})
	if errors.Is(err, errDone) {
		err = nil
	}
	return got, err
}

// readAll reads until there is no backlog.
func (r *reader) readAll() reading {
	r.t.Helper()
	got, err := r.readUntil(func(reading) bool { return r.backlog() == 0 })
	require.NoError(r.t, err)
	return got
}

func (r *reader) backlog() int {
	r.t.Helper()
	backlog, err := r.source.Backlog(r.t.Context(), r.cursors)
	require.NoError(r.t, err)
	return int(backlog)
}

func (r *reader) requireChanged(cause string) {
	r.t.Helper()
	_, backlogErr := r.source.Backlog(r.t.Context(), r.cursors)
	_, readErr := r.readUntil(func(reading) bool { return true })
	for _, err := range []error{backlogErr, readErr} {
		require.ErrorIs(r.t, err, queue.ErrChanged)
		require.ErrorContains(r.t, err, cause)
	}
}

func TestANameHasNoAddressOrPassword(t *testing.T) {
	t.Parallel()
	since := time.Date(2026, 3, 8, 9, 0, 0, 0, time.UTC)
	for url, want := range map[string]queue.Queue{
		"redis://ann:hunter2@127.0.0.1:1/2?stream=a%2Fb":                        {Name: "redis:a/b"},
		"kafka://ann:hunter2@127.0.0.1:1?topic=scores&sasl=plain&from=start":    {Name: "kafka:scores", Replay: true},
		"rediss://127.0.0.1:1?stream=s&name=eu&since=2026-03-08T10:00:00+01:00": {Name: "eu", Since: since},
	} {
		q, err := source.Open(url)
		require.NoError(t, err, url)
		q.Source.Close()
		q.Source, q.Since = nil, q.Since.UTC()
		assert.Equal(t, want, q)
	}
}

func TestABadURLIsExplainedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"amqp://ann:hunter2@127.0.0.1:1?stream=s":                        "must look like",
		"redis://ann:hunter2@127.0.0.1:1":                                "must look like",
		"redis://ann:hunter2@127.0.0.1:1?topic=s":                        "must look like",
		"redis://ann:hunter2@127.0.0.1:1?stream=a&stream=b":              "must look like",
		"redis://ann:hunter2/@127.0.0.1:1?stream=s":                      "percent-encoded",
		"redis://127.0.0.1:1/hunter2@127.0.0.1:1?stream=s":               "percent-encoded",
		"redis://127.0.0.1:1?hunter2@127.0.0.1:1&stream=s":               "percent-encoded",
		"redis://ann:hunter2@127.0.0.1:1?stream=s&group=g":               "group",
		"redis://ann:hunter2@127.0.0.1:1?stream=s&from=end":              "from can only be start",
		"redis://ann:hunter2@127.0.0.1:1?stream=s&since=today":           "since must be a time",
		"redis://ann:hunter2@127.0.0.1:1?stream=s&name=%00":              "name",
		"redis://127.0.0.1:1?stream=" + strings.Repeat("😀", 70):          "256 bytes",
		"kafka://ann:hunter2@127.0.0.1:1?topic=s":                        "sasl=",
		"kafka://127.0.0.1:1?topic=s&sasl=plain":                         "USER:PASSWORD",
		"kafka://127.0.0.1:1?topic=s&password=hunter2":                   "the parameters of a Kafka URL are",
		"kafka://127.0.0.1:1?topic=s&addr=ann:hunter2@127.0.0.1:1":       "must look like",
		"kafka://127.0.0.1:1?topic=s&tls_server_name=x":                  "kafka+tls",
		"kafka+ssl://ann:hunter2@127.0.0.1:1?topic=s&sasl=scram-sha-256": "must look like",
	} {
		_, err := source.Open(url)
		require.ErrorContains(t, err, want, url)
		assert.NotContains(t, err.Error(), "hunter2", url)
	}
}
