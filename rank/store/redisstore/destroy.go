package redisstore

import (
	"context"

	"github.com/rankcast/rankcast/rank/store"
)

// tableChunk is how many tables one script frees: about a millisecond's work.
const tableChunk = 250

// Destroy implements [store.Store]. If it is interrupted, the tables stay out of
// sight until it is called again, or a batch makes the shard anew.
func (s *Store) Destroy(ctx context.Context, shard store.Shard) error {
	keys := keysOf(shard)
	if _, err := s.write(ctx, destroyScript, []string{keys.state()}, s.channel, string(shard)); err != nil {
		return err
	}
	return s.freeTables(ctx, keys)
}

// freeTables frees the tables of a destroyed shard. Any number may run at once.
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
