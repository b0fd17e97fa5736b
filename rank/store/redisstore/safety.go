package redisstore

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/store"
)

// checkInterval is how long the result of a safety check stays valid.
const checkInterval = time.Second

const (
	evictionRisk = "it evicts keys when full (CONFIG SET maxmemory-policy noeviction)"
	alternatives = "keep the scores in SQL with --database; or accept the risk with --volatile"

	errUnsafe = store.RefusalError("writes are refused while Redis is unsafe; the server's log says what to change")

	errSentinel = refusedError("Sentinel can promote a replica that lacks acknowledged scores: " + alternatives)
	errReplicas = refusedError("this cluster has a replica, and can promote it while it lacks acknowledged scores: " + alternatives)
	errFirstAOF = refusedError("this Redis could lose acknowledged scores: it may still be writing its first append-only file. " +
		"Wait until INFO persistence has aof_rewrite_in_progress:0 and aof_rewrite_scheduled:0")
)

// safety caches the results of the safety checks.
type safety struct {
	lastSafe sync.Map // a server's run id to its info when it was last found safe
	verdicts sync.Map // a master's address to its verdict
}

// A verdict says whether a master may take writes.
type verdict struct {
	refusal  error
	replicas int // how many must confirm a write
	at       time.Time
}

// admitWrite refuses a write to a master that is not safe, and otherwise
// returns how many replicas must confirm the write.
func (s *Store) admitWrite(ctx context.Context, master *redis.Client) (replicas int, err error) {
	if s.volatile {
		return 0, nil
	}
	known, _ := s.safety.verdicts.Load(master.Options().Addr)
	v, _ := known.(verdict)
	if time.Since(v.at) >= checkInterval {
		if v, err = s.checkMaster(ctx, master); err != nil {
			return 0, fmt.Errorf("checking the settings of Redis: %w", err)
		}
	}
	if v.refusal != nil {
		return 0, fmt.Errorf("%w: %w", errUnsafe, v.refusal)
	}
	return v.replicas, nil
}

// checkMaster checks a master and caches the verdict. An error means that the master did not answer.
func (s *Store) checkMaster(ctx context.Context, master *redis.Client) (verdict, error) {
	v := verdict{at: time.Now()}
	server, err := s.checkServer(ctx, master)
	switch _, refused := errors.AsType[refusedError](err); {
	case server["role"] == "slave" && !s.journalled:
		// A demoted master refuses the write, and the client sends it again on a
		// new connection. If that leads to the new master, a replica must confirm it.
		return verdict{replicas: 1}, nil
	case refused:
		v.refusal = err
	case err != nil:
		return verdict{}, err
	case !s.journalled:
		v.replicas = server.onlineReplicas()
	}
	s.safety.verdicts.Store(master.Options().Addr, v)
	return v, nil
}

// checkServer returns a refusedError if a server could lose what it acknowledges.
func (s *Store) checkServer(ctx context.Context, c redis.Cmdable) (server info, err error) {
	if s.journalled {
		server, err = checkWithJournal(ctx, c)
	} else {
		server, err = s.checkWithoutJournal(ctx, c)
	}
	if err == nil {
		s.safety.lastSafe.Store(server["run_id"], server)
	}
	return server, err
}

// checkWithJournal checks a server that has a journal behind it.
func checkWithJournal(ctx context.Context, c redis.Cmdable) (info, error) {
	reply, err := c.Info(ctx).Result()
	server := parseInfo(reply)
	if err == nil && server.evicts() {
		err = refusedError("this Redis could give wrong ranks, even with --database: " + evictionRisk + ". Change that, in its configuration file too")
	}
	return server, err
}

// checkWithoutJournal checks a server that has the only copy of the data.
func (s *Store) checkWithoutJournal(ctx context.Context, c redis.Cmdable) (info, error) {
	if err := s.checkNoFailover(ctx, c); err != nil {
		return nil, err
	}
	reply, err := c.Info(ctx, "server", "memory", "persistence", "replication", "commandstats").Result()
	if err != nil {
		return nil, err
	}
	settings, err := c.ConfigGet(ctx, "*appendfsync*").Result()
	if _, forbidden := errors.AsType[redis.Error](err); err != nil && !forbidden {
		return nil, err
	}

	server := parseInfo(reply)
	if risks := server.risks(settings); len(risks) > 0 {
		return server, refusedError("this Redis could lose acknowledged scores: " + strings.Join(risks, "; ") +
			". Change that, in its configuration file too; or " + alternatives)
	}
	known, _ := s.safety.lastSafe.Load(server["run_id"])
	if lastSafe, _ := known.(info); server.mayLackAOF(lastSafe) {
		return server, errFirstAOF
	}
	return server, nil
}

// checkNoFailover refuses a set-up in which Redis itself can promote a replica.
// A replica that is down counts, because it can come back and be promoted.
func (s *Store) checkNoFailover(ctx context.Context, c redis.Cmdable) error {
	if s.mode == sentinel {
		return errSentinel
	}
	if s.mode != cluster {
		return nil
	}
	nodes, err := c.ClusterNodes(ctx).Result()
	for line := range strings.Lines(nodes) {
		const flags = 2
		if node := strings.Fields(line); len(node) > flags && strings.Contains(node[flags], "slave") {
			return errReplicas
		}
	}
	return err
}

// risks lists the settings by which a server could lose a write, each with its fix. The
// settings are empty if an ACL forbids CONFIG.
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

// watchSafety returns a function that checks every master, and logs each one that has become unsafe or safe again.
func (s *Store) watchSafety() func(context.Context) {
	var logged sync.Map // the address of an unsafe master to its refusal
	return func(ctx context.Context) {
		_ = s.eachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
			v, err := s.checkMaster(ctx, master)
			if err != nil {
				return err // an unreachable master is reported by the store's callers
			}
			addr := master.Options().Addr
			if v.refusal == nil {
				if _, wasUnsafe := logged.LoadAndDelete(addr); wasUnsafe {
					s.log.InfoContext(ctx, "Redis is safe again, and takes writes", "address", addr)
				}
			} else if last, _ := logged.Swap(addr, v.refusal.Error()); last != v.refusal.Error() {
				s.log.ErrorContext(ctx, "writes are refused while Redis is unsafe", "address", addr, "error", v.refusal)
			}
			return nil
		})
	}
}
