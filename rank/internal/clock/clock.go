// Package clock keeps a wrong clock from destroying data.
//
// A node whose clock is far from the store's does not write. That cannot help
// where both share a machine, so after a jump of the clock nothing expires for
// an hour, which leaves time to set it right. Deletions that were asked for never wait.
package clock

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

// MaxSkew is how far a node's clock may be from the store's, and the largest
// change of it that is not a jump.
const MaxSkew = time.Minute

// A Clock tells a node's time, and detects when it is wrong. It is safe for concurrent use.
type Clock struct {
	Now func() time.Time

	uptime func() time.Duration
	log    *slog.Logger

	shared    store.Clock // nil if the store is in this process
	measured  atomic.Pointer[measurement]
	measuring sync.Mutex

	reading atomic.Pointer[reading]
	syncing sync.Mutex
}

// New returns a clock that reads the time from now, and detects a jump by comparing that
// with uptime. If uptime is nil, the monotonic clock in now's results is used.
func New(s store.Store, now func() time.Time, uptime func() time.Duration, log *slog.Logger) *Clock {
	started := now()
	if uptime == nil {
		uptime = func() time.Duration { return now().Sub(started) }
	}
	c := &Clock{Now: now, uptime: uptime, log: log}
	c.shared, _ = s.(store.Clock)
	c.reading.Store(&reading{started: started.Round(0).Add(-uptime())})
	return c
}

// Run compares the clock with the store's every second, and keeps the heartbeat in the catalog, until ctx ends.
func (c *Clock) Run(ctx context.Context, catalog batch.Shard) {
	for skewed, synced := false, time.Now(); wait.For(ctx, time.Second); {
		if c.shared != nil {
			_ = c.measure() // while the store is unreachable, the last measurement is kept
		}
		err := c.Skewed()
		if err != nil && !skewed {
			c.log.Error("this node is not ready", "error", err)
		} else if err == nil && skewed {
			c.log.Info("this node's clock agrees with the store's again")
		}
		skewed = err != nil
		if (time.Since(synced) >= heartbeatEvery || !c.reading.Load().synced) && c.Sync(ctx, catalog) == nil {
			synced = time.Now()
		}
	}
}
