package redisstore

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/wait"
)

const (
	// While a slot moves, calls for it are tried every movePause, for at most moveTimeout.
	movePause   = 20 * time.Millisecond
	moveTimeout = 10 * time.Second

	// With fewer masters, those that outlive one are no majority, and promote nobody.
	mastersForFailover = 3
)

// masterOf returns the client for the one server that is thought to hold a key.
func (s *Store) masterOf(ctx context.Context, key string) (*redis.Client, error) {
	if s.cluster != nil {
		return s.cluster.MasterForKey(ctx, key)
	}
	return s.client.(*redis.Client), nil
}

// outlastMove repeats a call while its slot is between two nodes of a cluster.
// Neither runs a script then unless it has every key, even one that never
// existed, so this can last until the move is over.
func (s *Store) outlastMove(ctx context.Context, call func() error) error {
	for began := time.Now(); ; {
		err := call()
		if err == nil || s.cluster == nil || errors.Is(err, redis.Nil) || hasPrefix(err, "STALE", "UNREADY", "ELSEWHERE", "OOM") {
			return err
		}
		s.relocate(ctx)
		if !hasPrefix(err, "TRYAGAIN", "ASK", "MOVED") || time.Since(began) > moveTimeout || !wait.For(ctx, movePause) {
			return err
		}
	}
}

// relocate has a cluster's map fetched again, in the background.
func (s *Store) relocate(ctx context.Context) {
	if s.cluster != nil {
		s.cluster.ReloadState(ctx)
	}
}

// clusterRoster reads a master's own replicas from its CLUSTER NODES. The flag
// "fail" takes a majority of masters. "fail?" excuses nobody: it is what a
// master sees when it is itself cut off.
func clusterRoster(nodes string) roster {
	const id, address, flags, master, slots = 0, 1, 2, 3, 8
	myself, masters, rosters := "", 0, map[string]roster{}
	for line := range strings.Lines(nodes) {
		node := strings.Fields(line)
		if len(node) < slots {
			continue
		}
		is := func(flag string) bool { return slices.Contains(strings.Split(node[flags], ","), flag) }
		if is("myself") {
			myself = node[id]
		}
		if len(node) > slots {
			masters++
		}
		addr, _, _ := strings.Cut(node[address], "@")
		gone := is("fail") || is("noaddr") // another node answers at its address, so it is never found to fail
		rosters[node[master]] = append(rosters[node[master]], replica{addr: addr, excused: gone || is("nofailover")})
	}
	if masters < mastersForFailover {
		return nil
	}
	return rosters[myself]
}

func hasPrefix(err error, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return redis.HasErrorPrefix(err, prefix) })
}
