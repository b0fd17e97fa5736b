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

// over divides each round's rate by that of the same round of floor.
func (s series) over(floor series) []float64 {
	ratios := make([]float64, len(s))
	for round := range s {
		ratios[round] = s[round].rate / floor[round].rate
	}
	return ratios
}

// rotate gives each set of streams a turn in every round, so that a machine that slows
// down slows them all. The order is random, as a server may still be busy after its turn.
// It returns a series for each stream, in order.
func (l *lab) rotate(ctx context.Context, turns ...[]stream) (_ []series, err error) {
	results := make([]series, len(slices.Concat(turns...)))
	for range l.Rounds {
		samples := make([][]sample, len(turns))
		for _, turn := range rand.Perm(len(turns)) {
			if samples[turn], err = drive(ctx, l.Duration, turns[turn]...); err != nil {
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

// singly makes each stream a turn of its own.
func singly(streams []stream) [][]stream { return slices.Collect(slices.Chunk(streams, 1)) }

// besideFloor rotates with the floor, which always gets the same plain GET.
func (l *lab) besideFloor(ctx context.Context, floorConnections int, turns ...[]stream) (floor series, results []series, err error) {
	bare, err := l.floor(ctx, bareHandler)
	if err != nil {
		return nil, nil, err
	}
	defer bare.Kill()

	results, err = l.rotate(ctx, slices.Insert(turns, 0, []stream{{topTen, bare.Addr(), turns[0][0].board, floorConnections}})...)
	if err != nil {
		return nil, nil, err
	}
	return results[0], results[1:], nil
}

// measure sends calls to a site, each on its own connections, and checks the board if they changed it.
func (l *lab) measure(ctx context.Context, s *site, connections int, calls ...call) (floor series, results []series, err error) {
	var wrote bool
	streams := each(calls, func(c call) stream {
		wrote = wrote || c.points != 0
		return stream{c, s.node.Addr(), s.board, connections}
	})
	floor, results, err = l.besideFloor(ctx, connections, streams)
	if err == nil && wrote {
		err = s.board.verify(ctx, s.node)
	}
	return floor, results, err
}
