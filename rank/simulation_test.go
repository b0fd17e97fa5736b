package rank_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/ranktest"
)

var seeds = flag.Int("seeds", 16, "how many random histories to try in memory; an eighth as many run on each store")

func TestHistoriesAgreeWithTheModel(t *testing.T) {
	t.Parallel()
	eachSeed(t, *seeds, func(t *testing.T, seed int) {
		synctest.Test(t, func(t *testing.T) { simulate(t, inMemory(), seed, 6).play(120) })
	})
}

func TestHistoriesAgreeWithTheModelOnEachStore(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		eachSeed(t, *seeds/8, func(t *testing.T, seed int) { simulate(t, site, 1e6+seed, 6).play(40) })
	})
}

// With many players, deep pages need a pivot search, and tasks take many steps in one table.
func TestLargeBoardsAgreeWithTheModel(t *testing.T) {
	t.Parallel()
	eachSeed(t, *seeds/8, func(t *testing.T, seed int) {
		synctest.Test(t, func(t *testing.T) { simulate(t, inMemory(), seed, 1200).play(25) })
	})
}

func eachSeed(t *testing.T, count int, test func(*testing.T, int)) {
	t.Helper()
	for seed := range count {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			test(t, seed)
		})
	}
}

// A simulation does the same random things to some nodes and to a model.
type simulation struct {
	*node // the one whose turn it is
	rng   *rand.Rand
	model *model
	unit  time.Duration // about a period

	all, free []*node // a node is not free while it is paused
	players   []string
	walking   map[string]bool // players whose rows are being moved or erased
}

const (
	farBack = 40 // periods: a score may be this late
	crowd   = 100
)

var (
	shardCounts  = []int{3, 16, 1, 1, 3, 1} // many shards make a history slow
	someSegments = []string{"kr", "clan/red", "海"}
)

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func simulate(t *testing.T, site ranktest.Site, seed, players int) *simulation {
	t.Helper()
	s := &simulation{rng: rand.New(rand.NewPCG(uint64(seed), 0)), model: &model{}, walking: map[string]bool{}}
	settings := s.randomSettings(shardCounts[seed%len(shardCounts)], players > crowd)
	t.Log(settings)
	s.node = newIdleBoard(t, site, settings)
	s.all = []*node{s.node, s.peer(), s.peer()}
	s.free = s.all

	b, m := s.board(), s.model
	m.Settings, m.now, m.facts, m.hidden = b.Settings, s.clock.Now, map[string][]fact{}, map[string]bool{}
	fixed, err := b.Window("fixed")
	s.NoError(err)
	m.calendar = fixed.Calendar
	m.starts = []int64{m.calendar.At(s.clock.Now().Add(-(farBack + 1) * s.unit).Unix()).Start}
	for i := range players {
		s.players = append(s.players, fmt.Sprint("p", i))
	}
	if players > crowd {
		s.populate()
	}
	return s
}

