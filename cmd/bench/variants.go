package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
)

// A shape is a variant of the plain board. The two are compared on the same node.
type shape struct {
	name, title string
	spec        boardSpec
	pairs       []pair
	divisor     int // if set, divides the number of players, for a board that is slow to fill
}

// A pair is a call on a shape, and the call on the plain board to compare it with.
type pair struct {
	work          string
	shaped, plain call
	target        float64 // the lowest acceptable ratio of the two rates
}

// samePairs returns pairs that make the same call on both boards.
func samePairs(target float64, works ...workload) []pair {
	return each(works, func(w workload) pair { return pair{w.title, w.call, w.call, target} })
}

// where adds to a call's query.
func (c call) where(query string) call {
	if strings.Contains(c.path, "?") {
		c.path += "&" + query
	} else {
		c.path += "?" + query
	}
	return c
}

// with adds fields to each score in a call.
func (c call) with(extra string) call {
	c.body = strings.ReplaceAll(c.body, `"score":7`, `"score":7`+extra)
	return c
}

func newComparisonTable(title string) *table {
	return newTable(title, "Store", "Board", "Work", "Rate", "p99", "Plain", "Of plain", "Target")
}

func addComparison(t *table, s *deployment, board string, p pair, got, plain series) {
	ratios := got.ratiosTo(plain)
	t.add(s.title, board, p.work, perSecond(got.rate()), millis(got.p99()), perSecond(plain.rate()), formatRatios(ratios), atLeast(median(ratios), p.target, ""))
}

// compareShapes creates, measures and deletes each shape in turn.
func (r *runner) compareShapes(ctx context.Context, title string, shapes ...shape) (*table, error) {
	t := newComparisonTable(title)
	return t, r.eachSharedDeployment(ctx, func(plain *deployment) error {
		for _, sh := range shapes {
			r.logf("Measuring %s (%s)", sh.name, plain.name)
			if err := r.compareShape(ctx, t, plain, sh); err != nil {
				return err
			}
		}
		return plain.board.verify(ctx, plain.node)
	})
}

func (r *runner) compareShape(ctx context.Context, t *table, plain *deployment, sh shape) (err error) {
	s := plain
	if sh.spec.settings != "" || sh.spec.prefix != "" || sh.spec.extra != "" || sh.spec.score != nil {
		if s, err = plain.with(ctx, sh.name, sh.spec, max(minPlayers, r.Players/max(1, sh.divisor))); err != nil {
			return err
		}
		if err = errors.Join(s.settle(ctx, sh.pairs), r.awaitCopy(ctx, s)); err != nil {
			return err
		}
	}
	// Consecutive pairs with the same plain call share one measurement of it.
	for pairs := sh.pairs; len(pairs) > 0; {
		key := pairs[0].plain.key()
		n := slices.IndexFunc(append(slices.Clip(pairs), pair{}), func(p pair) bool { return p.plain.key() != key })
		streams := each(pairs[:n], func(p pair) stream { return r.stream(s, p.shaped.with(sh.spec.extra)) })
		results, err := r.interleave(ctx, oneEach(append(streams, r.stream(plain, pairs[0].plain)))...)
		if err != nil {
			return err
		}
		for i, p := range pairs[:n] {
			addComparison(t, s, sh.title, p, results[i], results[n])
		}
		pairs = pairs[n:]
	}
	if s == plain {
		return nil
	}
	if err := s.board.verify(ctx, s.node); err != nil {
		return err
	}
	return adminCall(ctx, s.node, http.MethodDelete, s.board.path, "", nil)
}

func (c call) key() string { return c.method + c.path + c.body }

// settle waits until no window that the pairs read has background work left.
func (s *deployment) settle(ctx context.Context, pairs []pair) error {
	for _, p := range pairs {
		if !strings.HasPrefix(p.shaped.path, topTen.where("window=").path) {
			continue
		}
		err := pollUntil(ctx, jobTimeout, func() (bool, error) {
			var reply struct {
				Settling bool `json:"settling"`
			}
			err := adminCall(ctx, s.node, http.MethodGet, s.board.path+p.shaped.path, "", &reply)
			return !reply.Settling, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
