package redisstore

import (
	"context"

	"github.com/rankcast/rankcast/rank/store"
)

// tableChunk is how many tables are listed or freed at a time, which is about a millisecond's work.
const tableChunk = 250

// Destroy implements [store.Store]. If it is interrupted, the tables stay in Redis, but
// cannot be read, until it is called again or a batch creates the shard again.
func (s *Store) Destroy(ctx context.Context, shard store.Shard) error {
	keys := s.keys.of(shard)
	if _, err := s.write(ctx, destroyScript, []string{keys.state()}, s.channel, string(shard)); err != nil {
		return err
	}
	return s.freeTables(ctx, keys)
}

// freeTables deletes the tables of a destroyed shard. Calls may overlap.
func (s *Store) freeTables(ctx context.Context, shard shardKeys) (err error) {
	for more := true; more && err == nil; {
		err = s.retryDuringMigration(ctx, func() (err error) {
			more, err = s.freeSomeTables(ctx, shard)
			return err
		})
	}
	return err
}

func (s *Store) freeSomeTables(ctx context.Context, shard shardKeys) (more bool, err error) {
	names, err := s.client.ZRange(ctx, shard.directory(), 0, tableChunk-1).Result()
	if err != nil || len(names) == 0 {
		return false, err
	}
	keys, args := shard.base(), make([]any, len(names))
	for i, name := range names {
		keys, args[i] = shard.appendTable(keys, tableWithAllKeys(name)), name
	}
	return freeTablesScript.Run(ctx, s.client, keys, args...).Bool()
}
