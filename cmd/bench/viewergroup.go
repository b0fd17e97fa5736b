package main

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/errgroup"
)

// A viewerGroup is a set of connected viewers, each of which tracks one number from its frames.
type viewerGroup struct {
	values   []viewerValue
	ctx      context.Context // ends with the first failure
	fail     context.CancelCauseFunc
	watchers sync.WaitGroup
}

type viewerValue struct {
	value   atomic.Int64
	changed atomic.Pointer[time.Time]
}

// A frameField selects the number to track: the one after key, in frames that start with frame.
type frameField struct{ frame, key string }

var (
	ownRank    = frameField{`{"type":"me"`, `"rank":`}
	firstScore = frameField{`{"type":"snapshot"`, `"score":`}
	boardSize  = frameField{`{"type":"snapshot"`, `"total":`}
)

// connectViewers connects n viewers, parallelJoins at a time. The caller must close the group, even after an error.
func (s *deployment) connectViewers(ctx context.Context, n, parallelJoins int, field frameField, query func(i int) string) (*viewerGroup, error) {
	g := &viewerGroup{values: make([]viewerValue, n)}
	g.ctx, g.fail = context.WithCancelCause(ctx)
	path := s.board.path + "/live?token=" + sign(tokenSecret, jwt.MapClaims{"boards": []string{"*"}}) + "&"
	var joins errgroup.Group
	joins.SetLimit(parallelJoins)
	for i := range n {
		joins.Go(func() error {
			v, err := upgrade(g.ctx, s.node.Addr(), path+query(i))
			if err != nil {
				g.fail(err)
				return err
			}
			g.watchers.Go(func() { g.fail(g.values[i].track(v, field)) })
			return nil
		})
	}
	return g, joins.Wait()
}

func (s *viewerValue) track(v *viewer, field frameField) error {
	for {
		text, err := v.nextText()
		if err != nil {
			return fmt.Errorf("a viewer was cut off: %w", err)
		}
		if !bytes.HasPrefix(text, []byte(field.frame)) {
			continue
		}
		value, err := number(text, field.key)
		if err != nil {
			return err
		}
		if value != s.value.Load() {
			s.changed.Store(new(time.Now()))
			s.value.Store(value)
		}
	}
}

func (g *viewerGroup) close() {
	g.fail(nil)
	g.watchers.Wait()
}

// awaitValues waits until every viewer has the wanted number, and returns how long after since they received it.
func (g *viewerGroup) awaitValues(since time.Time, want func(i int) int64) (sample, error) {
	wrong := 0
	err := pollUntil(g.ctx, ioTimeout, func() (bool, error) {
		for wrong = 0; wrong < len(g.values) && g.values[wrong].value.Load() == want(wrong); {
			wrong++
		}
		return wrong == len(g.values), context.Cause(g.ctx)
	})
	if err != nil {
		return sample{}, fmt.Errorf("%w; the first %d of %d viewers were right", err, wrong, len(g.values))
	}
	delays := make([]time.Duration, max(1, len(g.values)))
	for i := range g.values {
		delays[i] = max(0, g.values[i].changed.Load().Sub(since))
	}
	return sampleOf(delays, time.Since(since)), nil
}

// followers are viewers who each follow their own player, spread evenly over the board.
type followers struct {
	*viewerGroup
	board *board
}

// follow connects n followers, and returns once each has its rank. The caller must close them, even after an error.
func (r *runner) follow(ctx context.Context, s *deployment, n int) (f followers, err error) {
	f.board = s.board
	f.viewerGroup, err = s.connectViewers(ctx, n, r.Connections, ownRank, func(i int) string { return "limit=10&me=" + playerID(i*len(s.board.scores)/n) })
	if err == nil {
		_, err = f.awaitRanks(time.Now())
	}
	return f, err
}

func (f followers) awaitRanks(since time.Time) (sample, error) {
	rank := f.board.ranks()
	return f.awaitValues(since, func(i int) int64 { return rank(i * len(f.board.scores) / len(f.values)) })
}
