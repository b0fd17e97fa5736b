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
	request := newRequest(shard, 2*len(queries))
	answers := make([]store.Answer, len(queries))
	questions := make([]question, len(queries))
	for i := range queries {
		questions[i] = request.question(&queries[i], &answers[i])
	}
	if request.ask(questions); request.err != nil {
		return nil, store.Head{}, request.err
	}

	var reply string
	err := s.outlastMove(ctx, func() (err error) {
		reply, err = readScript.Run(ctx, s.client, request.keys, request.encode()).Text()
		return err
	})
	if errors.Is(err, redis.Nil) {
		return answers, store.Head{}, nil
	}
	if err != nil {
		return nil, store.Head{}, fmt.Errorf("reading from Redis: %w", err)
	}

	r := &reader{rest: []byte(reply)}
	head := r.head()
	r.array()
	r.answers(questions)
	return answers, head, r.err
}

// Heads implements [store.Store], in one round trip to each server.
func (s *Store) Heads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	replies := make([]*redis.SliceCmd, len(shards))
	err := s.outlastMove(ctx, func() error {
		pipe := s.client.Pipeline()
		for i, shard := range shards {
			// With HGET, a missing shard would be an error, and hide any later one.
			replies[i] = pipe.HMGet(ctx, keysOf(shard).state(), headField)
		}
		_, err := pipe.Exec(ctx)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading from Redis: %w", err)
	}

	heads := make([]store.Head, len(shards))
	for i, reply := range replies {
		if packed, ok := reply.Val()[0].(string); ok {
			r := &reader{rest: []byte(packed)}
			if heads[i] = r.head(); r.err != nil {
				return nil, r.err
			}
		}
	}
	return heads, nil
}
