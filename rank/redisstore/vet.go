package redisstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

const (
	oldestMajor = 7

	evictionRisk = "it evicts keys when full (CONFIG SET maxmemory-policy noeviction)"

	errJournalled = refusedError("a database stands behind this Redis, and would miss what is written without it: " +
		"give this node the same --database as the others")
)

// A refusedError says why a server will not do, and how to cure that. Unlike a
// wrapped error, it comes through go-redis whole.
type refusedError string

func (e refusedError) Error() string { return string(e) }

// info is the reply to INFO, by field.
type info map[string]string

func parseInfo(reply string) info {
	fields := info{}
	for line := range strings.Lines(reply) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			fields[name] = value
		}
	}
	return fields
}

// mode is how the server runs. Valkey has a name of its own for the field.
func (i info) mode() mode { return mode(cmp.Or(i["redis_mode"], i["server_mode"], string(standalone))) }

// vet checks each new connection, since a restart or a failover can put another
// server, or other settings, behind the same URL.
func (s *Store) vet(ctx context.Context, conn *redis.Conn) error {
	s.replicas.forget()
	reply, err := conn.Info(ctx).Result()
	if err != nil {
		return err
	}
	server := parseInfo(reply)
	if s.mode == sentinel && server.mode() == sentinel {
		return nil // it only points the way
	}
	s.servers.meet(server)
	if err := server.suits(s.mode); err != nil || s.volatile {
		return err
	}
	if s.journalled {
		if server.evicts() {
			return refusedError("this Redis could give wrong ranks, even with --database: " + evictionRisk + ". Change that, in its configuration file too")
		}
		return nil
	}

	settings, err := conn.ConfigGet(ctx, "*appendfsync*").Result()
	if _, forbidden := errors.AsType[redis.Error](err); err != nil && !forbidden {
		return err
	}
	if risks := server.risks(settings); len(risks) > 0 {
		if conn.Exists(ctx, ownerKey).Val() > 0 {
			return errJournalled // the cures below would only lead to this
		}
		return refusedError("this Redis could lose acknowledged scores: " + strings.Join(risks, "; ") +
			". Change that, in its configuration file too; or keep the scores in SQL with --database; or accept the risk with --volatile")
	}
	return nil
}

// suits refuses a server that cannot do the job at all.
func (i info) suits(want mode) error {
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

// risks lists the ways in which a server could lose a write, each with its cure.
// There are no settings if CONFIG is forbidden.
func (i info) risks(settings map[string]string) (risks []string) {
	switch fsync := settings["appendfsync"]; {
	case i["aof_enabled"] != "1":
		risks = append(risks, "it keeps no append-only file (CONFIG SET appendonly yes appendfsync always)")
	case fsync == "":
		risks = append(risks, "it will not say whether appendfsync is always (ACL SETUSER NAME +config|get)")
	case fsync != "always":
		risks = append(risks, "it replies before it syncs (CONFIG SET appendfsync always)")
	}
	if settings["no-appendfsync-on-rewrite"] == "yes" {
		risks = append(risks, "it stops syncing during a rewrite (CONFIG SET no-appendfsync-on-rewrite no)")
	}
	if i.evicts() {
		risks = append(risks, evictionRisk)
	}
	return risks
}

func (i info) evicts() bool { return i["maxmemory"] != "0" && i["maxmemory_policy"] != "noeviction" }

// servers counts the servers that have been met. One that restarts, or is
// promoted, is another: it may lack what was written before.
type servers struct {
	era atomic.Uint64

	mu  sync.Mutex
	met map[string]bool
}

func (s *servers) meet(server info) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.met == nil {
		s.met = map[string]bool{}
	}
	s.met[server["run_id"]+server["master_replid"]] = true
	s.era.Store(uint64(len(s.met)))
}

// vetCluster meets every node now, so that a bad one is not first found in a
// failover. One that is down is no reason to leave the other shards unserved.
func (s *Store) vetCluster(ctx context.Context) error {
	return s.cluster.ForEachShard(ctx, func(ctx context.Context, node *redis.Client) error {
		if refusal, ok := errors.AsType[refusedError](node.Ping(ctx).Err()); ok {
			return fmt.Errorf("node %s: %w", node.Options().Addr, refusal)
		}
		return nil
	})
}

// vetData marks a new Redis with the layout. It refuses one with another
// layout, or with a journal that would be passed by.
func (s *Store) vetData(ctx context.Context) error {
	stored, err := s.claim(ctx, layoutKey, layout)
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
