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
	// openingBest is the best score of a new board.
	openingBest = lead + leaders - 1

	kilobytesAViewer = 13
)

// delayTargets are multiples of the p99 of bare sockets, by writes a second.
var delayTargets = map[int]float64{2: 1.3, 100: 1.4}

// A stage is where viewers watch a board while it is written to.
type stage struct {
	pid     int // of the watched server
	join    func(context.Context) (*viewer, error)
	written string
	writers int // many, so that a slow reply holds up no later write
	write   func(c *client, best int64) error
	deaf    int // how many of the viewers never read
}

// A show is the rounds on one kind of stage.
type show struct {
	name   string
	setUp  func(context.Context) (stage, error)
	delays series
	memory []float64 // how far the watched server's resident set grew, for each viewer

	// A peer that leaves viewers behind is a result, where a server of ours fails the run.
	peer, leftBehind bool
}

// times divides each round's p99 by that of the same round of other.
func (s *show) times(other *show) (ratios []float64) {
	for round := range s.delays {
		ratios = append(ratios, s.delays[round].p99.Seconds()/other.delays[round].p99.Seconds())
	}
	return ratios
}

// fanOut times every pair of a write and a viewer. Each round has new processes, so that their growth is the viewers' doing.
func fanOut(ctx context.Context, l *lab) (*table, error) {
	t := newTable(fmt.Sprintf("Write to screen: %s viewers of a top 10 on one node, writes on another, nobody left behind", count(l.Viewers)),
		"Writes", "Server", "p50", "p99", "Times bare", "Target", "Memory a viewer", "Target")
	var peerMemory float64
	for _, rate := range l.WriteRates {
		bare, ours, peer := &show{name: "Bare sockets", setUp: l.bareStage}, &show{name: "Rankcast", setUp: l.realStage}, &show{name: "Centrifugo", setUp: l.centrifugoStage, peer: true}
		shows := []*show{bare, ours}
		if l.Centrifugo != "" {
			shows = append(shows, peer)
		}
		if err := l.performInTurns(ctx, rate, shows...); err != nil {
			return nil, err
		}
		add := func(s *show, delayTarget string, memory float64, memoryTarget string) {
			t.add(perSecond(float64(rate)), s.name, millis(s.delays.p50()), millis(s.delays.p99()), spread(s.times(bare)), delayTarget, kilobytes(memory), memoryTarget)
		}
		memory := median(ours.memory)
		add(bare, "", median(bare.memory), "")
		add(ours, atMost(median(ours.times(bare)), delayTargets[rate], ""), memory, atMost(memory/1e3, kilobytesAViewer, " KB"))
		if peer.leftBehind {
			t.add(perSecond(float64(rate)), peer.name, "cut viewers off")
		} else if l.Centrifugo != "" {
			// The peer is never started afresh, so only its first round shows what viewers cost it.
			peerMemory = cmp.Or(peerMemory, peer.memory[0])
			behind := median(peer.times(ours))
			add(peer, fmt.Sprintf("%.2f × Rankcast; %s", behind, atLeast(behind, 1, " ×")), peerMemory,
				fmt.Sprintf("%.2f × Rankcast; %s", peerMemory/memory, atLeast(peerMemory/memory, 3, " ×")))
		}
	}
	return t, nil
}

func (l *lab) bareStage(ctx context.Context) (stage, error) {
	node, err := l.floor(ctx, bareSockets)
	if err != nil {
		return stage{}, err
	}
	return l.stageOn(node, node, ""), nil
}

// realStage keeps each player's best, so a frame tells the latest write in it however writes overtake each other.
func (l *lab) realStage(ctx context.Context) (stage, error) {
	nodes, _, err := l.nodes(ctx, onRedis, 2)
	if err != nil {
		return stage{}, err
	}
	b, err := newBoard(ctx, nodes[0], "stage", recipe{settings: `"public":true,"operator":"best"`}, leaders)
	if err != nil {
		return stage{}, err
	}
	return l.stageOn(nodes[0], nodes[1], b.path), nil
}

