package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"
)

// A series is one sample from each round.
type series []sample

func (s series) rate() float64 { return median(each(s, func(x sample) float64 { return x.rate })) }
func (s series) p50() time.Duration {
	return median(each(s, func(x sample) time.Duration { return x.p50 }))
}

func (s series) p99() time.Duration {
	return median(each(s, func(x sample) time.Duration { return x.p99 }))
}

// ratiosTo divides each round's rate by the baseline's rate in the same round.
func (s series) ratiosTo(baseline series) []float64 {
	ratios := make([]float64, len(s))
	for round := range s {
		ratios[round] = s[round].rate / baseline[round].rate
	}
	return ratios
}

// interleave runs every group of streams once in each round, so that changes in the machine's speed affect all groups
// alike. The order is random, because a server may still be busy after its run. It returns a series for each stream, in
// order.
func (r *runner) interleave(ctx context.Context, groups ...[]stream) ([]series, error) {
	return r.takeTurns(len(groups), func(group int) ([]sample, error) { return runFor(ctx, r.Duration, groups[group]...) })
}

// takeTurns is interleave for any measurements.
func (r *runner) takeTurns(turns int, measure func(turn int) ([]sample, error)) (results []series, err error) {
	for range r.Rounds {
		samples := make([][]sample, turns)
		for _, turn := range rand.Perm(turns) {
			if samples[turn], err = measure(turn); err != nil {
				return nil, err
			}
		}
		for i, got := range slices.Concat(samples...) {
			if i == len(results) {
				results = append(results, nil)
			}
			results[i] = append(results[i], got)
		}
	}
	return results, nil
}

// oneEach puts each stream in its own group.
func oneEach(streams []stream) [][]stream { return slices.Collect(slices.Chunk(streams, 1)) }

// withBaseline interleaves the groups with the bare handler, which always gets the same GET request.
func (r *runner) withBaseline(ctx context.Context, baselineConnections int, groups ...[]stream) (baseline series, results []series, err error) {
	bare, err := r.startHelper(ctx, bareHandler)
	if err != nil {
		return nil, nil, err
	}
	defer bare.Kill()

	results, err = r.interleave(ctx, slices.Insert(groups, 0, []stream{{topTen, bare.Addr(), groups[0][0].board, baselineConnections}})...)
	if err != nil {
		return nil, nil, err
	}
	return results[0], results[1:], nil
}

// measure runs the calls together against a deployment, each on its own connections. If they write, it verifies the
// board.
func (r *runner) measure(ctx context.Context, s *deployment, connections int, calls ...call) (baseline series, results []series, err error) {
	var wrote bool
	streams := each(calls, func(c call) stream {
		wrote = wrote || c.points != 0
		return stream{c, s.node.Addr(), s.board, connections}
	})
	baseline, results, err = r.withBaseline(ctx, connections, streams)
	if err == nil && wrote {
		err = s.board.verify(ctx, s.node)
	}
	return baseline, results, err
}
