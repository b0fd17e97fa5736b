package clock

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// Hold is how long expiry waits after a jump of the clock.
	Hold = time.Hour

	// heartbeatEvery is how often some node records the time in the store.
	heartbeatEvery = time.Minute

	// maxGap is the longest time without a heartbeat after which a starting node still trusts its clock.
	maxGap = 5 * heartbeatEvery

	// longGap is the gap that a starting node treats as a jump. It is longer than that of a server which runs once a week.
	longGap = 8 * 24 * time.Hour
)

var heartbeats = store.Table{Name: "clock"}

const heartbeatID = "heartbeat"

// A heartbeat tells a node that starts what time it last was, and about any hold.
type heartbeat struct {
	Seen time.Time `json:"seen"`
	Hold hold      `json:"hold,omitzero"`
}

// A hold pauses expiry: up to Until, things expire as if the time were At, the last time
// that was trusted. The zero value pauses nothing.
type hold struct {
	At    time.Time `json:"at"`
	Until time.Time `json:"until"`

	// Jumped is set if a node saw its clock jump, or started after a longGap. Otherwise a node
	// found a shorter gap when it started, which is usually just time during which none ran.
	Jumped bool `json:"jumped"`
}

func (h hold) limit(now time.Time) time.Time {
	if now.Before(h.Until) && h.At.Before(now) {
		return h.At
	}
	return now
}

// A reading is how the node's clock last compared with its uptime.
type reading struct {
	started time.Time // the clock minus the uptime, which changes only if the clock is set
	trusted time.Time // the value of started before the hold
	hold    hold
	synced  bool // the heartbeat has been read
}

// read returns the time, after starting a hold if the clock has jumped.
func (c *Clock) read() (time.Time, *reading) {
	for {
		last, now := c.reading.Load(), c.Now().Round(0)
		jump := now.Add(-c.uptime()).Sub(last.started)
		if jump.Abs() <= MaxSkew {
			return now, last
		}
		before := now.Add(-jump)
		next := &reading{last.started.Add(jump), last.trusted, hold{last.hold.limit(before), now.Add(Hold), true}, last.synced}
		if !before.Before(last.hold.Until) {
			next.trusted = last.started
		} else if jump < 0 && next.started.Sub(last.trusted).Abs() <= MaxSkew {
			next.hold = hold{} // a fast clock was corrected; after a slow one, what it dated would expire early, so the hold stays
		}
		if c.reading.CompareAndSwap(last, next) && next.hold.Jumped {
			c.log.Warn("the clock jumped, so nothing expires for an hour", "by", jump.Round(time.Second))
		}
	}
}

// Expiry is the time by which to free what readers can no longer see, such as
// old periods and idempotency keys. It is 1970 until Sync has succeeded.
func (c *Clock) Expiry() time.Time {
	now, r := c.read()
	if !r.synced {
		return time.Unix(0, 0)
	}
	return r.hold.limit(now)
}

// SlidingExpiry is the time by which scores leave sliding windows. Readers
// would notice a delay, so it waits only after a jump.
func (c *Clock) SlidingExpiry(now time.Time) time.Time {
	_, r := c.read()
	if !r.hold.Jumped {
		return now
	}
	return r.hold.limit(now)
}

// AfterHold returns when a task should next check something that has not been expired yet:
// at its expiry or, if a hold is delaying that, in a minute.
func (c *Clock) AfterHold(expiry time.Time) time.Time {
	if now, _ := c.read(); !expiry.IsZero() && !expiry.After(now) && expiry.After(c.Expiry()) {
		return now.Add(time.Minute) // the hold may be lifted before its end
	}
	return expiry
}

// Sync reads the heartbeat if this node has not yet, and renews it if that is due.
func (c *Clock) Sync(ctx context.Context, catalog batch.Shard) error {
	c.syncing.Lock()
	defer c.syncing.Unlock()
	if err := c.Check(); err != nil {
		return err
	}
	answers, err := catalog.Read(ctx, store.Query{Op: store.Get, Table: heartbeats, ID: heartbeatID})
	if err != nil {
		return err
	}
	var stored heartbeat
	if answers[0].Value != "" {
		if err = json.Unmarshal([]byte(answers[0].Value), &stored); err != nil {
			return err
		}
	}
	now, own := c.adopt(stored)
	if now.Sub(stored.Seen).Abs() < heartbeatEvery && !own.Until.After(stored.Hold.Until) {
		return nil
	}
	record, _ := json.Marshal(heartbeat{now.UTC(), own}) // cannot fail for times from the clock

	// The error is ignored because a full store refuses the heartbeat, and expiry must still free space there.
	_ = catalog.Update(ctx, func(tx *batch.Tx) error {
		if tx.Get(heartbeats, heartbeatID) == answers[0].Value {
			tx.Put(heartbeats, heartbeatID, string(record))
		}
		return nil
	})
	return nil
}

// adopt updates this node's hold from the stored heartbeat, and returns the time and the hold.
func (c *Clock) adopt(stored heartbeat) (time.Time, hold) {
	for {
		now, last := c.read()
		next := &reading{last.started, last.trusted, last.hold, true}
		switch {
		case now.Before(last.hold.Until):
		case now.Before(stored.Hold.Until) && stored.Hold.Until.Sub(now) <= Hold+MaxSkew: // a later one is from a clock that was fast
			next.hold = stored.Hold
		case !last.synced && !stored.Seen.IsZero() && now.Sub(stored.Seen) > maxGap:
			next.hold = hold{At: stored.Seen, Until: now.Add(Hold), Jumped: now.Sub(stored.Seen) > longGap}
		}
		if c.reading.CompareAndSwap(last, next) {
			return now, next.hold
		}
	}
}
