package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/cmd/server/servertest"
)

const (
	// initialBest is the best score of a new board.
	initialBest = lead + leaders - 1

	targetKBPerViewer = 13
)

// delayTargets are multiples of the p99 of bare sockets, by writes a second.
var delayTargets = map[int]float64{2: 1.3, 100: 1.4}

// A fanoutTarget is a server, or a pair of nodes, on which viewers watch a board while it is written to.
type fanoutTarget struct {
	pid       int // of the server that the viewers connect to
	join      func(context.Context) (*viewer, error)
	writeAddr string
	writers   int // connections that write; several, so that a slow reply delays no later write
	write     func(c *client, best int64) error
	stalled   int // how many of the viewers never read
}

// A fanoutResult collects the measurements of one kind of target, one for each round.
type fanoutResult struct {
	name   string
	setUp  func(context.Context) (fanoutTarget, error)
	delays series
	memory []float64 // the growth of the server's resident memory, per viewer

	// If a peer drops viewers, the report says so. If Rankcast does, the run fails.
	peer, leftBehind bool
}

// p99RatiosTo divides each round's p99 by other's p99 in the same round.
func (s *fanoutResult) p99RatiosTo(other *fanoutResult) (ratios []float64) {
	for round := range s.delays {
		ratios = append(ratios, s.delays[round].p99.Seconds()/other.delays[round].p99.Seconds())
	}
	return ratios
}

// fanOut measures the delay from each write to each viewer. Each round starts new processes, so that their memory
// growth comes from the viewers alone.
func fanOut(ctx context.Context, r *runner) (*table, error) {
	t := newTable(fmt.Sprintf("Write to screen: %s viewers of a top 10 on one node, writes on another, nobody left behind", count(r.Viewers)),
		"Writes", "Server", "p50", "p99", "Times bare", "Target", "Memory a viewer", "Target")
	var peerMemory float64
	for _, rate := range r.WriteRates {
		bare, ours, peer := &fanoutResult{name: "Bare sockets", setUp: r.bareTarget}, &fanoutResult{name: "Rankcast", setUp: r.rankcastTarget}, &fanoutResult{name: "Centrifugo", setUp: r.centrifugoTarget, peer: true}
		results := []*fanoutResult{bare, ours}
		if r.Centrifugo != "" {
			results = append(results, peer)
		}
		if err := r.fanoutRounds(ctx, rate, results...); err != nil {
			return nil, err
		}
		add := func(s *fanoutResult, delayTarget string, memory float64, memoryTarget string) {
			t.add(perSecond(float64(rate)), s.name, millis(s.delays.p50()), millis(s.delays.p99()), formatRatios(s.p99RatiosTo(bare)), delayTarget, kilobytes(memory), memoryTarget)
		}
		memory := median(ours.memory)
		add(bare, "", median(bare.memory), "")
		add(ours, atMost(median(ours.p99RatiosTo(bare)), delayTargets[rate], ""), memory, atMost(memory/1e3, targetKBPerViewer, " KB"))
		if peer.leftBehind {
			t.add(perSecond(float64(rate)), peer.name, "cut viewers off")
		} else if r.Centrifugo != "" {
			// The peer is not restarted between rounds, so only its first round shows its memory per viewer.
			peerMemory = cmp.Or(peerMemory, peer.memory[0])
			behind := median(peer.p99RatiosTo(ours))
			add(peer, fmt.Sprintf("%.2f × Rankcast; %s", behind, atLeast(behind, 1, " ×")), peerMemory,
				fmt.Sprintf("%.2f × Rankcast; %s", peerMemory/memory, atLeast(peerMemory/memory, 3, " ×")))
		}
	}
	return t, nil
}

func (r *runner) bareTarget(ctx context.Context) (fanoutTarget, error) {
	node, err := r.startHelper(ctx, bareSockets)
	if err != nil {
		return fanoutTarget{}, err
	}
	return r.targetFor(node, node, ""), nil
}

// rankcastTarget uses the "best" operator, so that the top score identifies the latest write even if writes arrive out
// of order.
func (r *runner) rankcastTarget(ctx context.Context) (fanoutTarget, error) {
	nodes, _, err := r.nodes(ctx, onRedis, 2)
	if err != nil {
		return fanoutTarget{}, err
	}
	b, err := newBoard(ctx, nodes[0], "watched", boardSpec{settings: `"public":true,"operator":"best"`}, leaders)
	if err != nil {
		return fanoutTarget{}, err
	}
	return r.targetFor(nodes[0], nodes[1], b.path), nil
}

