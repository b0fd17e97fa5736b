// Package activity counts the players who were active in each period of a window,
// and in all or any of a range of periods. Every figure is exact.
//
// The first request that covers a period scans its rows into an index. The index has a timeline
// for each player, and for each period the counts of the players who arrive and depart at its
// start. From then on the period is tracked: a write queues each change to it, and a task
// applies the changes. A range of tracked periods is answered from their counts alone.
// The task works in small steps and stores its cursor, so any node can resume it.
package activity

import (
	"context"
	"errors"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// MaxPeriods is the most periods that a range may have.
	MaxPeriods = 366

	defaultPeriods = 30

	// maxInlineSteps is how many steps of indexing a read takes itself. If more are needed, it says Settling.
	maxInlineSteps = 5
)

// A Range names periods as a client does. Whatever is empty is the default: the
// first window, up to now, and 30 periods.
type Range struct {
	Window, From, To string
}

// A Period has the number of visible players who scored in a period.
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

// Report returns the activity in a range. It reflects every write that was acknowledged before the call.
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
				size = s.counts[i].players // read at the same instant as InAll and InAny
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

// A shardStatus is one shard's rows and index for a range, read at one instant.
type shardStatus struct {
	sizes     []int
	counts    []*periodCounts
	cursor    cursor
	untracked []int64 // the periods that have players but are not tracked
	scanned   bool    // every period that has players has been scanned
	backlog   int     // how many rows and queued changes the index still lacks
	settled   bool
	stale     bool

	// inconsistent is set if a period's count differs from its number of rows. That happens
	// when keep drops a period, and is then raised to cover it again.
	inconsistent bool
}

// catchUp returns a shard's status. If the index is only a little behind, it first brings it up to date.
func (f *Feature) catchUp(ctx context.Context, x index, periods []int64) (*shardStatus, error) {
	s, err := x.status(ctx, periods)
	if err == nil && s.inconsistent && !s.stale {
		f.host.Log().Warn("an activity index does not match its periods, and is being rebuilt", "board", x.Board.Name, "window", x.Name)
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
			// Any change that is still queued comes from a write that began after this request.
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
