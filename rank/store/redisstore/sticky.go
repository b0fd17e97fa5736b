package redisstore

import (
	"context"
	"errors"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"
)

// maxProbeKeys is how many keys are tried in the search for another master. A cluster may have only one.
const maxProbeKeys = 64

// A stickyMaster chooses a cluster master for work that any master can do, and keeps it until it fails. It picks the
// owner of an arbitrary key, which needs only the cached slot map, so a dead server cannot delay the choice.
type stickyMaster struct {
	mu      sync.Mutex
	probe   int
	current *redis.Client
	failed  *redis.Client
}

// onAnyMaster makes a call to the chosen master. If the call fails, the next one goes to another master.
func (s *Store) onAnyMaster(ctx context.Context, choice *stickyMaster, call func(*redis.Client) error) error {
	if s.cluster == nil {
		return call(s.client.(*redis.Client))
	}
	master, err := choice.get(ctx, s.cluster)
	if err != nil {
		return err
	}
	if err = call(master); err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		choice.drop(master)
		s.cluster.ReloadState(ctx)
	}
	return err
}

func (m *stickyMaster) get(ctx context.Context, cluster *redis.ClusterClient) (*redis.Client, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for tries := 1; m.current == nil; tries++ {
		m.probe++
		master, err := cluster.MasterForKey(ctx, strconv.Itoa(m.probe))
		if err != nil {
			return nil, err
		}
		if master != m.failed || tries == maxProbeKeys {
			m.current = master
		}
	}
	return m.current, nil
}

func (m *stickyMaster) drop(master *redis.Client) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current == master {
		m.current, m.failed = nil, master
	}
}
