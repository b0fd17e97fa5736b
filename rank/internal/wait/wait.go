// Package wait has pauses that end early when their context does.
package wait

import (
	"context"
	"time"
)

// For sleeps for a length of time. It returns false if ctx ends first.
func For(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// Pace returns a function to call after each piece of some work. That function sleeps for
// the given multiple of the time that the piece took, so that the work does not crowd out requests.
func Pace(ctx context.Context, times int) (rest func()) {
	began := time.Now()
	return func() {
		if times > 0 {
			For(ctx, time.Duration(times)*time.Since(began))
			began = time.Now()
		}
	}
}
