package cache

import (
	"errors"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
)

const (
	// maxStaleAge is how long a page is served, marked stale, while the store is unreachable. It is limited because a
	// node without a journal cannot tell whether the store is down or only this node is cut off from it.
	maxStaleAge = 5 * time.Minute

	// retryInterval is how often an item tries a refill while no poll has reached the store.
	retryInterval = 5 * time.Second
)

// ErrMissedNotices is joined to the error of an outage when the last page is withheld because the node missed a notice.
// That page may have a row that was since removed, so it must not go to anyone who does not already have it.
var ErrMissedNotices = errors.New("the node missed notices before the outage")

// AsStale returns a copy of the reply that is marked stale.
func (r *Reply) AsStale() *Reply {
	page := *r.Page
	page.Stale = true
	return r.withPage(&page)
}

// fallBackToStale handles a refill that failed. It returns the last page, marked stale, if that is safe to serve, and
// otherwise the failure.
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

// mayServeStale reports whether a page is stale and still safe to serve.
func (item *Item) mayServeStale(p *cachedPage) bool {
	if p.failedAt.IsZero() {
		return false
	}
	next := *p
	if ok, _ := item.cache.advanceStale(&next); !ok {
		return false
	}
	item.cached.CompareAndSwap(p, &next) // save the progress, because a log keeps only recent notices
	return true
}

// advanceStale advances the cursors of a stale page, which the caller must not have shared yet. The page is safe to
// serve if the node was up to date when the outage began: it was not paused, and it has the notice of every commit that
// it knows of. None of those commits may have changed the settings or removed a row. If the page is not safe, missed
// reports whether the cause is a missing notice.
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

// storeIsBack reports whether every shard has answered since the refill failed.
func (p *cachedPage) storeIsBack() bool {
	reached := true
	for _, shard := range p.shards {
		reached = shard.log.hadContactSince(p.failedAt) && reached
	}
	return reached
}
