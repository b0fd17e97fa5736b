package redisstore

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/wait"
)

const (
	// While a slot moves, calls for it are tried every migrationPause, for at most migrationTimeout.
	migrationPause   = 20 * time.Millisecond
	migrationTimeout = 10 * time.Second
)

// masterOf returns the client for the one server that is thought to hold a key.
func (s *Store) masterOf(ctx context.Context, key string) (*redis.Client, error) {
	if s.cluster != nil {
		return s.cluster.MasterForKey(ctx, key)
	}
	return s.client.(*redis.Client), nil
}

// eachMaster visits all masters at once, and returns the first error.
func (s *Store) eachMaster(ctx context.Context, visit func(context.Context, *redis.Client) error) error {
	if s.cluster != nil {
		return s.cluster.ForEachMaster(ctx, visit)
	}
	return visit(ctx, s.client.(*redis.Client))
}

// retryDuringMigration repeats a call while its slot is between two nodes of a cluster.
// Neither runs a script then unless it has every key, even one that never
// existed, so this can last until the move is over.
func (s *Store) retryDuringMigration(ctx context.Context, call func() error) error {
	for began := time.Now(); ; {
		err := call()
		if err == nil || s.cluster == nil || errors.Is(err, redis.Nil) || hasPrefix(err, "STALE", "UNREADY", "CONFLICT", "OOM") {
			return err
		}
		s.reloadSlots(ctx)
		if !hasPrefix(err, "TRYAGAIN", "ASK", "MOVED") || time.Since(began) > migrationTimeout || !wait.For(ctx, migrationPause) {
			return err
		}
	}
}

// reloadSlots has a cluster's map fetched again, in the background.
func (s *Store) reloadSlots(ctx context.Context) {
	if s.cluster != nil {
		s.cluster.ReloadState(ctx)
	}
}

func hasPrefix(err error, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return redis.HasErrorPrefix(err, prefix) })
}
