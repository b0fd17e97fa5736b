package rank

import (
	"context"

	"github.com/rankcast/rankcast/rank/internal/batch"
)

// WithoutStaleReads returns a context under which a call fails while the store is out of reach, and is never answered from a copy.
func WithoutStaleReads(ctx context.Context) context.Context { return batch.WithoutStaleReads(ctx) }
