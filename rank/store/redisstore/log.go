package redisstore

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// go-redis has one logger for the process, which is not safe to replace once a
// client runs. So the bridge is set at the start, and leads to the newest store.
var bridge logBridge

func init() { redis.SetLogger(&bridge) }

type logBridge struct{ to atomic.Pointer[slog.Logger] }

// Printf logs at the debug level: go-redis writes a line for each failed dial,
// and whatever matters also reaches a caller as an error.
func (b *logBridge) Printf(ctx context.Context, format string, args ...any) {
	if log := b.to.Load(); log != nil {
		log.DebugContext(ctx, "Redis client", "detail", fmt.Sprintf(format, args...))
	}
}
