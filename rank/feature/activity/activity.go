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

	defaultPeriods = 30

	// maxInlineSteps is how many steps a reader would rather take than be told that a range is settling.
	maxInlineSteps = 5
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
func (f *Feature) Report(ctx context.Context, name string, r Range) (*Report, error) {
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*Report, error) { return f.report(ctx, b, r) })
}

func (f *Feature) report(ctx context.Context, b *rank.Board, r Range) (*Report, error) {
	w, periods, err := f.periodsOf(b, r)
	if err != nil {
		return nil, err
	}
	statuses := make([]*shardStatus, b.Shards)
	err = rank.EachShard(b, func(shard int) (err error) {
		statuses[shard], err = f.catchUp(ctx, index{w, f.host, shard}, periods)
		return err
	})
	if err != nil {
		return nil, err
	}

	report := &Report{Periods: make([]Period, len(periods)), InAll: new(0), InAny: new(0)}
	for i, period := range periods {
		report.Periods[i].Period = w.Calendar.Label(w.Calendar.At(period))
	}
	for _, s := range statuses {
		for i, size := range s.sizes {
			if s.settled {
				size = s.counts[i].players // of the same instant as the overlap
			}
			report.Periods[i].Players += size
		}
		inAll, inAny := overlap(periods[0], s.counts)
		*report.InAll, *report.InAny = *report.InAll+inAll, *report.InAny+inAny
		report.Settling, report.Stale = report.Settling || !s.settled, report.Stale || s.stale
	}
	if report.Settling {
		report.InAll, report.InAny = nil, nil
		if !report.Stale {
			f.host.Hurry(b, indexTask, w.ID)
		}
	}
	return report, nil
}

// periodsOf returns the starts of a range's periods.
func (f *Feature) periodsOf(b *rank.Board, r Range) (w *rank.Window, periods []int64, err error) {
	if w, err = b.Window(r.Window); err != nil {
		return nil, nil, err
	}
	if w.Kind != rank.Fixed {
		return nil, nil, rank.CodeInvalid.New("activity needs a window with every and no carry, and %q is not one", w.Name)
	}
	now := f.host.Now()
	slot, err := w.Find(r.To, now)
	if err != nil {
		return nil, nil, err
	}
	first, most := rank.Slot{Period: min(slot.Period, max(0, w.Oldest(now)))}, defaultPeriods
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

// A shardStatus is what one shard has for a range, at one instant.
type shardStatus struct {
	sizes     []int
	counts    []*periodCounts
	cursor    cursor
	untracked []int64 // periods that have players
	scanned   bool    // every period that has players
	backlog   int     // rows and movements still to take in
	settled   bool
	stale     bool

	// inconsistent is set if a period lost its rows to keep, which was then raised.
	inconsistent bool
}

// catchUp surveys a shard, once its index has caught up if that is quick.
func (f *Feature) catchUp(ctx context.Context, x index, periods []int64) (*shardStatus, error) {
	s, err := x.status(ctx, periods)
	if err == nil && s.inconsistent && !s.stale {
		f.host.Log().Warn("an activity index disagrees with its periods, and is made afresh", "board", x.Board.Name, "window", x.Name)
		if err = x.reset(ctx, s.cursor); err == nil || errors.Is(err, rank.ErrContended) {
			s, err = x.status(ctx, periods)
		}
	}
	if err != nil || s.settled || s.stale {
		return s, err
	}
	if err = x.track(ctx, s.untracked); err != nil {
		return nil, err
	}
	for i := 0; i < maxInlineSteps && s.backlog < maxInlineSteps*rowsPerStep; i++ {
		now := f.host.Now()
		next, err := x.step(ctx, now)
		if err != nil && !errors.Is(err, rank.ErrContended) {
			return nil, err
		}
		if err == nil && !next.Equal(now) {
			// Any movement now waiting is of a write that came after this request.
			if s, err = x.status(ctx, periods); err == nil {
				s.settled = s.scanned && !s.inconsistent
			}
			return s, err
		}
	}
	return s, nil
}

func (x index) status(ctx context.Context, periods []int64) (*shardStatus, error) {
	queries := []store.Query{{Op: store.Get, Table: x.Progress(), ID: cursorID}, {Op: store.Size, Table: x.changes()}}
	for _, period := range periods {
		queries = append(queries, store.Query{Op: store.Size, Table: x.rows(period)})
	}
	for _, table := range []store.Table{x.tracked(), x.counts()} {
		for _, period := range periods {
			queries = append(queries, store.Query{Op: store.Get, Table: table, ID: periodID(period)})
		}
	}
	answers, head, err := x.host.Shard(x.Board, x.shard).ReadOrStale(ctx, queries...)
	if err != nil {
		return nil, err
	}
	queued, n := answers[1].Count, len(periods)
	s := &shardStatus{cursor: x.parseCursor(answers[0].Value), backlog: queued, scanned: true, stale: head.Stale}
	for i, period := range periods {
		size, state, t := answers[2+i].Count, answers[2+n+i].Value, parseCounts(answers[2+2*n+i].Value)
		s.sizes, s.counts = append(s.sizes, size), append(s.counts, t)
		switch {
		case isScanned(state):
			s.inconsistent = s.inconsistent || queued == 0 && t.players != size
		case state != "":
			s.scanned, s.backlog = false, s.backlog+size
		case size > 0:
			s.scanned, s.backlog, s.untracked = false, s.backlog+size, append(s.untracked, period)
		}
	}
	s.settled = s.scanned && queued == 0 && !s.inconsistent
	return s, nil
}
