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

	// maxGap is the longest time without a heartbeat that a starting node takes on trust.
	maxGap = 5 * heartbeatEvery
)

var heartbeats = store.Table{Name: "clock"}

const heartbeatID = "heartbeat"

// A heartbeat tells a node that starts what time it last was, and about any hold.
type heartbeat struct {
	Seen time.Time `json:"seen"`
	Hold hold      `json:"hold,omitzero"`
}

// A hold stops expiry at the last time that was trusted. The zero value stops nothing.
type hold struct {
	At    time.Time `json:"at"`
	Until time.Time `json:"until"`

	// Jumped is set if a node saw its clock jump. Otherwise a node found a gap
	// when it started, which is usually just time during which none ran.
	Jumped bool `json:"jumped"`
}

func (h hold) limit(now time.Time) time.Time {
	if now.Before(h.Until) && h.At.Before(now) {
		return h.At
	}
	return now
}

// A reading is the node's clock, set against its uptime.
type reading struct {
	started time.Time // the clock less the uptime, which changes only if the clock is set
	trusted time.Time // what that was before the hold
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
			next.hold = hold{} // a fast clock has been set right; what a slow one dated still needs the hold
		}
		if c.reading.CompareAndSwap(last, next) && next.hold.Jumped {
			c.log.Warn("the clock jumped, so nothing expires for an hour", "by", jump.Round(time.Second))
		}
	}
}

// Expiry is the time by which to free what readers can no longer see, such as
// old periods and retry ids. It is 1970 until Sync has succeeded.
func (c *Clock) Expiry() time.Time {
	now, r := c.read()
	if !r.synced {
		return time.Unix(0, 0)
	}
	return r.hold.limit(now)
}

// SlidingExpiry is the time by which scores leave sliding windows. Readers
// would notice a delay, so it waits only after a jump that a node saw.
func (c *Clock) SlidingExpiry(now time.Time) time.Time {
	_, r := c.read()
	if !r.hold.Jumped {
		return now
	}
	return r.hold.limit(now)
}

// AfterHold returns when to look again at something that expires at a time, and has been found not to have expired.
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
	record, _ := json.Marshal(heartbeat{now.UTC(), own}) // holds only times that the clock gave

	// A store that is full takes no heartbeat, and needs expiry all the more.
	_ = catalog.Update(ctx, func(tx *batch.Tx) error {
		if tx.Get(heartbeats, heartbeatID) == answers[0].Value {
			tx.Put(heartbeats, heartbeatID, string(record))
		}
		return nil
	})
	return nil
}

// adopt returns the hold that this node keeps to, now that it has seen the heartbeat.
func (c *Clock) adopt(stored heartbeat) (time.Time, hold) {
	for {
		now, last := c.read()
		next := &reading{last.started, last.trusted, last.hold, true}
		switch {
		case now.Before(last.hold.Until):
		case now.Before(stored.Hold.Until) && stored.Hold.Until.Sub(now) <= Hold+MaxSkew: // a later one is from a clock that was fast
			next.hold = stored.Hold
		case !last.synced && !stored.Seen.IsZero() && now.Sub(stored.Seen) > maxGap:
			next.hold = hold{At: stored.Seen, Until: now.Add(Hold)}
		}
		if c.reading.CompareAndSwap(last, next) {
			return now, next.hold
		}
	}
}
