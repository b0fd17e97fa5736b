package redisstore

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	// lossSample is how many shards, chosen at random, one check compares with Redis.
	lossSample = 128

	// A destroyed shard is remembered for this long, so that a slow read from before cannot make it look lost.
	destroyedRetention = time.Minute
)

// A lossDetector logs an error when a Redis with no journal has lost a shard or rolled it back. It remembers the
// last position of each shard that the node has read or had a notice of. It is safe for concurrent use.
type lossDetector struct {
	store *Store

	mu         sync.Mutex
	shards     map[store.Shard]observation
	subscribed bool
	gaps       int // how often the subscription has begun or ended
	losses     map[store.Shard]loss
}

// An observation is the last position that the node knows of a shard.
type observation struct {
	position  store.Position
	announced bool      // the position came in a notice, so the next notice must have a later one
	destroyed time.Time // zero while the shard exists
	gaps      int
	era       uint64
}

// A loss is a shard's version before and after. A shard that is missing has version 0.
type loss struct{ had, has uint64 }

func newLossDetector(s *Store) *lossDetector {
	return &lossDetector{store: s, shards: map[store.Shard]observation{}, losses: map[store.Shard]loss{}}
}

func (d *lossDetector) observation(position store.Position) observation {
	return observation{position: position, gaps: d.gaps, era: d.store.Era()}
}

// setSubscribed records that the subscription has begun or ended.
func (d *lossDetector) setSubscribed(subscribed bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.subscribed = subscribed
	d.gaps++
}

// observeRead starts to track a shard that was read.
func (d *lossDetector) observeRead(shard store.Shard, position store.Position) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, known := d.shards[shard]; !known {
		d.shards[shard] = d.observation(position)
	}
}

// observeNotice tracks a shard's notices. They reveal a rollback even if new writes hide it from the next check.
func (d *lossDetector) observeNotice(n store.Notice) {
	d.mu.Lock()
	defer d.mu.Unlock()
	last, next := d.shards[n.Shard], d.observation(n.Head.Position)
	next.announced = true
	switch {
	case n.Head.Rev == 0:
		next.destroyed = time.Now()
		delete(d.losses, n.Shard)
	case last.announced && n.Previous.Version < last.position.Version:
		d.losses[n.Shard] = loss{had: last.position.Version, has: n.Previous.Version}
	}
	d.shards[n.Shard] = next
}

// check logs the losses found since the last check, and looks for more. The
// delay gives the notice of a shard that was destroyed on purpose time to arrive.
func (d *lossDetector) check(ctx context.Context) {
	losses, sample := d.takeWork()
	if len(losses) > 0 {
		shard := slices.Min(slices.Collect(maps.Keys(losses)))
		d.store.log.ErrorContext(ctx, "Redis has gone back or lost a shard, and the scores in between are lost; restore a backup, and use --database to survive this",
			"shards", len(losses), "example", shard, "had_version", losses[shard].had, "has_version", losses[shard].has)
	}
	if len(sample) == 0 {
		return
	}
	states, _ := d.store.States(ctx, slices.Collect(maps.Keys(sample))) // unreachable shards are left out

	d.mu.Lock()
	defer d.mu.Unlock()
	for shard, state := range states {
		if d.shards[shard] == sample[shard] { // otherwise a notice has come meanwhile
			d.compare(shard, sample[shard], state.Head.Position)
		}
	}
}

func (d *lossDetector) takeWork() (losses map[store.Shard]loss, sample map[store.Shard]observation) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.subscribed {
		return nil, nil // the node would miss the notice of a destroyed shard
	}
	losses, d.losses, sample = d.losses, map[store.Shard]loss{}, map[store.Shard]observation{}
	for shard, last := range d.shards {
		if last.destroyed.IsZero() {
			sample[shard] = last
		} else if time.Since(last.destroyed) > destroyedRetention {
			delete(d.shards, shard)
		}
		if len(sample) == lossSample {
			break
		}
	}
	return losses, sample
}

func (d *lossDetector) compare(shard store.Shard, last observation, now store.Position) {
	next, missing := d.observation(now), now.Version == 0
	// If only the subscription broke, and no server restarted, the node missed the notice of a deletion.
	deleted := missing && next.gaps != last.gaps && next.era == last.era
	if now != last.position && now.Version <= last.position.Version && !deleted {
		d.losses[shard] = loss{had: last.position.Version, has: now.Version}
	}
	next.announced = last.announced && now == last.position
	if d.shards[shard] = next; missing {
		delete(d.shards, shard)
	}
}
