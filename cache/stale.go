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
	maxStaleAge = 5 * time.Minute

	// retryAfter is how often a view tries the store while no poll has reached it.
	retryInterval = 5 * time.Second
)

// ErrMissedNotices comes with the error of an outage, if the last page is withheld because the node missed a
// notice. The page may show a row that was since withdrawn, so it is for nobody who does not have it already.
var ErrMissedNotices = errors.New("the node missed notices before the outage")

// AsStale returns a copy of the reply that is marked stale.
func (r *Reply) AsStale() *Reply {
	page := *r.Page
	page.Stale = true
	return r.withPage(&page)
}

// goStale returns the last page, marked stale, in place of a refill that failed, if it may be served.
func (item *Item) fallBackToStale(failure error) (*Reply, error) {
	old := item.cached.Load()
	p := *old
	if p.failedAt = time.Now(); old.failedAt.IsZero() {
		p.reply, p.confirmedAt = old.reply.AsStale(), old.lastConfirmed()
	}
	if ok, missed := item.cache.advanceStale(&p); missed {
		return nil, errors.Join(failure, ErrMissedNotices)
	} else if !ok {
		return nil, failure
	}
	item.cached.Store(&p)
	return p.reply, nil
}

// mayServeStale reports whether a state has gone stale, and may still be served.
func (item *Item) mayServeStale(p *cachedPage) bool {
	if p.failedAt.IsZero() {
		return false
	}
	next := *p
	if ok, _ := item.cache.advanceStale(&next); !ok {
		return false
	}
	item.cached.CompareAndSwap(p, &next) // a feed keeps only its recent notices
	return true
}

// advanceStale follows the notices since a stale state, which the caller has not yet shared. It reports
// whether the node was in step up to the outage: it has not been paused, and has the notice of
// each commit that it knows of. None of those may have changed the settings or withdrawn a row.
// If not, missed reports whether the cause is a missing notice.
func (c *Cache) advanceStale(p *cachedPage) (ok, missed bool) {
	if time.Since(p.confirmedAt) >= maxStaleAge || c.wasPaused() {
		return false, false
	}
	p.shards = slices.Clone(p.shards)
	for i := range p.shards {
		shard := &p.shards[i]
		shard.epoch.markUsed()
		if !shard.log.replay(shard, p.reply.ReadSet, p.board.Rev, (*rank.ReadSet).StaysShowable) {
			return false, shard.log.lacksNext(shard)
		}
	}
	return true, false
}

// isInReach reports whether every shard has answered since the refill failed.
func (p *cachedPage) storeIsBack() bool {
	reached := true
	for _, shard := range p.shards {
		reached = shard.log.hadContactSince(p.failedAt) && reached
	}
	return reached
}
