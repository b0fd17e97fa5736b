package cache

import (
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
)

const (
	// staleLife is how long a page is served, marked stale, while the store is away. It has an
	// end because a node with no journal cannot tell a store that is down from one that it is cut off from.
	staleLife = 5 * time.Minute

	// retryAfter is how often a view tries the store while no poll has reached it.
	retryAfter = 5 * time.Second
)

// goStale returns the last page, marked stale, in place of a refill that failed, if it may be served.
func (v *View) goStale(failure error) (*Reply, error) {
	old := v.state.Load()
	s := *old
	if s.failed = time.Now(); old.failed.IsZero() {
		page := *old.reply.Page
		page.Stale = true
		s.reply, s.proven = old.reply.with(&page), old.lastProven()
	}
	if !v.cache.advanceStale(&s) {
		return nil, failure
	}
	v.state.Store(&s)
	return s.reply, nil
}

// mayServeStale reports whether a state has gone stale, and may still be served.
func (v *View) mayServeStale(s *state) bool {
	if s.failed.IsZero() {
		return false
	}
	next := *s
	if !v.cache.advanceStale(&next) {
		return false
	}
	v.state.CompareAndSwap(s, &next) // a feed keeps only its recent notices
	return true
}

// advanceStale follows the notices since a stale state, which the caller has not yet shared. It reports
// whether the node was in step up to the outage: it has not been paused, and has the notice of
// each commit that it knows of. None of those may have changed the settings or withdrawn a row.
func (c *Cache) advanceStale(s *state) bool {
	if time.Since(s.proven) >= staleLife || c.wasPaused() {
		return false
	}
	s.shards = slices.Clone(s.shards)
	for i := range s.shards {
		shard := &s.shards[i]
		shard.era.use()
		if !shard.feed.follow(shard, s.reply.ReadSet, s.board.Rev, (*rank.ReadSet).StaysShowable) {
			return false
		}
	}
	return true
}

// isInReach reports whether every shard has answered since the refill failed.
func (s *state) isInReach() bool {
	reached := true
	for _, shard := range s.shards {
		reached = shard.feed.reachedSince(s.failed) && reached
	}
	return reached
}
