package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// reconnect restarts a node under its viewers, who then all knock at once.
func reconnect(ctx context.Context, l *lab) (*table, error) {
	t := newTable(fmt.Sprintf("%s viewers reconnect at once after a restart: %s players", count(l.Viewers), count(l.Players)),
		"Store", "Stop", "Start", "Board on screen, p50", "The last", "Another's read, p99", "Peak memory")
	topOfBoard := func(int) string { return "limit=10" }
	return t, l.onEachStore(ctx, func(s *site) error {
		best := slices.Max(s.board.standings())
		seatAll := func(ctx context.Context, doors int, then func() error) (sample, error) {
			began := time.Now()
			h, err := s.admit(ctx, l.Viewers, doors, firstScore, topOfBoard)
			defer h.close()
			if err != nil {
				return sample{}, err
			}
			seated, err := h.catchUp(began, func(int) int64 { return best })
			return seated, errors.Join(err, then())
		}

		var stopping time.Time
		if _, err := seatAll(ctx, l.Connections, func() error { stopping = time.Now(); return s.node.Stop() }); err != nil {
			return err
		}
		starting := time.Now()
		if err := s.node.Restart(ctx); err != nil {
			return err
		}
		started := time.Since(starting)

		var seated sample
		reads, peak, err := l.endure(ctx, s, func(ctx context.Context) (err error) {
			seated, err = seatAll(ctx, l.Viewers, func() error { return nil })
			return err
		})
		t.add(s.title, seconds(starting.Sub(stopping)), seconds(started), seconds(seated.p50), seconds(seated.worst), millis(reads.p99), megabytes(peak))
		return err
	})
}

// stalledViewers is fanOut at its highest rate, with and without viewers who never read.
func stalledViewers(ctx context.Context, l *lab) (*table, error) {
	const target = 1.2
	rate := slices.Max(l.WriteRates)
	reading := &show{name: "All read", setUp: l.realStage}
	stalled := &show{name: "A tenth do not", setUp: func(ctx context.Context) (stage, error) {
		s, err := l.realStage(ctx)
		s.deaf = l.Viewers / 10
		return s, err
	}}
	if err := l.performInTurns(ctx, rate, reading, stalled); err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("Write to screen for those who read: %s viewers, %s writes", count(l.Viewers), perSecond(float64(rate))),
		"Viewers", "p50", "p99", "Memory a viewer", "Times the p99 when all read", "Target")
	t.add(reading.name, millis(reading.delays.p50()), millis(reading.delays.p99()), kilobytes(median(reading.memory)))
	ratios := stalled.times(reading)
	t.add(stalled.name, millis(stalled.delays.p50()), millis(stalled.delays.p99()), kilobytes(median(stalled.memory)), spread(ratios), atMost(median(ratios), target, ""))
	return t, nil
}

// A flood is what came of writes that may be refused.
type flood struct {
	mu                      sync.Mutex
	offered, taken, unknown int // scores; one that the store did not answer may have counted
	refusals                []time.Duration
}

// overload offers ten times the scores that a store took flat out. They go in
// batches, as the generator could never send so many one by one.
func overload(ctx context.Context, l *lab) (*table, error) {
	const times, batchSize = 10, 100
	players, connections := max(fewestPlayers, l.Players/10), max(1, l.Viewers/5)
	t := newTable(fmt.Sprintf("Overload: %s players, batches of %d on %s connections, aiming at %d times what the store takes", count(players), batchSize, count(connections), times),
		"Store", "Takes", "Offered", "Taken", "Unanswered by the store", "Refusal p50", "Refusal p99", "Another's read, p99", "Memory before", "Peak")
	return t, l.eachStore(func(kind store) error {
		s, err := l.emptySite(ctx, kind)
		if err != nil {
			return err
		}
		if s, err = s.with(ctx, "flooded", recipe{}, players); err != nil {
			return err
		}
		calm, err := drive(ctx, l.Duration, l.stream(s, addBatch))
		before, failure := resident(ctx, s.node.PID())
		if err = errors.Join(err, failure); err != nil {
			return err
		}

		var f flood
		plan := schedule{start: time.Now(), interval: time.Duration(float64(time.Second) / (times * calm[0].rate))}
		reads, peak, err := l.endure(ctx, s, func(ctx context.Context) error {
			return deal(ctx, s.node.Addr(), connections, int(l.Duration/plan.interval)+1, func(ctx context.Context, c *client, i int) error {
				if err := sleep(ctx, time.Until(plan.due(int64(i)+1))); err != nil || i > 0 && time.Since(plan.start) > l.Duration {
					return err
				}
				return f.offer(c, l.stream(s, addBatch).form())
			})
		})
		if err != nil {
			return err
		}
		elapsed := time.Since(plan.start)
		refusals := []string{"none", "none"}
		if len(f.refusals) > 0 {
			got := sampleOf(f.refusals, elapsed)
			refusals = []string{millis(got.p50), millis(got.p99)}
		}
		takes, offered := calm[0].rate*batchSize, float64(f.offered)/l.Duration.Seconds()
		t.add(s.title, perSecond(takes), fmt.Sprintf("%s (%.1f ×)", perSecond(offered), offered/takes), perSecond(float64(f.taken)/elapsed.Seconds()),
			count(f.unknown), refusals[0], refusals[1], millis(reads.p99), megabytes(before), megabytes(peak))
		return f.audit(ctx, s)
	})
}

func (f *flood) offer(c *client, batch *form) error {
	sent := time.Now()
	reply, err := c.exchange(batch.next(), "")
	if err != nil {
		return err
	}
	took, size := time.Since(sent), len(batch.players)
	taken, refused, unknown := bytes.Count(reply, []byte(`"rank":`)), bytes.Count(reply, []byte(`"overloaded"`)), bytes.Count(reply, []byte(`"store_unavailable"`))
	if bytes.HasPrefix(reply, []byte(`{"error"`)) {
		refused, unknown = refused*size, unknown*size
	}
	if taken+refused+unknown != size {
		return fmt.Errorf("neither taken nor refused for load: %.500s", reply)
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	f.offered, f.taken, f.unknown = f.offered+size, f.taken+taken, f.unknown+unknown
	if refused == size {
		f.refusals = append(f.refusals, took)
	}
	return nil
}

// audit checks that the board gained every score that was taken, and none that was refused.
func (f *flood) audit(ctx context.Context, s *site) error {
	var gained int64
	for offset := 0; offset < len(s.board.scores); offset += pageSize {
		p, err := s.board.read(ctx, s.node, fmt.Sprintf("limit=%d&offset=%d", pageSize, offset))
		if err != nil {
			return err
		}
		for i, row := range p.Entries {
			gained += row.Score - s.board.scores[offset+i].Load() // another's, but all are summed
		}
	}
	if least := int64(f.taken) * addBatch.points; gained < least || gained > least+int64(f.unknown)*addBatch.points {
		return fmt.Errorf("wrong board: it gained %d points from %d scores taken and %d unanswered", gained, f.taken, f.unknown)
	}
	return nil
}
