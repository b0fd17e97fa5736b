package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A call is a kind of request. Each time that it is sent, {player} in its path
// or body is a random player, and {id} is new.
type call struct {
	method, path, body string // the path is under the board's

	ranks  int   // how many a right reply holds
	points int64 // what it adds to the player
	among  int   // if set, the player is one of the first so many
}

// A stream is connections that each repeat a call as soon as it is answered.
type stream struct {
	call
	addr        string
	board       *board
	connections int
}

// A sample is how a stream fared.
type sample struct {
	rate     float64
	p50, p99 time.Duration
}

func sampleOf(latencies []time.Duration, elapsed time.Duration) sample {
	slices.Sort(latencies)
	return sample{float64(len(latencies)) / elapsed.Seconds(), percentile(latencies, 50), percentile(latencies, 99)}
}

// drive runs the streams together, for an untimed warm-up and then for duration.
// It waits for every reply, so the boards then know exactly what was added.
func drive(ctx context.Context, duration time.Duration, streams ...stream) ([]sample, error) {
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now().Add(duration / 5)
	latencies := make([][][]time.Duration, len(streams))
	for i, s := range streams {
		latencies[i] = make([][]time.Duration, s.connections)
		for j := range s.connections {
			group.Go(func() (err error) {
				if latencies[i][j], err = s.repeat(ctx, start, duration); err != nil {
					return fmt.Errorf("%s %s: %w", s.method, s.path, err)
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	elapsed := time.Since(start)
	return each(latencies, func(l [][]time.Duration) sample { return sampleOf(slices.Concat(l...), elapsed) }), nil
}

// lastID makes retry ids that no run of a stream shares with another.
var lastID atomic.Int64

// repeat works one connection, and returns the latency of each reply that came after start: one at least.
func (s stream) repeat(ctx context.Context, start time.Time, duration time.Duration) ([]time.Duration, error) {
	c, err := dial(ctx, s.addr, time.Until(start)+duration)
	if err != nil {
		return nil, err
	}
	defer c.close()

	playerHole, idHole := strings.Repeat("#", playerDigits), strings.Repeat("~", 16)
	widen := strings.NewReplacer("{player}", "p"+playerHole, "{id}", idHole).Replace
	request := encode(s.addr, s.method, s.board.path+widen(s.path), widen(s.body))
	playerField, idField := find(request, playerHole), find(request, idHole)
	players := cmp.Or(s.among, len(s.board.scores))

	var latencies []time.Duration
	for sent := time.Since(start); ; {
		player := rand.IntN(players)
		fill(playerField, int64(player))
		fill(idField, lastID.Add(1))

		reply, err := c.exchange(request, "2")
		if err != nil {
			return nil, err
		}
		if ranks := bytes.Count(reply, []byte(`rank":`)); ranks != s.ranks {
			return nil, fmt.Errorf("%d ranks, not %d, in %s", ranks, s.ranks, reply)
		}
		if s.points != 0 {
			s.board.scores[player].Add(s.points)
		}

		now := time.Since(start)
		if now >= 0 {
			latencies = append(latencies, now-sent)
		}
		if now >= duration {
			return latencies, nil
		}
		sent = now
	}
}

// find returns the bytes of request that hole takes up, if any.
func find(request []byte, hole string) []byte {
	at := bytes.Index(request, []byte(hole))
	if at < 0 {
		return nil
	}
	return request[at : at+len(hole)]
}

// fill writes n over field, with leading zeros.
func fill(field []byte, n int64) {
	for i := len(field) - 1; i >= 0; i, n = i-1, n/10 {
		field[i] = '0' + byte(n%10)
	}
}
