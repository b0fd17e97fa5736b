package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// atScale runs the planned load on a monthly board in Redis and PostgreSQL, and then empties Redis to time the rebuild.
func atScale(ctx context.Context, r *runner) (*table, error) {
	const targetMillis, targetMegabytes = 50, 1000
	began := time.Now()
	s, err := r.deploy(ctx, r.scope, onPostgres, boardSpec{settings: windows(monthly)})
	if err != nil {
		return nil, err
	}
	filled := time.Since(began)
	f, err := r.follow(ctx, s, r.Viewers)
	defer f.close()
	if err != nil {
		return nil, err
	}

	r.logf("Writing for %s", r.Duration)
	samples, err := runFor(ctx, r.Duration, r.stream(s, addWithID.at(r.Rate)), r.stream(s, oneRank.at(r.Rate/5+1)), r.stream(s, topTen.at(r.Rate/5+1)))
	if err != nil {
		return nil, err
	}
	if _, err := f.awaitRanks(time.Now()); err != nil {
		return nil, err
	}
	inRedis, err := s.memory(ctx)
	inNode, failure := residentMemory(ctx, s.node.PID())
	if err = errors.Join(err, failure); err != nil {
		return nil, err
	}
	copied, _ := s.copiedBytes(ctx)
	f.close()

	r.logf("Emptying Redis")
	rebuilt, err := s.rebuild(ctx)
	if err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("A monthly board in %s: %s players, %s viewers of their own rank, for %s", s.title, count(r.Players), count(r.Viewers), r.Duration),
		"What", "Result", "p50", "p99", "Target")
	t.add("Filling the board", seconds(filled))
	for i, work := range []string{"Scores with a retry id", "Rank look-ups", "Top 10"} {
		got := samples[i]
		t.add(work, perSecond(got.rate), millis(got.p50), millis(got.p99), atMost(got.p99.Seconds()*1e3, targetMillis, " ms"))
	}
	t.add("Memory of Redis", megabytes(inRedis))
	t.add("Memory of the node", megabytes(inNode))
	t.add("The same, beyond its copies of shards", megabytes(inNode-copied), "", "", atMost((inNode-copied)/1e6, targetMegabytes, " MB"))
	t.add("Rebuild after FLUSHALL", seconds(rebuilt))
	return t, s.board.verify(ctx, s.node)
}

// rebuild times from FLUSHALL until the board takes a write again.
func (s *deployment) rebuild(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	if err := s.client.FlushAllAsync(ctx).Err(); err != nil {
		return 0, err
	}
	var refusal error
	s.board.scores[0].Add(1)
	err := pollUntil(ctx, jobTimeout, func() (bool, error) {
		refusal = adminCall(ctx, s.node, http.MethodPost, s.board.path+"/scores", fmt.Sprintf(`{"player":%q,"score":1,"id":"rebuilt"}`, playerID(0)), nil)
		return refusal == nil, nil
	})
	return time.Since(began), errors.Join(err, refusal)
}
