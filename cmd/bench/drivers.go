package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"

	rankcast "github.com/rankcast/rankcast/web/client"
)

var (
	// pipelinedIncrements sends a batch's worth of commands straight to Redis.
	pipelinedIncrements = call{method: "ZINCRBY", points: 7, driver: overRedisProtocol}

	// submitScore is addScore by goroutines that share a Go client.
	submitScore = call{method: "Submit", points: 7, driver: throughGoClient}
)

func overHTTP(ctx context.Context, s stream) func() (sender, error) {
	return func() (sender, error) {
		c, err := dial(ctx, s.addr)
		f := s.template()
		return func() ([]int, error) {
			reply, err := c.exchange(f.next(), "2")
			if ranks := bytes.Count(reply, []byte(`rank":`)); err == nil && ranks != s.ranks && s.ranks != anyRanks {
				err = fmt.Errorf("%d ranks, not %d, in %.500s", ranks, s.ranks, reply)
			}
			return f.players, err
		}, err
	}
}

func overRedisProtocol(ctx context.Context, s stream) func() (sender, error) {
	command := fmt.Sprintf("*4\r\n$7\r\nZINCRBY\r\n$%d\r\n%s\r\n$1\r\n7\r\n$%d\r\n{player}\r\n", len(sortedSet), sortedSet, len(playerID(0)))
	return func() (sender, error) {
		c, err := dial(ctx, s.addr)
		f := s.templateOf([]byte(s.expand(strings.Repeat(command, batchSize))))
		return func() ([]int, error) {
			c.request = f.next()
			err := c.extendDeadline()
			for i := 0; i < 2*batchSize && err == nil; i++ { // each reply is a length and a score
				var line []byte
				if line, err = c.in.ReadSlice('\n'); err == nil && i%2 == 0 && line[0] != '$' {
					err = fmt.Errorf("refused: %s", line)
				}
			}
			return f.players, err
		}, err
	}
}

func throughGoClient(ctx context.Context, s stream) func() (sender, error) {
	c, err := newGoClient(ctx, s.addr, writeKey)
	return func() (sender, error) {
		players := make([]int, 1)
		return func() ([]int, error) {
			players[0] = rand.IntN(len(s.board.scores))
			score := rankcast.Score{Player: s.board.id(players[0]), Score: rankcast.Int(s.points)}
			result, err := c.Submit(ctx, path.Base(s.board.path), score)
			if err == nil && (result.Rank == 0 || result.Player != score.Player) {
				err = fmt.Errorf("%s got %+v", score.Player, result)
			}
			return players, err
		}, err
	}
}

// newGoClient returns a client that lasts until ctx ends. It does not retry, so that a refusal fails the run.
func newGoClient(ctx context.Context, addr, key string) (*rankcast.Client, error) {
	c, err := rankcast.New(rankcast.Config{URL: "http://" + addr, Key: key, Patience: -1, Timeout: ioTimeout})
	if err == nil {
		context.AfterFunc(ctx, c.Close)
	}
	return c, err
}
