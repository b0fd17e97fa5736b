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

// A house is viewers who each keep one number up to date, until it is closed.
type house struct {
	seats    []seat
	ctx      context.Context // ends with the first failure
	fail     context.CancelCauseFunc
	watchers sync.WaitGroup
}

type seat struct {
	value   atomic.Int64
	changed atomic.Pointer[time.Time]
}

// An interest is the number that a viewer keeps: that after key, in frames of a type.
type interest struct{ frame, key string }

var (
	ownRank    = interest{`{"type":"me"`, `"rank":`}
	firstScore = interest{`{"type":"snapshot"`, `"score":`}
	boardSize  = interest{`{"type":"snapshot"`, `"total":`}
)

// admit connects n viewers, through so many doors at a time. The caller closes the house, even after an error.
func (s *site) admit(ctx context.Context, n, doors int, in interest, query func(i int) string) (*house, error) {
	h := &house{seats: make([]seat, n)}
	h.ctx, h.fail = context.WithCancelCause(ctx)
	path := s.board.path + "/live?token=" + sign(tokenSecret, jwt.MapClaims{"boards": []string{"*"}}) + "&"
	var door errgroup.Group
	door.SetLimit(doors)
	for i := range n {
		door.Go(func() error {
			v, err := upgrade(h.ctx, s.node.Addr(), path+query(i))
			if err != nil {
				h.fail(err)
				return err
			}
			h.watchers.Go(func() { h.fail(h.seats[i].keep(v, in)) })
			return nil
		})
	}
	return h, door.Wait()
}

func (s *seat) keep(v *viewer, in interest) error {
	for {
		text, err := v.nextText()
		if err != nil {
			return fmt.Errorf("a viewer was cut off: %w", err)
		}
		if !bytes.HasPrefix(text, []byte(in.frame)) {
			continue
		}
		value, err := number(text, in.key)
		if err != nil {
			return err
		}
		if value != s.value.Load() {
			s.changed.Store(new(time.Now()))
			s.value.Store(value)
		}
	}
}

func (h *house) close() {
	h.fail(nil)
	h.watchers.Wait()
}

// catchUp waits until every viewer has the right number, and returns how long after a moment they got it.
func (h *house) catchUp(since time.Time, want func(i int) int64) (sample, error) {
	wrong := 0
	err := await(h.ctx, patience, func() (bool, error) {
		for wrong = 0; wrong < len(h.seats) && h.seats[wrong].value.Load() == want(wrong); {
			wrong++
		}
		return wrong == len(h.seats), context.Cause(h.ctx)
	})
	if err != nil {
		return sample{}, fmt.Errorf("%w; the first %d of %d viewers were right", err, wrong, len(h.seats))
	}
	delays := make([]time.Duration, max(1, len(h.seats)))
	for i := range h.seats {
		delays[i] = max(0, h.seats[i].changed.Load().Sub(since))
	}
	return sampleOf(delays, time.Since(since)), nil
}

// followers are viewers who each follow their own player, spread evenly over the board.
type followers struct {
	*house
	board *board
}

// follow returns once each has their rank. The caller closes the house, even after an error.
func (l *lab) follow(ctx context.Context, s *site, n int) (f followers, err error) {
	f.board = s.board
	f.house, err = s.admit(ctx, n, l.Connections, ownRank, func(i int) string { return "limit=10&me=" + playerID(i*len(s.board.scores)/n) })
	if err == nil {
		_, err = f.haveRanks(time.Now())
	}
	return f, err
}

func (f followers) haveRanks(since time.Time) (sample, error) {
	rank := f.board.ranks()
	return f.catchUp(since, func(i int) int64 { return rank(i * len(f.board.scores) / len(f.seats)) })
}
