package redisstore

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/store"
)

// Redis keeps the receipt of each writer's last batch, in case that batch is
// sent again, and a receipt can hold a player's id or name. So each erasure is
// queued in erasuresKey. Once the resend window has passed, any node deletes
// the old receipts of the erasure's shard.

const (
	// expiryChecks is how often the queue is checked in each resend window.
	expiryChecks = 10

	// expiryChunk is the most erasures that one check handles.
	expiryChunk = 10_000
)

// queueErasure is called before the erasure's commit, so that no crash can leave it out of the queue.
func (s *Store) queueErasure(ctx context.Context, shard store.Shard) error {
	_, err := s.write(ctx, queueErasureScript, []string{s.keys.erasuresKey()}, string(shard))
	return err
}

// expireReceipts handles the erasures that are due. One that fails stays in the queue for the next check.
func (s *Store) expireReceipts(ctx context.Context) {
	now, err := s.Time(ctx)
	if err != nil {
		return
	}
	// The margin allows for a slow commit, and for the clocks of a cluster's masters.
	due := now.Add(-s.resendWindow - max(s.resendWindow/5, time.Second)).Unix()
	erasures := s.client.ZRangeArgs(ctx, redis.ZRangeArgs{
		Key: s.keys.erasuresKey(), ByScore: true, Start: "-inf", Stop: "(" + strconv.FormatInt(due, 10), Count: expiryChunk,
	})
	for _, erasure := range erasures.Val() {
		shard, _, _ := strings.Cut(erasure, " ")
		if _, err := s.write(ctx, expireScript, []string{s.keys.of(store.Shard(shard)).state()}, int(s.resendWindow/time.Second)); err == nil {
			s.client.ZRem(ctx, s.keys.erasuresKey(), erasure)
		}
	}
}
