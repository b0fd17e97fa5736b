package clock

import (
	"context"
	"errors"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

// remeasureEvery is how often a node whose clock seems wrong asks for the store's again.
const remeasureEvery = 100 * time.Millisecond

// A measurement is the store's time, and the node's uptime just after it was read.
type measurement struct {
	store  time.Time
	uptime time.Duration
}

// Check returns an error while the node's clock is more than MaxSkew from the store's.
// While they agree it makes no call, yet notices a jump of the node's clock at once.
func (c *Clock) Check() error {
	c.read() // so that no write is dated by a jump that goes unnoticed
	if c.shared == nil || c.compare(c.measured.Load()) == nil {
		return nil
	}
	c.measuring.Lock()
	defer c.measuring.Unlock()
	if last := c.measured.Load(); last == nil || c.uptime()-last.uptime >= remeasureEvery {
		if err := c.measure(); err != nil {
			return err
		}
	}
	return c.compare(c.measured.Load())
}

// Skewed is like Check, but uses the last measurement and never calls the store.
func (c *Clock) Skewed() error {
	if last := c.measured.Load(); last != nil {
		return c.compare(last)
	}
	return nil
}

var errUnmeasured = errors.New("the store's clock has not been read")

func (c *Clock) compare(m *measurement) error {
	if m == nil {
		return errUnmeasured
	}
	ahead, direction := c.Now().Sub(m.store.Add(c.uptime()-m.uptime)), "ahead of"
	if ahead < 0 {
		direction = "behind"
	}
	if ahead.Abs() <= MaxSkew {
		return nil
	}
	return fault.Unavailable.New("this node's clock is %s %s the store's, so it takes no writes; set both right", ahead.Abs().Round(time.Second), direction)
}

func (c *Clock) measure() error {
	return batch.Call(func(ctx context.Context) error {
		now, err := c.shared.Time(ctx)
		if err == nil {
			c.measured.Store(&measurement{now.Round(0), c.uptime()})
		}
		return err
	})
}