func (l *lab) stageOn(watched, written *servertest.Node, path string) stage {
	return stage{
		pid: watched.PID(), written: written.Addr(), writers: l.Connections,
		join: func(ctx context.Context) (*viewer, error) { return join(ctx, watched.Addr(), path+"/live?limit=10") },
		write: func(c *client, best int64) error {
			_, err := c.send(writeKey, http.MethodPost, path+"/scores", fmt.Sprintf(`{"player":%q,"score":%d}`, playerID(0), best))
			return err
		},
	}
}

func (l *lab) performInTurns(ctx context.Context, rate int, shows ...*show) error {
	for range l.Rounds {
		for _, s := range shows {
			err := l.perform(ctx, s, rate)
			if s.peer && errors.Is(err, errLeftBehind) {
				l.say("%s: %v", s.name, err)
				s.leftBehind, err = true, nil
			}
			if err = errors.Join(err, l.sweep()); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

// perform adds a round to a show.
func (l *lab) perform(ctx context.Context, show *show, rate int) error {
	s, err := show.setUp(ctx)
	if err != nil {
		return err
	}
	before, err := resident(ctx, s.pid)
	if err != nil {
		return err
	}

	s.writers = min(s.writers, rate) // a server hangs up on a connection that stays unused
	plan := &schedule{interval: time.Second / time.Duration(rate)}
	plan.writes = max(1, int64(l.Duration/plan.interval))
	viewers := make([]*viewer, l.Viewers)
	after, err := s.play(ctx, plan, viewers, l.Connections)
	if err != nil {
		return err
	}
	show.delays = append(show.delays, sampleOf(plan.delays(viewers), l.Duration))
	show.memory = append(show.memory, (after-before)/float64(l.Viewers))
	return nil
}

// play seats the viewers, writes, and waits until all who read have seen the last write.
// It returns the watched server's resident set, read before they leave.
func (s stage) play(ctx context.Context, plan *schedule, viewers []*viewer, doors int) (float64, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil) // which closes every socket

	var watchers sync.WaitGroup
	var door errgroup.Group
	door.SetLimit(doors)
	for i := range viewers {
		door.Go(func() (err error) {
			if viewers[i], err = s.join(ctx); err != nil {
				fail(err)
				return err
			}
			if i < s.deaf {
				return nil
			}
			watchers.Go(func() {
				if err := viewers[i].watch(openingBest, openingBest+plan.writes); err != nil {
					fail(err)
				}
			})
			return nil
		})
	}
	if door.Wait() == nil {
		plan.start = time.Now().Add(min(plan.length()/5, time.Second)) // time for the dust of joining to settle
		err := deal(ctx, s.written, s.writers, int(plan.writes), func(ctx context.Context, c *client, i int) error {
			n := int64(i) + 1
			if err := sleep(ctx, time.Until(plan.due(n))); err != nil {
				return err
			}
			return s.write(c, openingBest+n)
		})
		if err != nil {
			fail(err)
		}
	}
	watchers.Wait()
	if err := context.Cause(ctx); err != nil {
		return 0, err
	}
	return resident(ctx, s.pid)
}

// A schedule says when each write is due. Write n, counted from 1, raises the best score to openingBest + n.
type schedule struct {
	start    time.Time
	interval time.Duration
	writes   int64
}

func (s *schedule) length() time.Duration { return time.Duration(s.writes) * s.interval }

func (s *schedule) due(n int64) time.Time { return s.start.Add(time.Duration(n-1) * s.interval) }

// delays run from when a write was due, so that a late sender hides nothing,
// until a viewer's first frame that showed it or a later one.
func (s *schedule) delays(viewers []*viewer) []time.Duration {
	delays := make([]time.Duration, 0, len(viewers)*int(s.writes))
	for _, v := range viewers {
		n := int64(1)
		for _, seen := range v.sightings {
			for ; openingBest+n <= seen.best; n++ {
				delays = append(delays, seen.at.Sub(s.due(n)))
			}
		}
	}
	return delays
}
