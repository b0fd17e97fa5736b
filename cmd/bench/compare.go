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

// ratiosTo divides each round's rate by that of the same round of floor.
func (s series) ratiosTo(baseline series) []float64 {
	ratios := make([]float64, len(s))
	for round := range s {
		ratios[round] = s[round].rate / baseline[round].rate
	}
	return ratios
}

// interleave gives each set of streams a turn in every round, so that a machine that slows
// down slows them all. The order is random, as a server may still be busy after its turn.
// It returns a series for each stream, in order.
func (r *runner) interleave(ctx context.Context, groups ...[]stream) (_ []series, err error) {
	results := make([]series, len(slices.Concat(groups...)))
	for range r.Rounds {
		samples := make([][]sample, len(groups))
		for _, group := range rand.Perm(len(groups)) {
			if samples[group], err = runFor(ctx, r.Duration, groups[group]...); err != nil {
				return nil, err
			}
		}
		round := slices.Concat(samples...)
		for i := range results {
			results[i] = append(results[i], round[i])
		}
	}
	return results, nil
}

// oneEach makes each stream a turn of its own.
func oneEach(streams []stream) [][]stream { return slices.Collect(slices.Chunk(streams, 1)) }

// withBaseline rotates with the floor, which always gets the same plain GET.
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

// measure sends calls to a site, each on its own connections, and checks the board if they changed it.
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
