package rank_test

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/standings"
	"github.com/rankcast/rankcast/rank/internal/window"
)

// A model is a board as the manual defines it: a list of scores for each
// player, from which every table is computed afresh. All its windows share a
// calendar, and it numbers the periods from the first that a score may be in.
type model struct {
	board.Settings
	calendar *window.Calendar
	starts   []int64
	now      func() time.Time
	rules    []rule
	facts    map[string][]fact // in order of arrival
	hidden   map[string]bool
}

// A rule is a window. Carry and weights are in tenths.
type rule struct {
	name         string
	kind         board.WindowKind
	keep, steps  int
	carry        int64
	weights      []int64
	source       *rule
	halvingHours float64
}

// A fact is a score, or else a correction of one window, period and segment.
type fact struct {
	aggregate
	segments        []string // "" is the whole board
	period, arrived int
	corrects        string
}

type aggregate struct {
	score, tiebreak int64
	at              int64 // of the score that counts; under add, of the first
	lastGain        int64 // under add, of the last that was not zero
}

// reached is when the player reached the score. Adding zero does not change it.
func (m *model) reached(t aggregate) int64 {
	if m.Operator != board.Add {
		return t.at
	}
	return cmp.Or(t.lastGain, t.at+1)
}

func (m *model) start(period int) int64 {
	for len(m.starts) <= period {
		m.starts = append(m.starts, m.calendar.At(m.starts[len(m.starts)-1]).End)
	}
	return m.starts[period]
}

func (m *model) period(at time.Time) int {
	for m.starts[len(m.starts)-1] <= at.Unix() {
		m.start(len(m.starts))
	}
	return sort.Search(len(m.starts), func(i int) bool { return m.starts[i] > at.Unix() }) - 1
}

func (m *model) current() int { return m.period(m.now()) }

func (m *model) label(period int) string { return m.calendar.Label(m.calendar.At(m.start(period))) }

func (r *rule) hasPeriods() bool { return r.kind == board.Fixed || r.kind == board.Carried }

func (r *rule) keeps(period, current int) bool { return r.keep == 0 || period > current-r.keep }