func (r *runner) targetFor(watched, written *servertest.Node, path string) fanoutTarget {
	return fanoutTarget{
		pid: watched.PID(), writeAddr: written.Addr(), writers: r.Connections,
		join: func(ctx context.Context) (*viewer, error) { return join(ctx, watched.Addr(), path+"/live?limit=10") },
		write: func(c *client, best int64) error {
			_, err := c.send(writeKey, http.MethodPost, path+"/scores", fmt.Sprintf(`{"player":%q,"score":%d}`, playerID(0), best))
			return err
		},
	}
}

func (r *runner) fanoutRounds(ctx context.Context, rate int, results ...*fanoutResult) error {
	for range r.Rounds {
		for _, s := range results {
			err := r.fanoutRound(ctx, s, rate)
			if s.peer && errors.Is(err, errLeftBehind) {
				r.logf("%s: %v", s.name, err)
				s.leftBehind, err = true, nil
			}
			if err = errors.Join(err, r.cleanUp()); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

// fanoutRound measures one round and adds it to result.
func (r *runner) fanoutRound(ctx context.Context, result *fanoutResult, rate int) error {
	s, err := result.setUp(ctx)
	if err != nil {
		return err
	}
	before, err := residentMemory(ctx, s.pid)
	if err != nil {
		return err
	}

	s.writers = min(s.writers, rate) // a server closes a connection that stays idle
	plan := &schedule{interval: time.Second / time.Duration(rate)}
	plan.writes = max(1, int64(r.Duration/plan.interval))
	viewers := make([]*viewer, r.Viewers)
	after, err := s.run(ctx, plan, viewers, r.Connections)
	if err != nil {
		return err
	}
	result.delays = append(result.delays, sampleOf(plan.delays(viewers), r.Duration))
	result.memory = append(result.memory, (after-before)/float64(r.Viewers))
	return nil
}

// run connects the viewers, sends the writes, and waits until every reading viewer has seen the last one. It returns
// the server's resident memory, measured while the viewers are connected.
func (s fanoutTarget) run(ctx context.Context, plan *schedule, viewers []*viewer, parallelJoins int) (float64, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil) // which closes every socket

	var watchers sync.WaitGroup
	var joins errgroup.Group
	joins.SetLimit(parallelJoins)
	for i := range viewers {
		joins.Go(func() (err error) {
			if viewers[i], err = s.join(ctx); err != nil {
				fail(err)
				return err
			}
			if i < s.stalled {
				return nil
			}
			watchers.Go(func() {
				if err := viewers[i].watch(initialBest, initialBest+plan.writes); err != nil {
					fail(err)
				}
			})
			return nil
		})
	}
	if joins.Wait() == nil {
		plan.start = time.Now().Add(min(plan.length()/5, time.Second)) // lets the server finish the work of the joins
		err := distribute(ctx, s.writeAddr, s.writers, int(plan.writes), func(ctx context.Context, c *client, i int) error {
			n := int64(i) + 1
			if err := sleep(ctx, time.Until(plan.due(n))); err != nil {
				return err
			}
			return s.write(c, initialBest+n)
		})
		if err != nil {
			fail(err)
		}
	}
	watchers.Wait()
	if err := context.Cause(ctx); err != nil {
		return 0, err
	}
	return residentMemory(ctx, s.pid)
}

// A schedule says when each write is due. Write n, counted from 1, raises the best score to initialBest + n.
type schedule struct {
	start    time.Time
	interval time.Duration
	writes   int64
}

func (s *schedule) length() time.Duration { return time.Duration(s.writes) * s.interval }

func (s *schedule) due(n int64) time.Time { return s.start.Add(time.Duration(n-1) * s.interval) }

// delays returns, for each viewer and write, the time until the first frame that showed that write or a later one. It
// counts from when the write was due, which avoids coordinated omission.
func (s *schedule) delays(viewers []*viewer) []time.Duration {
	delays := make([]time.Duration, 0, len(viewers)*int(s.writes))
	for _, v := range viewers {
		n := int64(1)
		for _, seen := range v.receipts {
			for ; initialBest+n <= seen.best; n++ {
				delays = append(delays, seen.at.Sub(s.due(n)))
			}
		}
	}
	return delays
}
