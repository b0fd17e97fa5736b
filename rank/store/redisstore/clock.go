package redisstore

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/store"
)

var _ store.Clock = (*Store)(nil)

// Time implements [store.Clock]. In a cluster it asks the same master for as
// long as that master answers, because the masters' clocks can differ.
func (s *Store) Time(ctx context.Context) (now time.Time, err error) {
	ask := func(master *redis.Client) (err error) {
		now, err = master.Time(ctx).Result()
		return err
	}
	if err = s.onAnyMaster(ctx, &s.clockMaster, ask); err != nil && s.cluster != nil && ctx.Err() == nil {
		err = s.onAnyMaster(ctx, &s.clockMaster, ask)
	}
	return now, wrapReadError(err)
}
