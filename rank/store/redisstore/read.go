package redisstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/store"
)

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	request := newRequest(s.keys.of(shard), 2*len(queries))
	answers := make([]store.Answer, len(queries))
	pending := make([]pendingQuery, len(queries))
	for i := range queries {
		pending[i] = request.newPending(&queries[i], &answers[i])
	}
	if request.addQueries(pending); request.err != nil {
		return nil, store.Head{}, request.err
	}

	r, err := s.read(ctx, readScript, request.keys, request.encode())
	if errors.Is(err, redis.Nil) {
		return answers, store.Head{}, nil
	}
	if err != nil {
		return nil, store.Head{}, err
	}
	head := r.head()
	if losses := s.losses.Load(); losses != nil && r.err == nil {
		losses.observeRead(shard, head.Position)
	}
	r.array()
	r.answers(pending)
	return answers, head, r.err
}

// Heads implements [store.Store].
func (s *Store) Heads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	states, err := s.States(ctx, shards)
	heads := make([]store.Head, len(shards))
	for i, shard := range shards {
		heads[i] = states[shard].Head
	}
	return heads, err
}

// read runs a script that changes nothing.
func (s *Store) read(ctx context.Context, script *redis.Script, keys []string, args ...any) (*reader, error) {
	var reply string
	err := s.retryDuringMigration(ctx, func() (err error) {
		reply, err = script.Run(ctx, s.client, keys, args...).Text()
		return err
	})
	return &reader{rest: []byte(reply)}, wrapReadError(err)
}

func wrapReadError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: reading from Redis: %w", store.ErrAway, err)
}
