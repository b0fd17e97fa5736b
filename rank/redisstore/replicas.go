package redisstore

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// recountAfter is how long a count of replicas is believed.
const recountAfter = time.Second

// onlineReplica finds in INFO the replicas that WAIT counts. One that is being
// sent a full copy is not among them.
var onlineReplica = regexp.MustCompile(`:ip=([^,]*),port=(\d+),state=online`)

// A roster is a master's replicas as they are known to whoever would replace it.
type roster []replica

type replica struct {
	addr    string // host:port, with no brackets
	excused bool   // the master may go on without it
}

// needed is the count for WAIT, which cannot name replicas. An excused one that
// is online is counted too, or it would stand in for one that is cut off.
func (r roster) needed(online []string) (n int) {
	for _, replica := range r {
		if !replica.excused || slices.Contains(online, replica.addr) {
			n++
		}
	}
	return n
}

// replicaCounts remembers each master's count for a moment, so that a write to
// one with no replicas costs nothing more.
type replicaCounts struct {
	counts sync.Map // *redis.Client to replicaCount
}

type replicaCount struct {
	online, needed int
	at             time.Time
}

func (c *replicaCounts) forget() { c.counts.Clear() }

// replicasToAwait returns how many replicas must confirm a write. It refuses a
// write that they could not confirm, so that it does not run at all.
func (s *Store) replicasToAwait(ctx context.Context, master *redis.Client) (n int, err error) {
	if s.volatile || s.journalled {
		return 0, nil
	}
	known, _ := s.replicas.counts.Load(master)
	count, _ := known.(replicaCount)
	if time.Since(count.at) >= recountAfter {
		if count, err = s.countReplicas(ctx, master); err != nil {
			return 0, fmt.Errorf("counting replicas: %w", err)
		}
		s.replicas.counts.Store(master, count)
	}
	if count.online < count.needed {
		return 0, fmt.Errorf("a failover could lose the write: the master has %d of the %d replicas that could be promoted", count.online, count.needed)
	}
	return count.online, nil
}

func (s *Store) countReplicas(ctx context.Context, master *redis.Client) (count replicaCount, err error) {
	reply, err := master.Info(ctx, "server", "replication").Result()
	if err != nil {
		return count, err
	}
	server := parseInfo(reply)
	if server["role"] != "master" {
		// Its refusal sends the client on to the master, where the write must not pass unconfirmed.
		return replicaCount{online: 1}, nil
	}
	var online []string
	for _, match := range onlineReplica.FindAllStringSubmatch(reply, -1) {
		online = append(online, match[1]+":"+match[2])
	}

	switch s.mode {
	case sentinel:
		count.needed, err = s.sentinels.needed(ctx, server["run_id"], online)
	case cluster:
		reply, err = master.ClusterNodes(ctx).Result()
		count.needed = clusterRoster(reply).needed(online)
	}
	count.online, count.at = len(online), time.Now()
	return count, err
}
