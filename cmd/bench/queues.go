package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	queueStream = "scores"

	// maxBacklog keeps the stream's memory small.
	maxBacklog = 500_000

	batchConnections = 16
)

// queueDrains compares how fast a node counts a stream's backlog and HTTP batches. The stream is on a Redis of its own.
func queueDrains(ctx context.Context, r *runner) (*table, error) {
	t := newTable(fmt.Sprintf("Scores from a Redis stream's backlog, and in batches of %d without ranks: %s players", batchSize, count(r.Players)),
		"Store", "Backlog", "Batches", "Of batches", "Target")
	return t, r.eachStore(func(s store) error {
		queue, err := r.redis("--appendonly", "no")
		if err != nil {
			return err
		}
		nodes, client, err := r.nodes(ctx, s, 1, "--consume", queue.URL()+"?stream="+queueStream)
		if err != nil {
			return err
		}
		d, err := deployment{store: s, node: nodes[0], client: client}.with(ctx, "arcade", boardSpec{}, r.Players)
		if err != nil {
			return err
		}
		drains, batches, err := r.alternateWithBatches(ctx, d, queue.Client())
		if err != nil {
			return err
		}
		ratios := drains.ratiosTo(batches)
		t.add(s.title, perSecond(drains.rate()), perSecond(batches.rate()), formatRatios(ratios), atLeast(median(ratios), 0.8, ""))
		return d.board.verify(ctx, d.node)
	})
}

// alternateWithBatches posts batches in each round, and then has about as many scores drained. Both rates are in scores.
func (r *runner) alternateWithBatches(ctx context.Context, d *deployment, queue *redis.Client) (drains, batches series, _ error) {
	post := unrankedBatch()
	post.maxConnections = batchConnections
	for range r.Rounds {
		samples, err := runFor(ctx, r.Duration, r.stream(d, post))
		if err != nil {
			return nil, nil, err
		}
		posted := samples[0].rate * batchSize
		backlog := min(maxBacklog, max(batchSize, int(posted*r.Duration.Seconds())))
		took, err := d.drain(ctx, queue, backlog)
		if err != nil {
			return nil, nil, err
		}
		drains, batches = append(drains, sample{rate: float64(backlog) / took.Seconds()}), append(batches, sample{rate: posted})
	}
	return drains, batches, nil
}

// drain fills a stream out of the node's sight, renames it, and returns how long the node takes to count its last score.
func (s *deployment) drain(ctx context.Context, queue *redis.Client, backlog int) (time.Duration, error) {
	const staging, lastPlayer = "staging", 0 // no other score is for that player
	pipeline := queue.Pipeline()
	for left := backlog - 1; left >= 0; left-- {
		player := lastPlayer
		if left > 0 {
			player = 1 + rand.IntN(len(s.board.scores)-1)
		}
		s.board.scores[player].Add(7)
		pipeline.XAdd(ctx, &redis.XAddArgs{Stream: staging, Values: []string{"json", `{"board":"arcade","player":"` + playerID(player) + `","score":7}`}})
		if left%pageSize == 0 {
			if _, err := pipeline.Exec(ctx); err != nil {
				return 0, err
			}
		}
	}

	began := time.Now()
	if err := queue.Rename(ctx, staging, queueStream).Err(); err != nil {
		return 0, err
	}
	err := pollUntil(ctx, jobTimeout, func() (bool, error) {
		var row entry
		err := adminCall(ctx, s.node, http.MethodGet, s.board.path+"/players/"+playerID(lastPlayer), "", &row)
		return row.Score == s.board.scores[lastPlayer].Load(), err
	})
	return time.Since(began), err
}
