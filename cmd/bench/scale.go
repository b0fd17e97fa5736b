package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// atScale holds the planned load on a monthly board in Redis and PostgreSQL, then empties Redis.
func atScale(ctx context.Context, l *lab) (*table, error) {
	const targetMillis = 50
	began := time.Now()
	s, err := l.newSite(ctx, l.rig, onPostgres, recipe{settings: windows(monthly)})
	if err != nil {
		return nil, err
	}
	filled := time.Since(began)
	f, err := l.follow(ctx, s, l.Viewers)
	defer f.close()
	if err != nil {
		return nil, err
	}

	l.say("Writing for %s", l.Duration)
	samples, err := drive(ctx, l.Duration, l.stream(s, addWithID.at(l.Rate)), l.stream(s, oneRank.at(l.Rate/5+1)), l.stream(s, topTen.at(l.Rate/5+1)))
	if err != nil {
		return nil, err
	}
	if _, err := f.haveRanks(time.Now()); err != nil {
		return nil, err
	}
	inRedis, err := s.memory(ctx)
	inNode, failure := resident(ctx, s.node.PID())
	if err = errors.Join(err, failure); err != nil {
		return nil, err
	}
	f.close()

	l.say("Emptying Redis")
	rebuilt, err := s.rebuild(ctx)
	if err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("A monthly board in %s: %s players, %s viewers of their own rank, for %s", s.title, count(l.Players), count(l.Viewers), l.Duration),
		"What", "Result", "p50", "p99", "Target")
	t.add("Filling the board", seconds(filled))
	for i, work := range []string{"Scores with a retry id", "Rank look-ups", "Top 10"} {
		got := samples[i]
		t.add(work, perSecond(got.rate), millis(got.p50), millis(got.p99), atMost(got.p99.Seconds()*1e3, targetMillis, " ms"))
	}
	t.add("Memory of Redis", megabytes(inRedis))
	t.add("Memory of the node", megabytes(inNode))
	t.add("Rebuild after FLUSHALL", seconds(rebuilt))
	return t, s.board.verify(ctx, s.node)
}

// rebuild times from FLUSHALL until the board takes a write again.
func (s *site) rebuild(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	if err := s.client.FlushAllAsync(ctx).Err(); err != nil {
		return 0, err
	}
	var refusal error
	s.board.scores[0].Add(1)
	err := await(ctx, longJob, func() (bool, error) {
		refusal = ask(ctx, s.node, http.MethodPost, s.board.path+"/scores", fmt.Sprintf(`{"player":%q,"score":1,"id":"rebuilt"}`, playerID(0)), nil)
		return refusal == nil, nil
	})
	return time.Since(began), errors.Join(err, refusal)
}
