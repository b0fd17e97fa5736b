package main

import (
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
	watched, written *servertest.Node
	path             string
}

// fanOut times every pair of a write and a viewer. Each round has new processes, so that their growth is the viewers' doing.
func fanOut(ctx context.Context, l *lab) (*table, error) {
	t := newTable(fmt.Sprintf("Write to screen: %s viewers of a top 10 on one node, writes on another, nobody left behind", count(l.Viewers)),
		"Writes", "p50", "p99", "Bare p99", "Times bare", "Target", "Memory a viewer", "Bare", "Target")
	for _, rate := range l.WriteRates {
		var ours, bare series
		var ourMemory, bareMemory, ratios []float64
		for round := range l.Rounds {
			delays, memory, err := l.perform(ctx, l.bareStage, rate)
			if err != nil {
				return nil, fmt.Errorf("bare sockets: %w", err)
			}
			bare, bareMemory = append(bare, delays), append(bareMemory, memory)

			if delays, memory, err = l.perform(ctx, l.realStage, rate); err != nil {
				return nil, err
			}
			ours, ourMemory = append(ours, delays), append(ourMemory, memory)
			ratios = append(ratios, ours[round].p99.Seconds()/bare[round].p99.Seconds())
		}
		t.add(perSecond(float64(rate)), millis(ours.p50()), millis(ours.p99()), millis(bare.p99()),
			spread(ratios), atMost(median(ratios), delayTargets[rate], ""),
			kilobytes(median(ourMemory)), kilobytes(median(bareMemory)), atMost(median(ourMemory)/1e3, kilobytesAViewer, " KB"))
	}
	return t, nil
}

func (l *lab) bareStage(ctx context.Context) (stage, error) {
	node, err := l.floor(ctx, bareSockets)
	return stage{node, node, ""}, err
}

// realStage keeps each player's best, so a frame tells the latest write in it however writes overtake each other.
func (l *lab) realStage(ctx context.Context) (stage, error) {
	nodes, err := l.nodes(ctx, onRedis, 2)
	if err != nil {
		return stage{}, err
	}
	b, err := newBoard(ctx, nodes[0], "stage", `{"public":true,"operator":"best"}`, leaders)
	if err != nil {
		return stage{}, err
	}
	return stage{nodes[0], nodes[1], b.path}, nil
}

// perform runs one round. memory is how far the watched node's resident set grew, for each viewer.
func (l *lab) perform(ctx context.Context, setUp func(context.Context) (stage, error), rate int) (delays sample, memory float64, err error) {
	defer func() { err = errors.Join(err, l.sweep()) }()
	s, err := setUp(ctx)
	if err != nil {
		return sample{}, 0, err
	}
	before, err := resident(ctx, s.watched)
	if err != nil {
		return sample{}, 0, err
	}

	plan := &schedule{interval: time.Second / time.Duration(rate)}
	plan.writes = max(1, int64(l.Duration/plan.interval))
	viewers := make([]*viewer, l.Viewers)
	after, err := s.play(ctx, plan, viewers, l.Connections)
	if err != nil {
		return sample{}, 0, err
	}
	return sampleOf(plan.delays(viewers), l.Duration), (after - before) / float64(l.Viewers), nil
}

// play seats the viewers, writes, and waits until all have seen the last write.
// It returns the watched node's resident set, read before they leave.
func (s stage) play(ctx context.Context, plan *schedule, viewers []*viewer, writers int) (float64, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil) // which closes every socket

	var watchers sync.WaitGroup
	var door errgroup.Group
	door.SetLimit(writers)
	for i := range viewers {
		door.Go(func() (err error) {
			if viewers[i], err = join(ctx, s.watched.Addr(), s.path+"/live?limit=10", plan.length()+patience); err != nil {
				fail(err)
				return err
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
		if err := s.write(ctx, plan, int64(writers)); err != nil {
			fail(err)
		}
	}
	watchers.Wait()
	if err := context.Cause(ctx); err != nil {
		return 0, err
	}
	return resident(ctx, s.watched)
}

// write deals the writes out to many connections, so that a slow reply holds up no later write.
func (s stage) write(ctx context.Context, plan *schedule, connections int64) error {
	group, ctx := errgroup.WithContext(ctx)
	plan.start = time.Now().Add(plan.length() / 5) // time for the dust of joining to settle
	for first := range min(connections, plan.writes) {
		group.Go(func() error {
			c, err := dial(ctx, s.written.Addr(), 2*plan.length())
			if err != nil {
				return err
			}
			defer c.close()
			for n := first + 1; n <= plan.writes && err == nil; n += connections {
				select {
				case <-ctx.Done():
					return ctx.Err()
				case <-time.After(time.Until(plan.due(n))):
				}
				body := fmt.Sprintf(`{"player":%q,"score":%d}`, playerID(0), openingBest+n)
				_, err = c.exchange(encode(s.written.Addr(), http.MethodPost, s.path+"/scores", body), "2")
			}
			return err
		})
	}
	return group.Wait()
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
