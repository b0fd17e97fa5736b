// Package activity counts the players who were active in each period of a
// window, and in all or any of a range of them. Every figure is exact.
//
// The first request to cover a period has its rows scanned, once, into an index:
// a timeline for each player, and for each period a tally of the arrivals and
// departures at its start. From then on writers report each change, and any
// range of such periods is answered from its tallies alone. The work goes in
// small steps that leave their place in the store, so any node can take it over.
package activity

import (
	"context"
	"errors"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// MaxPeriods is the longest range.
	MaxPeriods = 366

	usualPeriods = 30

	// quickSteps is how many steps a reader would rather take than be told that a range is settling.
	quickSteps = 5
)

// A Range names periods as a client does. Whatever is empty is the default: the
// first window, up to now, and 30 periods.
type Range struct {
	Window, From, To string
}

// A Period is how many visible players scored in one.
type Period struct {
	Period  string `json:"period"`
	Players int    `json:"players"`
}

// A Report is the activity in a range, oldest first. InAll and InAny are nil while it is settling.
type Report struct {
	Periods  []Period `json:"periods"`
	InAll    *int     `json:"in_all"`
	InAny    *int     `json:"in_any"`
	Settling bool     `json:"settling,omitzero"`
	Stale    bool     `json:"stale,omitzero"`
}

// Report reflects every write that was acknowledged before it was called.
func (c *Counter) Report(ctx context.Context, name string, r Range) (*Report, error) {
	return rank.WithBoard(ctx, c.host, name, func(b *rank.Board) (*Report, error) { return c.report(ctx, b, r) })
}

func (c *Counter) report(ctx context.Context, b *rank.Board, r Range) (*Report, error) {
	w, periods, err := c.find(b, r)
	if err != nil {
		return nil, err
	}
	surveys := make([]*survey, b.Shards)
	err = rank.EachShard(b, func(shard int) (err error) {
		surveys[shard], err = c.settle(ctx, index{w, c.host, shard}, periods)
		return err
	})
	if err != nil {
		return nil, err
	}

	report := &Report{Periods: make([]Period, len(periods)), InAll: new(0), InAny: new(0)}
	for i, period := range periods {
		report.Periods[i].Period = w.Calendar.Label(w.Calendar.At(period))
	}
	for _, s := range surveys {
		for i, size := range s.sizes {
			if s.settled {
				size = s.tallies[i].players // of the same instant as the overlap
			}
			report.Periods[i].Players += size
		}
		inAll, inAny := overlap(periods[0], s.tallies)
		*report.InAll, *report.InAny = *report.InAll+inAll, *report.InAny+inAny
		report.Settling, report.Stale = report.Settling || !s.settled, report.Stale || s.stale
	}
	if report.Settling {
		report.InAll, report.InAny = nil, nil
		if !report.Stale {
			c.host.Hurry(b, indexTask, w.ID)
		}
	}
	return report, nil
}

// find returns the starts of a range's periods.
func (c *Counter) find(b *rank.Board, r Range) (w *rank.Window, periods []int64, err error) {
	if w, err = b.Window(r.Window); err != nil {
		return nil, nil, err
	}
	if w.Kind != rank.Fixed {
		return nil, nil, rank.CodeInvalid.New("activity needs a window with every and no carry, and %q is not one", w.Name)
	}
	now := c.host.Now()
	slot, err := w.Find(r.To, now)
	if err != nil {
		return nil, nil, err
	}
	first, most := rank.Slot{Period: min(slot.Period, max(0, w.Oldest(now)))}, usualPeriods
	if r.From != "" {
		if first, err = w.Find(r.From, now); err != nil {
			return nil, nil, err
		}
		most = MaxPeriods
	}
	if first.Period > slot.Period {
		return nil, nil, rank.CodeInvalid.New("from must not be after to, which is the current period unless given")
	}
	for periods = append(periods, slot.Period); slot.Period > first.Period && len(periods) < most; periods = append(periods, slot.Period) {
		slot = slot.Previous()
	}
	if r.From != "" && slot.Period > first.Period {
		return nil, nil, rank.CodeInvalid.New("from and to may span %d periods; narrow them, or use a window of longer periods", MaxPeriods)
	}
	slices.Reverse(periods)
	return w, periods, nil
}

// A survey is what one shard has for a range, at one instant.
type survey struct {
	sizes      []int
	tallies    []*tally
	place      place
	unfollowed []int64 // periods that have players
	scanned    bool    // every period that has players
	backlog    int     // rows and movements still to take in
	settled    bool
	stale      bool

	// disagrees is set if a period lost its rows to keep, which was then raised.
	disagrees bool
}

// settle surveys a shard, once its index has caught up if that is quick.
func (c *Counter) settle(ctx context.Context, x index, periods []int64) (*survey, error) {
	s, err := x.survey(ctx, periods)
	if err == nil && s.disagrees && !s.stale {
		c.host.Log().Warn("an activity index disagrees with its periods, and is made afresh", "board", x.Board.Name, "window", x.Name)
		if err = x.reset(ctx, s.place); err == nil || errors.Is(err, rank.ErrContended) {
			s, err = x.survey(ctx, periods)
		}
	}
	if err != nil || s.settled || s.stale {
		return s, err
	}
	if err = x.follow(ctx, s.unfollowed); err != nil {
		return nil, err
	}
	for i := 0; i < quickSteps && s.backlog < quickSteps*chunk; i++ {
		now := c.host.Now()
		next, err := x.step(ctx, now)
		if err != nil && !errors.Is(err, rank.ErrContended) {
			return nil, err
		}
		if err == nil && !next.Equal(now) {
			// Any movement now waiting is of a write that came after this request.
			if s, err = x.survey(ctx, periods); err == nil {
				s.settled = s.scanned && !s.disagrees
			}
			return s, err
		}
	}
	return s, nil
}

func (x index) survey(ctx context.Context, periods []int64) (*survey, error) {
	queries := []store.Query{{Op: store.Get, Table: x.Progress(), ID: placeID}, {Op: store.Size, Table: x.movements()}}
	for _, period := range periods {
		queries = append(queries, store.Query{Op: store.Size, Table: x.rows(period)})
	}
	for _, table := range []store.Table{x.followed(), x.tallies()} {
		for _, period := range periods {
			queries = append(queries, store.Query{Op: store.Get, Table: table, ID: periodID(period)})
		}
	}
	answers, head, err := x.host.Shard(x.Board, x.shard).ReadOrStale(ctx, queries...)
	if err != nil {
		return nil, err
	}
	moved, n := answers[1].Count, len(periods)
	s := &survey{place: x.parsePlace(answers[0].Value), backlog: moved, scanned: true, stale: head.Stale}
	for i, period := range periods {
		size, state, t := answers[2+i].Count, answers[2+n+i].Value, parseTally(answers[2+2*n+i].Value)
		s.sizes, s.tallies = append(s.sizes, size), append(s.tallies, t)
		switch {
		case isScanned(state):
			s.disagrees = s.disagrees || moved == 0 && t.players != size
		case state != "":
			s.scanned, s.backlog = false, s.backlog+size
		case size > 0:
			s.scanned, s.backlog, s.unfollowed = false, s.backlog+size, append(s.unfollowed, period)
		}
	}
	s.settled = s.scanned && moved == 0 && !s.disagrees
	return s, nil
}
