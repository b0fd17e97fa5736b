package rank_test

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/standings"
)

// These are the checks of a simulation. Each skips a reply that is marked as settling.

// randomTable picks a table that can be read.
func (s *simulation) randomTable() (r *rule, period int, segment string) {
	r, period = &s.model.rules[s.rng.IntN(len(s.model.rules))], s.model.current()
	if back := s.rng.IntN(pick(s.rng, 1, 3, farBack)); r.hasPeriods() && r.keeps(period-back, period) {
		period -= back
	}
	return r, period, pick(s.rng, "", pick(s.rng, someSegments...))
}

func (s *simulation) table(r *rule, period int, segment string) standings.Table {
	if !r.hasPeriods() {
		return table(r.name, "", segment)
	}
	return table(r.name, s.model.label(period), segment)
}

func (s *simulation) checkReply(row rank.Result) {
	r, m := &s.model.rules[0], s.model
	want := rank.Result{Player: row.Player, Score: "0"}
	if t := m.aggregate(r, m.current(), "", row.Player); t != nil {
		entry := m.entry(row.Player, t)
		want.Score, want.Tiebreak = entry.Score, entry.Tiebreak
	}
	for _, other := range m.rows(r, m.current(), "") {
		if other.Player == row.Player {
			want.Rank = &other.Rank
		}
	}
	s.Equal(want, row)
}

// checkEverything reads every table, and allows none to be settling.
func (s *simulation) checkEverything() {
	current := s.model.current()
	for i := range s.model.rules {
		r := &s.model.rules[i]
		oldest := current
		for r.hasPeriods() && oldest > 0 && r.keeps(oldest-1, current) && (len(s.players) < crowd || oldest > current-2) {
			oldest--
		}
		for period := oldest; period <= current; period++ {
			for _, segment := range []string{"", someSegments[period%len(someSegments)]} {
				if r.kind == board.Decaying {
					s.checkDecay(r, segment)
				} else {
					s.True(s.checkView(s.model.rows(r, period, segment), standings.View{Table: s.table(r, period, segment), Limit: 1000}))
				}
			}
		}
		if r.kind != board.Decaying {
			s.checkReads(r, current, "")
		}
	}
}

func (s *simulation) checkSomething() {
	if r, period, segment := s.randomTable(); r.kind == board.Decaying {
		s.checkDecay(r, segment)
	} else {
		s.checkReads(r, period, segment)
	}
}

func (s *simulation) checkReads(r *rule, period int, segment string) {
	rows, where := s.model.rows(r, period, segment), s.table(r, period, segment)
	for range 3 {
		s.checkView(rows, s.someView(where, rows))
		s.checkStanding(rows, where, pick(s.rng, s.players...))
	}
	if segment == "" {
		v := s.someView(where, rows)
		v.Segments = []string{someSegments[0], pick(s.rng, someSegments[1:]...)}
		s.checkView(s.model.rows(r, period, "", v.Segments...), v)
		s.checkSegments(r, period)
	} else if r.hasPeriods() && len(s.players) < crowd {
		s.checkPeriods(r)
	}
}

func (s *simulation) someView(where standings.Table, rows []modelRow) standings.View {
	sometimes := func(n int) int { return pick(s.rng, 0, 0, s.rng.IntN(n+2)) }
	someScore := func() input.Number {
		if len(rows) == 0 || s.rng.IntN(4) > 0 {
			return pick[input.Number](s.rng, "", "", "", "", "", "", "1e30", "-1e30")
		}
		return pick(s.rng, rows...).Score + pick[input.Number](s.rng, "", "", ".5")
	}
	v := standings.View{
		Table: where, Limit: 1 + s.rng.IntN(4), Offset: pick(s.rng, sometimes(len(rows)), s.rng.IntN(len(rows)+1)),
		MinRank: sometimes(len(rows)), MaxRank: sometimes(2 * len(rows)), MinScore: someScore(), MaxScore: someScore(),
	}
	for range sometimes(5) {
		v.Players = append(v.Players, pick(s.rng, "nobody", pick(s.rng, s.players...), pick(s.rng, s.players...)))
	}
	return v
}

