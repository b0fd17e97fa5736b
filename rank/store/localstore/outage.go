package localstore

import (
	"context"
	"errors"
	"time"

	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// outageTimeout is how long a read waits for the remote store, if the shard's last read was answered as stale.
const outageTimeout = 200 * time.Millisecond

var errBehind = errors.New("other nodes are writing, and this node's copy of the shard is behind")

// A Journal is a Remote whose data can still be read, slowly, while its Read fails with [store.ErrAway].
type Journal interface {
	JournalHeads(ctx context.Context, shards []store.Shard) ([]store.Head, error)

	// DumpJournal is like DumpParts, but all the parts have one head.
	DumpJournal(ctx context.Context, shard store.Shard, visit func(store.Part) error) error
}

// readStale answers from a copy that has all that the journal had when it was called. It loads one if need be.
func (s *Store) readStale(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	var least store.Position
	for {
		heads, err := s.journal.JournalHeads(ctx, []store.Shard{shard})
		if err != nil {
			return nil, store.Head{}, err
		}
		if heads[0] == (store.Head{}) {
			return new(memstore.Tables).Answer(queries), store.Head{Stale: true}, nil
		}
		if least.Version == 0 {
			least = heads[0].Position
		}
		var reloadAt time.Time
		if c := s.copies.touch(shard); c != nil {
			var covers bool
			if covers, reloadAt = c.serveStale(heads[0], least); covers {
				answers, head := c.Read(queries)
				head.Stale = true
				return answers, head, nil
			}
		}
		if pause := time.Until(reloadAt); pause <= 0 {
			err = s.loadJournal(ctx, shard)
		} else if deadline, ok := ctx.Deadline(); ok && reloadAt.After(deadline) || !wait.For(ctx, pause) {
			err = errBehind
		}
		if err != nil && !errors.Is(err, errDropped) {
			return nil, store.Head{}, err
		}
	}
}

// serveStale reports whether the copy has reached the journal's head, or lies between
// that and an earlier one. If not, it returns the time from which the shard may be loaded again.
func (c *shardCopy) serveStale(journal store.Head, least store.Position) (covers bool, reloadAt time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.loaded || c.invalid || c.head.Rev != journal.Rev {
		return false, reloadAt
	}
	c.inOutage = true
	if version := c.head.Position.Version; version < journal.Position.Version {
		return c.fromJournal && version >= least.Version, c.reloadAt
	}
	return c.recent[journal.Position.Version%recentPositions] == journal.Position, c.reloadAt
}

// loadJournal loads a shard from the journal. Callers share the load, and it goes on when they stop waiting.
func (s *Store) loadJournal(ctx context.Context, shard store.Shard) error {
	loaded := s.journalLoads.DoChan(string(shard), func() (any, error) {
		s.closing.RLock()
		defer s.closing.RUnlock()
		if !s.copies.mayFit(shard) {
			return nil, errNoRoom
		}
		return nil, s.load(s.untilClose, s.copies.add(shard, true), s.journal.DumpJournal)
	})
	select {
	case result := <-loaded:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}
