package redisstore

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/store"
)

// scanChunk is how many keys one command looks at: about a millisecond's work.
const scanChunk = 1000

// Tables implements [store.Index].
func (s *Store) Tables(ctx context.Context, shard store.Shard) ([]string, error) {
	names, err := s.client.ZRange(ctx, s.keys.of(shard).directory(), 0, tableChunk-1).Result()
	return names, wrapReadError(err)
}

// Shards implements [store.Index].
func (s *Store) Shards(ctx context.Context) (shards []store.Shard, err error) {
	var mu sync.Mutex
	scan := func(ctx context.Context, master *redis.Client) error {
		keys := master.Scan(ctx, 0, s.keys.of("*").state(), scanChunk).Iterator()
		for key := range keys.Vals(ctx) {
			if shard, ok := s.keys.shardOfState(key); ok {
				mu.Lock()
				shards = append(shards, shard)
				mu.Unlock()
			}
		}
		return keys.Err()
	}
	err = s.eachMaster(ctx, scan)
	return shards, wrapReadError(err)
}
