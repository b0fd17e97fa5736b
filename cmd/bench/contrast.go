package main

import (
	"context"
	"net/http"
	"slices"
	"strings"
)

// A shape is a board that is set against the plain one, on the same node.
type shape struct {
	name, title string
	recipe      recipe
	pairs       []pair
	divisor     int // if set, it has that many times fewer players, as it is slow to fill
}

// A pair is a piece of work on a shape, and its counterpart on the plain board.
type pair struct {
	work          string
	shaped, plain call
	target        float64 // the least share of the plain rate
}

// alike pairs each of the named workloads with itself.
func alike(target float64, works ...workload) []pair {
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

func newContrast(title string) *table {
	return newTable(title, "Store", "Board", "Work", "Rate", "p99", "Plain", "Of plain", "Target")
}

func addContrast(t *table, s *site, board string, p pair, got, plain series) {
	ratios := got.over(plain)
	t.add(s.title, board, p.work, perSecond(got.rate()), millis(got.p99()), perSecond(plain.rate()), spread(ratios), atLeast(median(ratios), p.target, ""))
}

// contrast makes each shape in turn, and deletes it after.
func (l *lab) contrast(ctx context.Context, title string, shapes ...shape) (*table, error) {
	t := newContrast(title)
	return t, l.onEachStore(ctx, func(plain *site) error {
		for _, sh := range shapes {
			l.say("Measuring %s (%s)", sh.name, plain.name)
			if err := l.contrastShape(ctx, t, plain, sh); err != nil {
				return err
			}
		}
		return plain.board.verify(ctx, plain.node)
	})
}

func (l *lab) contrastShape(ctx context.Context, t *table, plain *site, sh shape) (err error) {
	s := plain
	if sh.recipe.settings != "" || sh.recipe.prefix != "" || sh.recipe.extra != "" || sh.recipe.score != nil {
		if s, err = plain.with(ctx, sh.name, sh.recipe, max(fewestPlayers, l.Players/max(1, sh.divisor))); err != nil {
			return err
		}
		if err = s.settle(ctx, sh.pairs); err != nil {
			return err
		}
	}
	// Pairs in a row that have one counterpart take their turns with it.
	for pairs := sh.pairs; len(pairs) > 0; {
		key := pairs[0].plain.key()
		n := slices.IndexFunc(append(slices.Clip(pairs), pair{}), func(p pair) bool { return p.plain.key() != key })
		streams := each(pairs[:n], func(p pair) stream { return l.stream(s, p.shaped.with(sh.recipe.extra)) })
		results, err := l.rotate(ctx, singly(append(streams, l.stream(plain, pairs[0].plain)))...)
		if err != nil {
			return err
		}
		for i, p := range pairs[:n] {
			addContrast(t, s, sh.title, p, results[i], results[n])
		}
		pairs = pairs[n:]
	}
	if s == plain {
		return nil
	}
	if err := s.board.verify(ctx, s.node); err != nil {
		return err
	}
	return ask(ctx, s.node, http.MethodDelete, s.board.path, "", nil)
}

func (c call) key() string { return c.method + c.path + c.body }

// settle waits until no window that the pairs read has background work left.
func (s *site) settle(ctx context.Context, pairs []pair) error {
	for _, p := range pairs {
		if !strings.HasPrefix(p.shaped.path, topTen.where("window=").path) {
			continue
		}
		err := await(ctx, longJob, func() (bool, error) {
			var reply struct {
				Settling bool `json:"settling"`
			}
			err := ask(ctx, s.node, http.MethodGet, s.board.path+p.shaped.path, "", &reply)
			return !reply.Settling, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
