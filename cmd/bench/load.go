package main

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A call is a kind of request. Its path and body may hold placeholders, which change each time it is sent. Each
// {player} is a different random player, {number} is the first player's number, {tenth} is that number divided by 10,
// and {id} is a new retry id.
type call struct {
	method, path, body string // the path is relative to the board's

	ranks          int                     // how many ranks a correct reply holds, or anyRanks
	points         int64                   // what it adds to each player
	from, among    int                     // if set, players are drawn from [from, from+among)
	rate           int                     // if set, a stream's requests a second
	maxConnections int                     // if set, limits a stream's connections
	token          func(player int) string // if set, sent in place of the write key

	// driver, if set, replaces the HTTP request.
	driver driver
}

// A driver returns a function that opens each of a stream's connections. They close when ctx ends.
type driver func(ctx context.Context, s stream) (connect func() (sender, error))

// A sender makes one request, checks the reply, and returns the players that the request named.
type sender func() (players []int, err error)

const anyRanks = -1

// A stream is a set of connections that repeat a call, either at the call's rate or as fast as replies come.
type stream struct {
	call
	addr        string
	board       *board
	connections int
}

// A sample is a stream's rate and latencies in one measurement.
type sample struct {
	rate            float64
	p50, p99, worst time.Duration
}

func sampleOf(latencies []time.Duration, elapsed time.Duration) sample {
	slices.Sort(latencies)
	return sample{float64(len(latencies)) / elapsed.Seconds(), percentile(latencies, 50), percentile(latencies, 99), percentile(latencies, 100)}
}

// runFor runs the streams together, for an untimed warm-up and then for duration.
func runFor(ctx context.Context, duration time.Duration, streams ...stream) ([]sample, error) {
	warmUp := min(duration/5, time.Second)
	return runDuring(ctx, warmUp, func(ctx context.Context) error { return sleep(ctx, warmUp+duration) }, streams...)
}

// runDuring runs the streams until work returns. It waits for every reply, so the boards' expected scores are then
// exact.
func runDuring(ctx context.Context, warmUp time.Duration, work func(context.Context) error, streams ...stream) ([]sample, error) {
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now().Add(warmUp)
	var stopped atomic.Bool
	latencies := make([][][]time.Duration, len(streams))
	for i, s := range streams {
		latencies[i] = make([][]time.Duration, s.connections)
		if s.driver == nil {
			s.driver = overHTTP
		}
		connect := s.driver(ctx, s)
		for j := range s.connections {
			group.Go(func() (err error) {
				if latencies[i][j], err = s.repeat(ctx, connect, j, start, &stopped); err != nil {
					return fmt.Errorf("%s %.80s: %w", s.method, s.path, err)
				}
				return nil
			})
		}
	}
	group.Go(func() error {
		defer stopped.Store(true)
		return work(ctx)
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	elapsed := time.Since(start)
	return each(latencies, func(l [][]time.Duration) sample { return sampleOf(slices.Concat(l...), elapsed) }), nil
}

// repeat sends requests on one connection, and returns the latencies of the replies after start, of which there is at
// least one. At a fixed rate, latency counts from when a request was due, which avoids coordinated omission.
func (s stream) repeat(ctx context.Context, connect func() (sender, error), connection int, start time.Time, stopped *atomic.Bool) ([]time.Duration, error) {
	send, err := connect()
	if err != nil {
		return nil, err
	}

	var latencies []time.Duration
	var gap time.Duration
	if s.rate > 0 {
		gap = time.Second / time.Duration(s.rate)
	}
	for sent := time.Since(start) + gap*time.Duration(connection); ; {
		if gap > 0 {
			if err := sleep(ctx, sent-time.Since(start)); err != nil {
				return nil, err
			}
		}
		players, err := send()
		if err != nil {
			return nil, err
		}
		if s.points != 0 {
			for _, player := range players {
				s.board.scores[player].Add(s.points)
			}
		}

		now := time.Since(start)
		if now >= 0 {
			if latencies = append(latencies, now-sent); stopped.Load() {
				return latencies, nil
			}
		}
		if sent += gap * time.Duration(s.connections); gap == 0 {
			sent = now
		}
	}
}

// distribute runs n jobs, numbered from 0, over several connections.
func distribute(ctx context.Context, addr string, connections, n int, job func(ctx context.Context, c *client, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for first := range min(connections, n) {
		group.Go(func() error {
			c, err := dial(ctx, addr)
			if err != nil {
				return err
			}
			defer c.close()
			for i := first; i < n && err == nil; i += connections {
				err = job(ctx, c, i)
			}
			return err
		})
	}
	return group.Wait()
}