func directed(order board.Order, a, b int64) int {
	if order == board.Desc {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}

func (m *model) compare(a, b aggregate) int {
	order := directed(m.Order, a.score, b.score)
	for _, tiebreak := range m.Tiebreak { // at most one
		order = cmp.Or(order, directed(tiebreak.Order, a.tiebreak, b.tiebreak))
	}
	return order
}

// merge takes nil for no score.
func (m *model) merge(old *aggregate, next aggregate) *aggregate {
	switch {
	case old == nil:
	case m.Operator == board.Add:
		return &aggregate{old.score + next.score, old.tiebreak + next.tiebreak, min(old.at, next.at), max(old.lastGain, next.lastGain)}
	case m.Operator == board.Best && cmp.Or(m.compare(*old, next), cmp.Compare(old.at, next.at)) <= 0:
		return old
	case m.Operator == board.Latest && old.at > next.at:
		return old
	}
	return &next
}

// fold merges the facts of some periods. A period that was dropped takes no more.
func (m *model) fold(t *aggregate, r *rule, facts []fact, from, to int) *aggregate {
	for _, f := range facts {
		switch {
		case f.period < from || f.period > to || !r.keeps(f.period, f.arrived):
		case f.corrects == "" || f.corrects == r.name && r.kind == board.Carried:
			t = m.merge(t, f.aggregate)
		case f.corrects == r.name && r.kind == board.Sliding:
			t = &f.aggregate
		case f.corrects == r.name:
			t = &aggregate{f.score, t.tiebreak, t.at, t.lastGain}
		}
	}
	return t
}

func (m *model) factsIn(player, segment string) []fact {
	return slices.DeleteFunc(slices.Clone(m.facts[player]), func(f fact) bool { return !slices.Contains(f.segments, segment) })
}

// newestPeriod returns the period of a player's latest score in a segment.
func (m *model) newestPeriod(segment, player string) (period int) {
	for _, f := range m.factsIn(player, segment) {
		if f.corrects == "" {
			period = max(period, f.period)
		}
	}
	return period
}

func (m *model) aggregate(r *rule, period int, segment, player string) (t *aggregate) {
	facts, current := m.factsIn(player, segment), m.current()
	switch r.kind {
	case board.Fixed:
		return m.fold(nil, r, facts, period, period)
	case board.Sliding:
		return m.fold(nil, r, facts, current-r.steps+1, current)
	case board.Carried:
		for p := range period + 1 {
			if t != nil {
				if t.score = t.score * r.carry / 10; t.score == 0 {
					t = nil
				}
			}
			t = m.fold(t, r, facts, p, p)
		}
	case board.Summed:
		for i, weight := range r.weights {
			p := current - len(r.weights) + i
			if part := m.fold(nil, r.source, facts, p, p); part != nil {
				part.score *= weight
				t = m.merge(t, *part)
			}
		}
		if t != nil {
			t.score /= 10
		}
	default:
		return m.fold(nil, r, facts, 0, current)
	}
	return t
}

// decayed returns a player's score in a decaying window, and the size of the terms in it.
func (m *model) decayed(r *rule, segment, player string) (score, size float64) {
	for _, f := range m.factsIn(player, segment) {
		if f.corrects == r.name {
			score, size = 0, 0
		}
		if f.corrects == "" || f.corrects == r.name {
			worth := float64(f.score) * math.Exp2(-m.now().Sub(time.Unix(0, f.at)).Hours()/r.halvingHours)
			score, size = score+worth, size+math.Abs(worth)
		}
	}
	return score, size
}

type modelRow struct {
	aggregate
	standings.Entry
}

// rows returns a table or, given some segments, its players who are in them all.
func (m *model) rows(r *rule, period int, segment string, within ...string) (rows []modelRow) {
	for player := range m.facts {
		outside := func(segment string) bool { return m.aggregate(r, period, segment, player) == nil }
		if t := m.aggregate(r, period, segment, player); t != nil && !m.hidden[player] && !slices.ContainsFunc(within, outside) {
			rows = append(rows, modelRow{*t, m.entry(player, t)})
		}
	}
	slices.SortFunc(rows, func(a, b modelRow) int {
		if m.Ties == board.First {
			return cmp.Or(m.compare(a.aggregate, b.aggregate), cmp.Compare(m.reached(a.aggregate), m.reached(b.aggregate)), cmp.Compare(a.Player, b.Player))
		}
		return cmp.Or(m.compare(a.aggregate, b.aggregate), cmp.Compare(a.Player, b.Player))
	})
	for i := range rows {
		switch rows[i].Rank = i + 1; {
		case i == 0 || m.Ties == board.First:
		case m.compare(rows[i-1].aggregate, rows[i].aggregate) == 0:
			rows[i].Rank = rows[i-1].Rank
		case m.Ties == board.Dense:
			rows[i].Rank = rows[i-1].Rank + 1
		}
	}
	return rows
}

func number(n int64) input.Number { return input.Number(strconv.FormatInt(n, 10)) }

func (m *model) entry(player string, t *aggregate) standings.Entry {
	e := standings.Entry{Player: player, Score: number(t.score)}
	if len(m.Tiebreak) > 0 {
		e.Tiebreak = input.Numbers(number(t.tiebreak))
	}
	return e
}

// filter returns the rows that a view's filters let through.
func filter(rows []modelRow, v *standings.View) []modelRow {
	return slices.DeleteFunc(slices.Clone(rows), func(row modelRow) bool {
		low, _ := strconv.ParseFloat(string(cmp.Or(v.MinScore, "-Inf")), 64)
		high, _ := strconv.ParseFloat(string(cmp.Or(v.MaxScore, "Inf")), 64)
		return float64(row.score) < low || float64(row.score) > high ||
			row.Rank < v.MinRank || row.Rank > cmp.Or(v.MaxRank, math.MaxInt) ||
			v.Players != nil && !slices.Contains(v.Players, row.Player)
	})
}

func spellRows(rows []modelRow) string {
	entries := make([]standings.Entry, len(rows))
	for i, row := range rows {
		entries[i] = row.Entry
	}
	return formatEntries(entries)
}

func (m *model) eraseSegment(player, segment string) {
	for i, f := range m.facts[player] {
		m.facts[player][i].segments = slices.DeleteFunc(slices.Clone(f.segments), func(s string) bool { return s == segment })
	}
}
