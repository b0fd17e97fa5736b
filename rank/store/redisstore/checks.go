package redisstore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/internal/wait"
)

const (
	oldestMajor = 7

	// firstAOFWait is how long Open waits for Redis to finish its first append-only file.
	firstAOFWait = time.Minute
	firstAOFPoll = 100 * time.Millisecond

	errJournalled = refusedError("a database stands behind this Redis, and would miss what is written without it: " +
		"give this node the same --database as the others")
)

// A refusedError says why a server cannot be used, and how to fix that. go-redis strips one
// layer of wrapping from the errors of OnConnect, so this type wraps nothing.
type refusedError string

func (e refusedError) Error() string { return string(e) }

// checkConnection checks each new connection, since a restart or a failover can put another server behind the same URL. A
// server that was once found safe keeps serving reads if its settings change, and admitWrite refuses its writes.
func (s *Store) checkConnection(ctx context.Context, conn *redis.Conn) error {
	s.safety.verdicts.Clear()
	reply, err := conn.Info(ctx).Result()
	if err != nil {
		return err
	}
	server := parseInfo(reply)
	if s.mode == sentinel && server.mode() == sentinel {
		return nil // a Sentinel stores no data
	}
	// A server that has restarted or been promoted has a new id, and may lack earlier writes.
	id := server["run_id"] + server["master_replid"]
	if _, seen := s.seenServers.Load(id); !seen {
		s.era.Add(1) // first, so that no other connection can skip ahead of it
		s.seenServers.Store(id, true)
	}
	if err := server.checkCompatible(s.mode); err != nil || s.volatile {
		return err
	}
	if _, known := s.safety.lastSafe.Load(server["run_id"]); known {
		return nil
	}
	_, err = s.checkServer(ctx, conn)
	if err != nil && !s.journalled && conn.Exists(ctx, s.keys.ownerKey()).Val() > 0 {
		return errJournalled // fixing the other problem would only lead to this one
	}
	return err
}

// checkCompatible refuses a server whose version, mode or role does not fit the URL.
func (i info) checkCompatible(want mode) error {
	version := i["redis_version"]
	major, _, _ := strings.Cut(version, ".")
	if n, _ := strconv.Atoi(major); n < oldestMajor {
		return refusedError(fmt.Sprintf("this Redis is version %q: upgrade it to %d.0 or later", version, oldestMajor))
	}
	switch is := i.mode(); {
	case is == sentinel:
		return refusedError("this is a Sentinel: use redis+sentinel://HOST:PORT?master_name=NAME")
	case is == cluster && want != cluster:
		return refusedError("this Redis is a node of a cluster: use redis+cluster://HOST:PORT")
	case is != cluster && want == cluster:
		return refusedError("this Redis is not part of a cluster: use redis://HOST:PORT")
	case is != cluster && i["role"] != "master": // a cluster's replicas redirect to their masters
		return refusedError("this Redis is a replica: use its master, or redis+sentinel:// to follow a failover")
	}
	return nil
}

// checkAtStart checks the servers and their data. It waits for a first append-only
// file, so that a node can be started straight after that file was turned on.
func (s *Store) checkAtStart(ctx context.Context) error {
	for began, logged := time.Now(), false; ; logged = true {
		var err error
		if s.cluster != nil {
			err = s.checkClusterNodes(ctx)
		}
		if err == nil {
			err = s.checkData(ctx)
		}
		if !errors.Is(err, errFirstAOF) || time.Since(began) > firstAOFWait {
			return err
		}
		if !logged {
			s.log.InfoContext(ctx, "waiting for Redis to finish writing its append-only file")
		}
		if !wait.For(ctx, firstAOFPoll) {
			return err
		}
	}
}

// checkClusterNodes connects to every node, so that an unsuitable one is found before a failover
// needs it. It ignores nodes that are down, so that the other shards can be served.
func (s *Store) checkClusterNodes(ctx context.Context) error {
	return s.cluster.ForEachShard(ctx, func(ctx context.Context, node *redis.Client) error {
		if refusal, ok := errors.AsType[refusedError](node.Ping(ctx).Err()); ok {
			return fmt.Errorf("node %s: %w", node.Options().Addr, refusal)
		}
		return nil
	})
}

// checkData stores the layout in a new Redis. It refuses a Redis with another layout, or
// with a journal that this store would bypass.
func (s *Store) checkData(ctx context.Context) error {
	stored, err := s.claim(ctx, s.keys.layoutKey(), layout)
	if stored != "" && stored != layout {
		return refusedError(fmt.Sprintf("its data has layout %q, and this version of Rankcast reads layout %q: "+
			"run the version that wrote it, or use another database", stored, layout))
	}
	if err != nil || s.journalled {
		return err
	}
	owner, err := s.Owner(ctx, "")
	if owner != "" {
		return errJournalled
	}
	return err
}
