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
