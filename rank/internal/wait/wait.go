// Package wait has the pause of every loop that must stop when it is told to.
package wait

import (
	"context"
	"time"
)

// For returns after a length of time, or once ctx ends. It reports whether it lasted.
func For(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// Pace returns a function to call after each piece of some work. It rests so
// many times as long as the piece took, which leaves that share of the time to others.
func Pace(ctx context.Context, times int) (rest func()) {
	began := time.Now()
	return func() {
		if times > 0 {
			For(ctx, time.Duration(times)*time.Since(began))
			began = time.Now()
		}
	}
}
