package redisstore

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/redis/go-redis/v9"
)

// SetClientLogger sends the messages of go-redis to log at the debug level, in
// place of standard error. They only repeat errors that callers get anyway.
// go-redis has one logger for the whole process, so call this before any client starts.
func SetClientLogger(log *slog.Logger) { redis.SetLogger(clientLogger{log}) }

type clientLogger struct{ log *slog.Logger }

func (c clientLogger) Printf(ctx context.Context, format string, args ...any) {
	c.log.DebugContext(ctx, "Redis client", "detail", fmt.Sprintf(format, args...))
}
