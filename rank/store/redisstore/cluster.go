package redisstore

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/internal/wait"
)

const (
	// While a slot migrates, calls for it are retried every migrationPause, for at most migrationTimeout.
	migrationPause   = 20 * time.Millisecond
	migrationTimeout = 10 * time.Second
)

// masterOf returns the client for the master that has a key, according to the cached slot map.
func (s *Store) masterOf(ctx context.Context, key string) (*redis.Client, error) {
	if s.cluster != nil {
		return s.cluster.MasterForKey(ctx, key)
	}
	return s.client.(*redis.Client), nil
}

// eachMaster visits all masters concurrently, and returns the first error.
func (s *Store) eachMaster(ctx context.Context, visit func(context.Context, *redis.Client) error) error {
	if s.cluster != nil {
		return s.cluster.ForEachMaster(ctx, visit)
	}
	return visit(ctx, s.client.(*redis.Client))
}

// retryDuringMigration repeats a call while its slot migrates between two nodes of a
// cluster. During a migration a node runs a script only if all its keys exist there. Some
// keys never exist, so the retries can last until the migration ends.
func (s *Store) retryDuringMigration(ctx context.Context, call func() error) error {
	for began := time.Now(); ; {
		err := call()
		if err == nil || s.cluster == nil || errors.Is(err, redis.Nil) || hasPrefix(err, "STALE", "UNREADY", "CONFLICT", "OOM") {
			return err
		}
		s.cluster.ReloadState(ctx) // refreshes the slot map in the background
		if !hasPrefix(err, "TRYAGAIN", "ASK", "MOVED") || time.Since(began) > migrationTimeout || !wait.For(ctx, migrationPause) {
			return err
		}
	}
}

func hasPrefix(err error, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return redis.HasErrorPrefix(err, prefix) })
}
