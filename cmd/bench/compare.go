package main

import (
	"context"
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

// inTurns gives the floor and the streams a turn each in every round, so that a
// machine that slows down slows both. The floor always gets the same plain GET.
func (l *lab) inTurns(ctx context.Context, floorConnections int, streams ...stream) (floor series, results []series, err error) {
	bare, err := l.floor(ctx, bareHandler)
	if err != nil {
		return nil, nil, err
	}
	defer bare.Kill()

	results = make([]series, len(streams))
	for range l.Rounds {
		samples, err := drive(ctx, l.Duration, stream{topTen, bare.Addr(), streams[0].board, floorConnections})
		if err != nil {
			return nil, nil, err
		}
		floor = append(floor, samples[0])

		if samples, err = drive(ctx, l.Duration, streams...); err != nil {
			return nil, nil, err
		}
		for i := range results {
			results[i] = append(results[i], samples[i])
		}
	}
	return floor, results, nil
}

// measure sends calls to a site, each on its own connections, and checks the board if they changed it.
func (l *lab) measure(ctx context.Context, s *site, connections int, calls ...call) (floor series, results []series, err error) {
	var wrote bool
	streams := each(calls, func(c call) stream {
		wrote = wrote || c.points != 0
		return stream{c, s.node.Addr(), s.board, connections}
	})
	floor, results, err = l.inTurns(ctx, connections, streams...)
	if err == nil && wrote {
		err = s.board.verify(ctx, s.node)
	}
	return floor, results, err
}
