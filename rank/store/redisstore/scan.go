package redisstore

import (
	"context"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/store"
)

// scanChunk is how many keys or cells one command looks at: about a millisecond's work.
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

// Dump implements [store.Index].
func (s *Store) Dump(ctx context.Context, shard store.Shard, put func(store.Cell) error) error {
	keys := s.keys.of(shard)
	return eachPair(ctx, s.client.ZScan(ctx, keys.directory(), 0, "", scanChunk), func(name, _ string) error {
		return s.dumpTable(ctx, keys, name, put)
	})
}

// dumpTable dumps one table. It infers the table's kind from which of its keys exist.
func (s *Store) dumpTable(ctx context.Context, shard shardKeys, name string, put func(store.Cell) error) error {
	const rows, hash, distinct = 0, 1, 2
	keys, pipe := shard.appendTable(nil, tableWithAllKeys(name)), s.client.Pipeline()
	var exists [3]*redis.IntCmd
	for i, key := range keys {
		exists[i] = pipe.Exists(ctx, key)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}

	table := store.Table{Name: name}
	if exists[distinct].Val() > 0 {
		table.Ties = store.Dense
	}
	if exists[hash].Val() == 0 {
		table.Kind = store.Plain
		return eachPair(ctx, s.client.ZScan(ctx, keys[rows], 0, "", scanChunk), func(id, text string) error {
			score, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return err
			}
			return put(store.Cell{Table: table, ID: id, Value: store.IntKey(int64(score))})
		})
	}
	return eachPair(ctx, s.client.HScan(ctx, keys[hash], 0, "", scanChunk), func(id, value string) error {
		if exists[rows].Val() > 0 {
			table.Kind, table.KeyLen = store.Keyed, uint8(len(value))
		}
		return put(store.Cell{Table: table, ID: id, Value: value})
	})
}

// eachPair visits every entry of a scan of a hash or a sorted set.
func eachPair(ctx context.Context, scan *redis.ScanCmd, visit func(name, value string) error) error {
	items, name, isValue := scan.Iterator(), "", false
	for item := range items.Vals(ctx) {
		if !isValue {
			name = item
		} else if err := visit(name, item); err != nil {
			return err
		}
		isValue = !isValue
	}
	return items.Err()
}
