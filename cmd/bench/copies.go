package main

import (
	"context"
	"net/http"
	"time"
)

// awaitCopy reads ranks until a node on Redis answers them from its own copy of the board. If the node loads none, as when the
// board does not fit, it says so and returns.
func (r *runner) awaitCopy(ctx context.Context, s *deployment) error {
	const reads = 50
	const stalledAfter = 15 * time.Second // a node rests between two loads of a shard
	if _, keepsCopies := s.copiedBytes(ctx); !s.redis || !keepsCopies {
		return nil
	}
	c, err := dial(ctx, s.node.Addr())
	if err != nil {
		return err
	}
	defer c.close()
	var loaded float64
	grew := time.Now()
	return pollUntil(ctx, jobTimeout, func() (bool, error) {
		commands, err := s.countCommands(ctx, func() (err error) {
			for player := 0; player < reads && err == nil; player++ {
				_, err = c.send(writeKey, http.MethodGet, s.board.path+"/players/"+s.board.id(player), "")
			}
			return err
		})
		if now, _ := s.copiedBytes(ctx); now != loaded {
			loaded, grew = now, time.Now()
		} else if time.Since(grew) > stalledAfter {
			r.logf("The node keeps no copy of %s", s.board.path)
			commands = 0
		}
		return commands < reads/2, err
	})
}

// copiedBytes returns the memory of a node's copies of shards, if it has that metric.
func (s *deployment) copiedBytes(ctx context.Context) (bytes float64, ok bool) {
	bytes, err := s.metric(ctx, "rankcast_copied_bytes")
	return bytes, err == nil
}
