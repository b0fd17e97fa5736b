package localstore

import (
	"context"

	"github.com/rankcast/rankcast/rank/store"
)

// confirmAfter is the age from which a copy that is used is confirmed again in the background.
// If it expired instead, all its readers would go to the remote store at once.
const confirmAfter = store.MaxCopyAge * 2 / 3

// confirmSoon queues a copy for confirmDue, unless it is queued already or the queue is full.
func (s *Store) confirmSoon(c *shardCopy) {
	if c.confirming.Swap(true) {
		return
	}
	select {
	case s.due <- c:
	default:
		c.confirming.Store(false)
	}
}

// confirmDue reads the positions of the queued copies until ctx ends.
func (s *Store) confirmDue(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case c := <-s.due:
			limited, cancel := context.WithTimeout(ctx, store.MaxCopyAge)
			_, _, _ = s.readRemote(limited, s.begin(c.shard), nil) // if it fails, the copy expires and its readers try
			cancel()
		}
	}
}
