package redisstore

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/store"
)

// replicaTimeout is how long replicas have to confirm a write.
const replicaTimeout = time.Second

// scriptErrors has the error for each code with which a script refuses a write.
var scriptErrors = map[string]error{
	"STALE": store.ErrStale, "UNREADY": store.ErrUnready, "CONFLICT": store.ErrMoved, "JOURNALLED": errJournalled,
}

// write runs an idempotent script, and waits for the master's replicas. It passes the
// script one more argument, which says whether WAIT follows.
func (s *Store) write(ctx context.Context, script *redis.Script, keys []string, args ...any) (reply string, err error) {
	err = s.retryDuringMigration(ctx, func() error {
		master, err := s.masterOf(ctx, keys[0])
		if err != nil {
			return err
		}
		replicas, err := s.admitWrite(ctx, master)
		if err != nil {
			return err
		}
		if replicas == 0 {
			reply, err = script.Run(ctx, master, keys, append(args, false)...).Text()
		} else if reply, err = runAndWait(ctx, master, replicas, script, keys, append(args, true)); err != nil {
			s.safety.verdicts.Clear() // a replica may have gone
		}
		return err
	})
	if err == nil {
		return reply, nil
	}
	for code, meaning := range scriptErrors {
		if redis.HasErrorPrefix(err, code) {
			return "", meaning
		}
	}
	if redis.HasErrorPrefix(err, "OOM") {
		return "", fmt.Errorf("%w: Redis has reached its maxmemory: %w", store.ErrFull, err)
	}
	return "", fmt.Errorf("writing to Redis: %w", err)
}

// runAndWait sends the script and WAIT in one pipeline, because WAIT covers only the writes of its own connection.
func runAndWait(ctx context.Context, master *redis.Client, replicas int, script *redis.Script, keys []string, args []any) (string, error) {
	var reply, confirmed *redis.Cmd
	send := func(eval func(context.Context, redis.Scripter, []string, ...any) *redis.Cmd) error {
		pipe := master.Pipeline()
		reply = eval(ctx, pipe, keys, args...)
		confirmed = pipe.Do(ctx, "wait", replicas, replicaTimeout.Milliseconds())
		_, err := pipe.Exec(ctx)
		return err
	}
	err := send(script.EvalSha)
	if redis.HasErrorPrefix(err, "NOSCRIPT") {
		err = send(script.Eval)
	}
	if err != nil {
		return "", err
	}
	if n, _ := confirmed.Int(); n < replicas {
		return "", fmt.Errorf("only %d of %d replicas confirmed the write within %v", n, replicas, replicaTimeout)
	}
	return reply.Text()
}