// randomSettings chooses the board's settings, and gives the model its rules.
func (s *simulation) randomSettings(shards int, brief bool) string {
	rng := s.rng
	every := pick(rng, "1m", "hour", "day")
	s.unit = map[string]time.Duration{"1m": time.Minute, "hour": time.Hour, "day": day}[every]
	operator, tiebreak := "add", "null"
	if rng.IntN(3) == 0 {
		operator, tiebreak = pick(rng, "add", "best", "latest"), pick(rng, "null", `"asc"`, `"desc"`)
	}
	ties := pick(rng, "shared", "first")
	if shards == 1 {
		ties = pick(rng, "shared", "first", "dense")
	}

	var specs []string
	window := func(r rule, format string, args ...any) {
		if r.keep > 0 {
			format += fmt.Sprintf(`,"keep":%d`, r.keep)
		}
		specs = append(specs, fmt.Sprintf(`{"name":%q`, r.name)+fmt.Sprintf(format, args...)+"}")
		s.model.rules = append(s.model.rules, r)
	}
	fixed := rule{name: "fixed", kind: board.Fixed, keep: pick(rng, 0, 4, 30)}
	window(fixed, `,"every":%q`, every)
	window(rule{name: "all"}, "")
	steps := pick(rng, 1, 3, 25)
	window(rule{name: "sliding", kind: board.Sliding, steps: steps}, `,"last":"%s","step":"%s"`, time.Duration(steps)*s.unit, s.unit)
	if operator == "add" && tiebreak == "null" {
		carried := rule{name: "carried", kind: board.Carried, carry: pick[int64](rng, 3, 5, 9, 10), keep: pick(rng, 0, 0, 1, 25)}
		if brief {
			carried.carry = 3
		}
		window(carried, `,"every":%q,"carry":%g`, every, float64(carried.carry)/10)
		sum, weights := rule{name: "sum", kind: board.Summed, source: &fixed}, []string{}
		for range 1 + rng.IntN(3) {
			weight := pick[int64](rng, 10, 10, 25, 3, 0, -10)
			sum.weights, weights = append(sum.weights, weight), append(weights, fmt.Sprint(float64(weight)/10))
		}
		window(sum, `,"sum":"fixed","weights":[%s]`, strings.Join(weights, ","))
		window(rule{name: "decay", kind: board.Decaying, halvingHours: 5 * s.unit.Hours()}, `,"decay":0.5,"per":"%s"`, 5*s.unit)
	}
	first := rng.IntN(min(len(specs), 5)) // a reply from any but the decaying window is exact
	specs[0], specs[first] = specs[first], specs[0]
	s.model.rules[0], s.model.rules[first] = s.model.rules[first], s.model.rules[0]
	return fmt.Sprintf(`{"order":%q,"operator":%q,"tiebreak":%s,"ties":%q,"shards":%d,"timezone":"America/New_York","windows":[%s]}`,
		pick(rng, "desc", "asc"), operator, tiebreak, ties, shards, strings.Join(specs, ","))
}

func (s *simulation) play(turns int) {
	for range turns {
		s.turn(pick(s.rng, s.players...))
	}
	s.NoError(s.settle())
	s.checkEverything()
	for player := range s.model.hidden {
		s.NoError(s.hide(player, false))
	}
	clear(s.model.hidden)
	s.NoError(s.settle())
	s.checkEverything()
}

// turn does one thing on a free node. Most are done to the given player.
func (s *simulation) turn(player string) {
	defer func(n *node) { s.node = n }(s.node)
	s.node = pick(s.rng, s.free...)
	s.clock.Advance(time.Millisecond) // so that an undated score is stamped with the clock's very time
	switch die := s.rng.IntN(100); {
	case die < 40:
		s.score(player)
	case die < 50:
		s.clock.Advance(s.gap())
	case die < 62:
		s.t.Log("settle")
		_ = s.interleaved(player, s.settle) // another node will resume it
	case die < 72:
		s.moderate(player)
	case die < 78:
		s.amend(player)
	case len(s.walking) == 0:
		s.checkSomething()
	}
}

func (s *simulation) gap() time.Duration {
	periods := pick(s.rng, 0.3, 1, 1, 1, 2, 3, 20)
	if len(s.players) > crowd {
		periods = 1
	}
	s.t.Logf("wait %g periods", periods)
	return time.Duration(periods * float64(s.unit))
}

// interleaved runs work on this node, and lets any free nodes take turns in the middle of it. The work may then fail.
func (s *simulation) interleaved(player string, work func() error) error {
	if len(s.free) == 1 || s.rng.IntN(4) == 0 {
		return work()
	}
	defer func(free []*node) { s.free = free }(s.free)
	held := s.node
	s.free = slices.DeleteFunc(slices.Clone(s.free), func(n *node) bool { return n == held })
	nth, outcome := 1+s.rng.IntN(pick(s.rng, 8, 25, 100)), pick(s.rng, delayed, delayed, requestLost, replyLost)
	_, err := held.store.interrupt(work, nth, outcome, func() {
		s.t.Logf("held at call %d, for outcome %d {", nth, outcome)
		for range s.rng.IntN(6) {
			s.turn(pick(s.rng, player, player, pick(s.rng, s.players...)))
		}
		s.t.Log("}")
	})
	return err
}

