// Package queue counts scores that come from a queue, such as a Redis stream or a Kafka topic. Package source connects to those.
//
// Each message counts once. Every shard of a board stores how far it has come in each partition, in the commit that counts the
// scores, and skips whatever is not past that position. The checkpoint in the catalog says where to resume, and
// which node is reading. It also covers a reset, which discards the board's positions while some messages may be read again.
package queue

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank"
)

// A Queue is a Source, and how to read it.
type Queue struct {
	Source Source

	// Name is what its positions are stored under. Under another name, every message would count again.
	Name string

	// Replay makes the node go back to the first message when it starts.
	Replay bool

	// Messages that the source dated before Since are ignored. The zero time ignores none.
	Since time.Time
}

// A Feature reads queues, and keeps the list of refused messages. Give it to every node, even one with no queue.
type Feature struct {
	host        *rank.Host
	consumers   []*consumer
	lastRejects atomic.Pointer[rejectCopy]
}

// New returns the feature. The caller closes the sources, once Run has returned.
func New(queues ...Queue) (*Feature, error) {
	f := &Feature{}
	for _, q := range queues {
		if slices.ContainsFunc(f.consumers, func(c *consumer) bool { return c.Name == q.Name }) {
			return nil, fmt.Errorf("two queues are called %q; if they are different queues, add name=… to the URL of the newer one", q.Name)
		}
		f.consumers = append(f.consumers, &consumer{Queue: q, feature: f, node: rand.Text(), pollEvery: pollEvery})
	}
	return f, nil
}

// Register implements rank.Feature.
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	h.OnBoardChange(discardBegun)
	f.registerPlayerData()
}

// Run reads the queues until ctx ends. It then finishes the messages in hand, and leaves each queue to the other nodes.
func (f *Feature) Run(ctx context.Context) {
	var group sync.WaitGroup
	for _, c := range f.consumers {
		group.Go(func() { c.run(ctx) })
	}
	group.Wait()
}

// A Status is what a node last saw of a queue.
type Status struct {
	Name string

	// Backlog is the number of messages past the checkpoint.
	Backlog int64

	// Err is why this node cannot read the queue, or nil.
	Err error
}

// Statuses returns the status of each queue. It calls neither the store nor a source.
func (f *Feature) Statuses() (statuses []Status) {
	for _, c := range f.consumers {
		statuses = append(statuses, c.status())
	}
	return statuses
}
