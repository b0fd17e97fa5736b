package cache

import (
	"errors"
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

// ErrMissedNotices comes with the error of an outage, if the last page is withheld because the node missed a
// notice. The page may show a row that was since withdrawn, so it is for nobody who does not have it already.
var ErrMissedNotices = errors.New("the node missed notices before the outage")

// AsStale returns a copy of the reply that is marked stale.
func (r *Reply) AsStale() *Reply {
	page := *r.Page
	page.Stale = true
	return r.with(&page)
}

// goStale returns the last page, marked stale, in place of a refill that failed, if it may be served.
func (v *View) goStale(failure error) (*Reply, error) {
	old := v.state.Load()
	s := *old
	if s.failed = time.Now(); old.failed.IsZero() {
		s.reply, s.proven = old.reply.AsStale(), old.lastProven()
	}
	if ok, missed := v.cache.advanceStale(&s); missed {
		return nil, errors.Join(failure, ErrMissedNotices)
	} else if !ok {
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
	if ok, _ := v.cache.advanceStale(&next); !ok {
		return false
	}
	v.state.CompareAndSwap(s, &next) // a feed keeps only its recent notices
	return true
}

// advanceStale follows the notices since a stale state, which the caller has not yet shared. It reports
// whether the node was in step up to the outage: it has not been paused, and has the notice of
// each commit that it knows of. None of those may have changed the settings or withdrawn a row.
// If not, missed reports whether the cause is a missing notice.
func (c *Cache) advanceStale(s *state) (ok, missed bool) {
	if time.Since(s.proven) >= staleLife || c.wasPaused() {
		return false, false
	}
	s.shards = slices.Clone(s.shards)
	for i := range s.shards {
		shard := &s.shards[i]
		shard.era.use()
		if !shard.feed.follow(shard, s.reply.ReadSet, s.board.Rev, (*rank.ReadSet).StaysShowable) {
			return false, shard.feed.lacksNext(shard)
		}
	}
	return true, false
}

// isInReach reports whether every shard has answered since the refill failed.
func (s *state) isInReach() bool {
	reached := true
	for _, shard := range s.shards {
		reached = shard.feed.reachedSince(s.failed) && reached
	}
	return reached
}
