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

// reconnect restarts a node, and then reconnects all its viewers at once.
func reconnect(ctx context.Context, r *runner) (*table, error) {
	t := newTable(fmt.Sprintf("%s viewers reconnect at once after a restart: %s players", count(r.Viewers), count(r.Players)),
		"Store", "Stop", "Start", "Board on screen, p50", "The last", "Another's read, p99", "Peak memory")
	topOfBoard := func(int) string { return "limit=10" }
	return t, r.eachSharedDeployment(ctx, func(s *deployment) error {
		best := slices.Max(s.board.standings())
		connectAll := func(ctx context.Context, parallelJoins int, then func() error) (sample, error) {
			began := time.Now()
			group, err := s.connectViewers(ctx, r.Viewers, parallelJoins, firstScore, topOfBoard)
			defer group.close()
			if err != nil {
				return sample{}, err
			}
			connected, err := group.awaitValues(began, func(int) int64 { return best })
			return connected, errors.Join(err, then())
		}

		var stopping time.Time
		if _, err := connectAll(ctx, r.Connections, func() error { stopping = time.Now(); return s.node.Stop() }); err != nil {
			return err
		}
		starting := time.Now()
		if err := s.node.Restart(ctx); err != nil {
			return err
		}
		started := time.Since(starting)

		var connected sample
		reads, peak, err := r.withProbe(ctx, s, func(ctx context.Context) (err error) {
			connected, err = connectAll(ctx, r.Viewers, func() error { return nil })
			return err
		})
		t.add(s.title, seconds(starting.Sub(stopping)), seconds(started), seconds(connected.p50), seconds(connected.worst), millis(reads.p99), megabytes(peak))
		return err
	})
}

// stalledViewers is fanOut at its highest rate, with and without viewers who never read.
func stalledViewers(ctx context.Context, r *runner) (*table, error) {
	const target = 1.2
	rate := slices.Max(r.WriteRates)
	reading := &fanoutResult{name: "All read", setUp: r.rankcastTarget}
	stalled := &fanoutResult{name: "A tenth do not", setUp: func(ctx context.Context) (fanoutTarget, error) {
		s, err := r.rankcastTarget(ctx)
		s.stalled = r.Viewers / 10
		return s, err
	}}
	if err := r.fanoutRounds(ctx, rate, reading, stalled); err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("Write to screen for those who read: %s viewers, %s writes", count(r.Viewers), perSecond(float64(rate))),
		"Viewers", "p50", "p99", "Memory a viewer", "Times the p99 when all read", "Target")
	t.add(reading.name, millis(reading.delays.p50()), millis(reading.delays.p99()), kilobytes(median(reading.memory)))
	ratios := stalled.p99RatiosTo(reading)
	t.add(stalled.name, millis(stalled.delays.p50()), millis(stalled.delays.p99()), kilobytes(median(stalled.memory)), formatRatios(ratios), atMost(median(ratios), target, ""))
	return t, nil
}

// An overloadResult counts the outcomes of writes that the server may refuse.
type overloadResult struct {
	mu                         sync.Mutex
	offered, accepted, unknown int // scores; an unknown one got no answer from the store, and may have counted
	refusals                   []time.Duration
}

// overload sends scores at ten times the store's maximum rate. It sends batches, because the load generator cannot send
// so many one by one.
func overload(ctx context.Context, r *runner) (*table, error) {
	const times, batchSize = 10, 100
	players, connections := max(minPlayers, r.Players/10), max(1, r.Viewers/5)
	t := newTable(fmt.Sprintf("Overload: %s players, batches of %d on %s connections, aiming at %d times what the store takes", count(players), batchSize, count(connections), times),
		"Store", "Takes", "Offered", "Taken", "Unanswered by the store", "Refusal p50", "Refusal p99", "Another's read, p99", "Memory before", "Peak")
	return t, r.eachStore(func(kind store) error {
		s, err := r.deployBoard(ctx, kind, "flooded", boardSpec{}, players)
		if err != nil {
			return err
		}
		normal, err := runFor(ctx, r.Duration, r.stream(s, addBatch))
		before, failure := residentMemory(ctx, s.node.PID())
		if err = errors.Join(err, failure); err != nil {
			return err
		}

		var f overloadResult
		plan := schedule{start: time.Now(), interval: time.Duration(float64(time.Second) / (times * normal[0].rate))}
		reads, peak, err := r.withProbe(ctx, s, func(ctx context.Context) error {
			return distribute(ctx, s.node.Addr(), connections, int(r.Duration/plan.interval)+1, func(ctx context.Context, c *client, i int) error {
				if err := sleep(ctx, time.Until(plan.due(int64(i)+1))); err != nil || i > 0 && time.Since(plan.start) > r.Duration {
					return err
				}
				return f.send(c, r.stream(s, addBatch).template())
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
		takes, offered := normal[0].rate*batchSize, float64(f.offered)/r.Duration.Seconds()
		t.add(s.title, perSecond(takes), fmt.Sprintf("%s (%.1f ×)", perSecond(offered), offered/takes), perSecond(float64(f.accepted)/elapsed.Seconds()),
			count(f.unknown), refusals[0], refusals[1], millis(reads.p99), megabytes(before), megabytes(peak))
		return f.verify(ctx, s)
	})
}

func (f *overloadResult) send(c *client, batch *template) error {
	sent := time.Now()
	reply, err := c.exchange(batch.next(), "")
	if err != nil {
		return err
	}
	took, size := time.Since(sent), len(batch.players)
	accepted, refused, unknown := bytes.Count(reply, []byte(`"rank":`)), bytes.Count(reply, []byte(`"overloaded"`)), bytes.Count(reply, []byte(`"store_unavailable"`))
	if bytes.HasPrefix(reply, []byte(`{"error"`)) {
		refused, unknown = refused*size, unknown*size
	}
	if accepted+refused+unknown != size {
		return fmt.Errorf("neither taken nor refused for load: %.500s", reply)
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	f.offered, f.accepted, f.unknown = f.offered+size, f.accepted+accepted, f.unknown+unknown
	if refused == size {
		f.refusals = append(f.refusals, took)
	}
	return nil
}

// verify checks that the board gained every accepted score, and no refused one.
func (f *overloadResult) verify(ctx context.Context, s *deployment) error {
	var gained int64
	for offset := 0; offset < len(s.board.scores); offset += pageSize {
		p, err := s.board.read(ctx, s.node, fmt.Sprintf("limit=%d&offset=%d", pageSize, offset))
		if err != nil {
			return err
		}
		for i, row := range p.Entries {
			gained += row.Score - s.board.scores[offset+i].Load() // a different player's initial score, but the sum is the same
		}
	}
	if least := int64(f.accepted) * addBatch.points; gained < least || gained > least+int64(f.unknown)*addBatch.points {
		return fmt.Errorf("wrong board: it gained %d points from %d scores taken and %d unanswered", gained, f.accepted, f.unknown)
	}
	return nil
}