// newScore invents a score, and tells the model.
func (s *simulation) newScore(player string, late int) *rank.Score {
	f := fact{segments: []string{""}, arrived: s.model.current()}
	f.score = pick(s.rng, 0, 1, 2, 3, -2, 100, -100, s.rng.Int64N(1000))
	score := &rank.Score{Player: input.ID(player), Score: number(f.score)}
	if len(s.model.Tiebreak) > 0 {
		f.tiebreak = s.rng.Int64N(3) - 1
		score.Tiebreak = rank.Numbers(number(f.tiebreak))
	}
	for range s.rng.IntN(3) {
		segment := pick(s.rng, someSegments...)
		f.segments, score.Segments = append(f.segments, segment), append(score.Segments, input.ID(segment))
	}
	at := s.clock.Now()
	if late > 0 {
		at = at.Add(-time.Duration(s.rng.IntN(2*late)) * s.unit / 2).Truncate(s.unit / 2)
		score.At = &input.Time{Time: at}
	}
	if f.at, f.period = at.UnixNano(), s.model.period(at); f.score != 0 || f.tiebreak != 0 {
		f.lastGain = f.at
	}
	s.model.facts[player] = append(s.model.facts[player], f)
	return score
}

// populate gives every player a score.
func (s *simulation) populate() {
	b := s.board()
	var ops []*rank.PlayerOp
	for _, player := range s.players {
		op, err := s.Prepare(b, s.newScore(player, 1), rank.Nothing)
		s.NoError(err)
		ops = append(ops, op)
	}
	s.NoError(s.DoAll(ctx, b, ops...))
}

func (s *simulation) score(player string) {
	score := s.newScore(player, pick(s.rng, 0, 0, 3, farBack))
	s.t.Logf("%s scores %+v", player, s.model.facts[player][len(s.model.facts[player])-1])
	row, err := s.submit(score)
	if s.NoError(err); !row.Settling && len(s.walking) == 0 {
		s.checkReply(row)
	}
}

// moderate hides, shows or erases a player, and tries until that is done.
func (s *simulation) moderate(player string) {
	n, m := s.node, s.model
	what, segment := pick(s.rng, "hide", "hide", "show", "show", "erase", "leave"), pick(s.rng, someSegments...)
	s.t.Log(what, player, segment)
	work := func() (err error) {
		switch what {
		case "erase":
			err = n.erase(player, "")
		case "leave":
			err = n.erase(player, segment)
		default:
			err = n.hide(player, what == "hide")
		}
		if fault.Is(err, fault.NoPlayer) {
			return nil
		}
		return err
	}
	nested, calm := s.walking[player], len(s.free) == 1
	s.walking[player] = true
	if err := s.interleaved(player, work); err != nil {
		s.True(fault.Is(err, fault.Unavailable, fault.Overloaded), err)
		s.NoError(work())
		calm = true
	}
	if !nested {
		delete(s.walking, player)
	}

	switch what {
	case "erase":
		delete(m.facts, player)
		s.checkErased(player)
	case "leave":
		m.eraseSegment(player, segment)
	}
	// Of a hide and a show at once, either may be the later.
	now, err := s.patch(player, rank.Patch{})
	s.NoError(err)
	if m.hidden[player] = now.Hidden; what == "erase" || calm && what != "leave" {
		s.Equal(what == "hide", now.Hidden)
	}
}

func (s *simulation) checkErased(player string) {
	if len(s.walking) == 0 && s.rng.IntN(2) == 0 {
		s.NoError(s.settle())
		for _, n := range s.all {
			s.Empty(n.traces(player), "traces of %s", player)
		}
	}
}

// amend corrects a score.
func (s *simulation) amend(player string) {
	r, period, segment := s.randomTable()
	if s.walking[player] {
		return
	}
	f := fact{segments: []string{segment}, period: period, arrived: period, corrects: r.name}
	f.score, f.at = s.rng.Int64N(200)-50, math.MaxInt64-1
	s.t.Logf("%s is corrected: %+v", player, f)
	err := s.correct(s.table(r, period, segment), player, rank.Correction{Score: number(f.score)})
	switch before := s.model.aggregate(r, period, segment, player); {
	case r.kind == board.Summed:
		s.fails(err, fault.Invalid, "correct its source")
	case r.kind == board.Carried && fault.Is(err, fault.Overloaded):
		s.fails(err, fault.Overloaded, "settling")
	case before == nil:
		s.fails(err, fault.NoPlayer, player)
	default:
		switch s.NoError(err); r.kind {
		case board.Carried:
			f.score -= before.score
		case board.Sliding:
			before.score = f.score
			f.aggregate, f.period = *before, s.model.newestPeriod(segment, player)
		case board.Decaying:
			f.at = s.clock.Now().UnixNano()
		default:
		}
		s.model.facts[player] = append(s.model.facts[player], f)
	}
}
