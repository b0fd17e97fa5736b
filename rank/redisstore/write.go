package redisstore

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// replicaTimeout is how long replicas have to confirm a write.
	replicaTimeout = time.Second

	// recountAfter is how long a master's count of replicas is believed.
	recountAfter = time.Second
)

// write runs a script that is safe to repeat, and waits for the master's
// replicas. The script gets one more argument, which says whether WAIT follows.
func (s *Store) write(ctx context.Context, script *redis.Script, keys []string, args ...any) (reply string, err error) {
	err = s.outlastMove(ctx, func() error {
		master, err := s.masterOf(ctx, keys[0])
		if err != nil {
			return err
		}
		replicas := 0
		if !s.volatile && !s.journalled {
			if replicas, err = s.replicas.count(ctx, master); err != nil {
				return err
			}
		}
		if replicas == 0 {
			reply, err = script.Run(ctx, master, keys, append(args, false)...).Text()
		} else if reply, err = replicate(ctx, master, replicas, script, keys, append(args, true)); err != nil {
			s.replicas.forget()
		}
		return err
	})
	if redis.HasErrorPrefix(err, "JOURNALLED") {
		return "", errJournalled
	}
	return reply, err
}

// replicate sends the script and WAIT together: WAIT knows only of the writes on
// its own connection.
func replicate(ctx context.Context, master *redis.Client, replicas int, script *redis.Script, keys []string, args []any) (string, error) {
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

// replicaCounts remembers for a moment how many replicas each master has, so
// that a write to one with none costs nothing more.
type replicaCounts struct {
	counts sync.Map // *redis.Client to replicaCount
}

type replicaCount struct {
	online int
	at     time.Time
}

func (c *replicaCounts) count(ctx context.Context, master *redis.Client) (int, error) {
	if known, ok := c.counts.Load(master); ok && time.Since(known.(replicaCount).at) < recountAfter {
		return known.(replicaCount).online, nil
	}
	info, err := master.Info(ctx, "replication").Result()
	if err != nil {
		return 0, err
	}
	online := strings.Count(info, ",state=online") // one that is still loading cannot confirm, or be promoted
	c.counts.Store(master, replicaCount{online: online, at: time.Now()})
	return online, nil
}

func (c *replicaCounts) forget() { c.counts.Clear() }
