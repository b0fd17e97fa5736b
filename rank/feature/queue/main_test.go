package queue_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/queue"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const patience, tick = time.Minute, 2 * time.Millisecond

// A memoryQueue is a Source in memory. The position of a partition's nth message is n.
type memoryQueue struct {
	batchSize int
	delivered atomic.Int64

	mu         sync.Mutex
	partitions map[int32][]queue.Message
}

func newMemoryQueue() *memoryQueue {
	return &memoryQueue{batchSize: queue.MaxMessages, partitions: map[int32][]queue.Message{}}
}

func (q *memoryQueue) send(bodies ...string) { q.sendTo(0, time.Time{}, bodies...) }

// sendTo returns the label of the last message.
func (q *memoryQueue) sendTo(partition int32, at time.Time, bodies ...string) (label string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, body := range bodies {
		n := len(q.partitions[partition]) + 1
		label = strconv.Itoa(n)
		q.partitions[partition] = append(q.partitions[partition], queue.Message{
			Position: queue.Position{Major: uint64(n)}, Label: label, Time: at, Body: []byte(body),
		})
	}
	return label
}

func (q *memoryQueue) empty() {
	q.mu.Lock()
	defer q.mu.Unlock()
	clear(q.partitions)
}

func (q *memoryQueue) unread(after queue.Cursors) (map[int32][]queue.Message, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	unread := maps.Clone(q.partitions)
	for partition, cursor := range after {
		if int(cursor.Position.Major) > len(unread[partition]) {
			return nil, fmt.Errorf("%w: it ends too early", queue.ErrChanged)
		}
		unread[partition] = unread[partition][cursor.Position.Major:]
	}
	return unread, nil
}

func (q *memoryQueue) Backlog(_ context.Context, after queue.Cursors) (backlog int64, _ error) {
	unread, err := q.unread(after)
	for _, messages := range unread {
		backlog += int64(len(messages))
	}
	return backlog, err
}

func (q *memoryQueue) Read(ctx context.Context, after queue.Cursors, deliver func([]queue.Batch) error) error {
	for after = maps.Clone(after); ctx.Err() == nil; time.Sleep(time.Millisecond) {
		unread, err := q.unread(after)
		var batches []queue.Batch
		for partition, messages := range unread {
			if messages = slices.Clone(messages[:min(len(messages), q.batchSize)]); len(messages) > 0 {
				after[partition] = queue.Cursor{Position: messages[len(messages)-1].Position}
				batches = append(batches, queue.Batch{Partition: partition, Messages: messages, End: after[partition]})
				q.delivered.Add(int64(len(messages)))
			}
		}
		if len(batches) > 0 {
			err = deliver(batches)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (*memoryQueue) Close() {}

// A fate is what becomes of a commit.
type fate int

const (
	succeeds fate = iota
	isLost
	losesReply
	isRefused // unlike a lost commit, it does not fail those that are queued behind it
)

var errCut = errors.New("the connection was cut")

// A faultyStore is one node's way to a store.
type faultyStore struct {
	store.Store
	down    atomic.Bool
	commits atomic.Int64
	fateOf  func(store.Shard) fate // may be nil
}

func (s *faultyStore) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	if s.down.Load() {
		return nil, store.Head{}, errCut
	}
	return s.Store.Read(ctx, shard, queries)
}

func (s *faultyStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	s.commits.Add(1)
	fate := succeeds
	if s.down.Load() {
		fate = isLost
	} else if s.fateOf != nil {
		fate = s.fateOf(shard)
	}
	if fate == isLost {
		return store.Receipt{}, errCut
	}
	if fate == isRefused {
		return store.Receipt{}, store.ErrFull
	}
	receipt, err := s.Store.Commit(ctx, shard, batch)
	if fate == losesReply {
		return store.Receipt{}, errCut
	}
	return receipt, err
}

// A site is a store and a queue, with a node that reads no queue and never fails.
type site struct {
	ranktest.Node
	t       *testing.T
	data    ranktest.Site
	clock   *ranktest.Clock
	queue   *memoryQueue
	feature *queue.Feature
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	data := memstore.New()
	return newSiteOn(t, func() store.Store { return data })
}

func newSiteOn(t *testing.T, data ranktest.Site) *site {
	t.Helper()
	feature, err := queue.New()
	require.NoError(t, err)
	s := &site{t: t, data: data, clock: ranktest.NewClock(t, "2026-03-10T12:00:00Z"), queue: newMemoryQueue(), feature: feature}
	s.Node = ranktest.NewNode(data(), rank.Options{Now: s.clock.Now, Log: ranktest.Quiet}, feature)
	return s
}

// A node reads a site's queue.
type node struct {
	t       *testing.T
	store   *faultyStore
	feature *queue.Feature
	stop    func()
}

func (s *site) start(q queue.Queue) *node { return s.startWith(q, &faultyStore{}) }

func (s *site) startWith(q queue.Queue, faulty *faultyStore) *node {
	if faulty.Store, q.Source = s.data(), s.queue; q.Name == "" {
		q.Name = "scores"
	}
	feature, err := queue.New(q)
	require.NoError(s.t, err)
	feature.PollQuickly()
	ranktest.NewNode(faulty, rank.Options{Now: s.clock.Now, Log: ranktest.Quiet}, feature)
	return &node{s.t, faulty, feature, ranktest.Background(s.t, feature.Run)}
}

// crash stops a node without letting it write anything more.
func (n *node) crash() {
	n.store.down.Store(true)
	n.stop()
}

func (n *node) status() queue.Status { return n.feature.Statuses()[0] }

func (n *node) awaitStatus(wanted func(queue.Status) bool) {
	n.t.Helper()
	require.Eventually(n.t, func() bool { return wanted(n.status()) }, patience, tick)
}

// scores returns a board's rows.
func (s *site) scores(board string, view rank.View) (map[string]string, error) {
	view.Limit = 100
	page, err := s.Page(s.t.Context(), board, view)
	if err != nil {
		return nil, err
	}
	scores := map[string]string{}
	for _, entry := range page.Entries {
		scores[entry.Player] = string(entry.Score)
	}
	return scores, nil
}

func (s *site) awaitScores(board string, want map[string]string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		scores, err := s.scores(board, rank.View{})
		require.NoError(t, err)
		assert.Equal(t, want, scores)
	}, patience, tick)
}

// awaitRejects waits until there are at least so many, and returns them, oldest first.
func (s *site) awaitRejects(count int) (rejects []queue.Reject) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		list, err := s.feature.Rejects(s.t.Context(), "", queue.MaxRejects)
		require.NoError(t, err)
		rejects = list.Rejects
		assert.GreaterOrEqual(t, len(rejects), count)
	}, patience, tick)
	slices.Reverse(rejects)
	return rejects
}

func message(board, player string, score int, more ...string) string {
	fields := append([]string{fmt.Sprintf(`"board":%q,"player":%q,"score":%d`, board, player, score)}, more...)
	return "{" + strings.Join(fields, ",") + "}"
}