// checkView follows a view's cursors for a few pages, and reports whether they were settled.
func (s *simulation) checkView(rows []modelRow, v standings.View) bool {
	want := filter(rows, &v)
	want = want[min(v.Offset, len(want)):]
	for range 3 {
		page, err := s.read(v)
		if s.NoError(err); page.Settling {
			return false
		}
		shown := min(v.Limit, len(want))
		s.Equal(spellRows(want[:shown]), formatEntries(page.Entries), "%+v", v)
		s.Equal(len(rows), page.Total, "%+v", v)
		s.Equal(shown < len(want), page.Next != "", "%+v", v)
		if want, v.After, v.Offset = want[shown:], page.Next, 0; page.Next == "" {
			break
		}
	}
	return true
}

func (s *simulation) checkStanding(rows []modelRow, where standings.Table, player string) {
	if page, err := s.read(standings.View{Table: where, Limit: 1}); err == nil && page.Settling {
		return
	}
	around := s.rng.IntN(4)
	standing, err := s.standing(where, player, around)
	i := slices.IndexFunc(rows, func(row modelRow) bool { return row.Player == player })
	if i < 0 {
		s.fails(err, fault.NoPlayer, player)
		return
	}
	s.NoError(err)
	s.Equal(rows[i].Entry, standing.Entry)
	from := max(0, min(i-around, len(rows)-2*around-1))
	s.Equal(spellRows(rows[from:min(from+2*around+1, len(rows))]), formatEntries(standing.Around))
	better := slices.IndexFunc(rows, func(row modelRow) bool { return row.Rank == rows[i].Rank })
	s.InDelta(100*float64(len(rows)-better)/float64(len(rows)), standing.Percentile, 1e-9)

	slot, err := where.Find(s.board(), s.clock.Now())
	s.NoError(err)
	followed, err := s.Standings().Follow(ctx, slot, []string{"nobody", player}, true, around)
	s.NoError(err)
	s.False(followed[0].IsVisible())
	me, now := followed[1], s.clock.Now()
	s.Equal(formatEntries([]standings.Entry{standing.Entry}), formatEntries([]standings.Entry{me.Entry(now)}))
	if around > 0 {
		s.Equal(standing.Around, me.Around(now))
	}
	if better > 0 {
		s.Equal(rows[better-1].Score, me.Ahead(now))
	} else {
		s.Empty(me.Ahead(now))
	}
}

func (s *simulation) checkSegments(r *rule, period int) {
	var want, got []standings.Segment
	for _, segment := range slices.Sorted(slices.Values(someSegments)) {
		if total := len(s.model.rows(r, period, segment)); total > 0 {
			want = append(want, standings.Segment{Segment: segment, Total: total})
		}
	}
	for after, more := "", true; more; more = after != "" {
		list, err := s.Standings().Segments(ctx, s.board(), s.table(r, period, after), 2)
		if s.NoError(err); list.Settling {
			return
		}
		got, after = append(got, list.Segments...), list.Next
	}
	s.Equal(want, got)
}

func (s *simulation) checkPeriods(r *rule) {
	var want, got []string
	current := s.model.current()
	for period := current; period >= 0 && r.keeps(period, current); period-- {
		if total := len(s.model.rows(r, period, "")); total > 0 || period == current {
			want = append(want, fmt.Sprint(s.model.label(period), " ", total))
		}
	}
	for after, more := "", true; more; more = after != "" {
		list, err := s.Standings().Periods(ctx, s.board(), r.name, after, 20)
		if s.NoError(err); list.Settling {
			return
		}
		for _, period := range list.Periods {
			got = append(got, fmt.Sprint(period.Period, " ", period.Total))
		}
		after = list.Next
	}
	s.Equal(want, got)
}

// checkDecay allows for rounding, in the scores and so in their order.
func (s *simulation) checkDecay(r *rule, segment string) {
	page, err := s.read(standings.View{Table: table(r.name, "", segment)})
	s.NoError(err)
	s.Equal(len(s.model.rows(r, 0, segment)), page.Total)
	var scores []float64
	for _, entry := range page.Entries {
		got, err := strconv.ParseFloat(string(entry.Score), 64)
		s.NoError(err)
		want, size := s.model.decayed(r, segment, entry.Player)
		s.InDelta(want, got, size*1e-10, entry.Player)
		scores = append(scores, got)
	}
	if s.model.Order == board.Desc {
		slices.Reverse(scores)
	}
	s.True(slices.IsSorted(scores), scores)
}
