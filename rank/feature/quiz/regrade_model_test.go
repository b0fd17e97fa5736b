package quiz_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/ranktest"
)

// A model keeps every answer, and works out the standings from nothing.
type model struct {
	answers []modelAnswer
	right   map[string][]int // by question
	hidden  map[string]bool
	timed   bool // the board has a tie-break
}

type modelAnswer struct {
	player, question, day string
	choice, milliseconds  int
	late                  bool // the board had the window "late"
}

// standings returns each visible player's score and tie-break over some of the answers.
func (m *model) standings(counts func(modelAnswer) bool) map[string]string {
	rows, scores, times := map[string]string{}, map[string]int{}, map[string]int{}
	for _, a := range m.answers {
		if !counts(a) || m.hidden[a.player] {
			continue
		}
		if slices.Contains(m.right[a.question], a.choice) {
			scores[a.player] += 10
			times[a.player] += a.milliseconds
		}
		if rows[a.player] = fmt.Sprint(scores[a.player], " "); m.timed {
			rows[a.player] += fmt.Sprint(times[a.player])
		}
	}
	return rows
}

func (r room) standings(window, period string) map[string]string {
	rows := map[string]string{}
	for _, e := range r.entries(window, period) {
		rows[e.Player] = fmt.Sprint(e.Score, " ", e.Tiebreak)
	}
	return rows
}

func (m *model) check(r room) {
	require.Equal(r.t, m.standings(func(modelAnswer) bool { return true }), r.standings("all", ""))
	days := map[string]bool{}
	for _, a := range m.answers {
		days[a.day] = true
		shown, err := r.Show(r.t.Context(), r.board, a.question, quiz.Contestant{ID: a.player})
		require.NoError(r.t, err)
		right := slices.Contains(m.right[a.question], a.choice)
		require.Equal(r.t, right, *shown.Yours.Correct)
		require.Equal(r.t, right, shown.Yours.Points == "10")
	}
	for day := range days {
		require.Equal(r.t, m.standings(func(a modelAnswer) bool { return a.day == day }), r.standings("daily", day), day)
	}
}

// The board "twin" gets the same answers, to questions that have their last right answer from the start.
// It is the model of the carried and sliding windows.
func TestRegradesAgreeWithAModel(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		for seed := range uint64(4) {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { playAndRegrade(t, site, seed) })
		}
	})
}

func playAndRegrade(t *testing.T, site ranktest.Site, seed uint64) {
	// A board with a carry cannot have a tie-break.
	tiebreak, derived := `"asc"`, `"last":"2d","step":"1h"`
	if seed%2 == 1 {
		tiebreak, derived = "null", `"every":"day","carry":0.5`
	}
	history, keepsAll := "0", seed >= 2
	if keepsAll {
		history = `"all"`
	}
	windows := `{"name":"all"},{"name":"daily","every":"day"},{"name":"derived",` + derived + `}`
	ctx, random := t.Context(), rand.New(rand.NewPCG(seed, 0))
	r := room{clock: ranktest.NewClock(t, "2026-03-08T10:00:00Z"), board: fmt.Sprint("quiz", seed), t: t}.on(site())
	other, twin := r.on(site()), r
	twin.board = fmt.Sprint("twin", seed)
	both := func(do func(room)) { do(r); do(twin) }
	settings := fmt.Sprintf(`{"tiebreak":%s,"shards":%d,"windows":[%s],"history":%s}`, tiebreak, 1+seed, windows, history)
	both(func(r room) { r.configure(settings) })
	someAnswers := func() []int { return slices.Sorted(slices.Values(random.Perm(3)[:1+random.IntN(3)])) }

	m, truth := &model{right: map[string][]int{}, hidden: map[string]bool{}, timed: tiebreak != "null"}, map[string]int{}
	for round := range 6 {
		if round == 3 {
			both(func(r room) { r.configure(`{"windows":[` + windows + `,{"name":"late"}]}`) })
		}
		id := fmt.Sprint("q", round)
		m.right[id], truth[id] = []int{random.IntN(3)}, random.IntN(3)
		r.write(id, "?", m.right[id][0])
		twin.write(id, "?", truth[id])
		both(func(r room) { r.ok(r.Open(ctx, r.board, id, nil)) })
		opened := r.clock.Now()
		for _, player := range random.Perm(8)[:5] {
			r.clock.Advance(time.Duration(1+random.IntN(7200_000)) * time.Millisecond)
			now := r.clock.Now().UTC()
			a := modelAnswer{fmt.Sprint("p", player), id, now.Format(time.DateOnly), random.IntN(3), int(now.Sub(opened).Milliseconds()), round >= 3}
			m.answers = append(m.answers, a)
			both(func(r room) { r.ok(r.Answer(ctx, r.board, id, quiz.Contestant{ID: a.player}, &a.choice)) })
		}
		both(func(r room) { r.ok(r.Close(ctx, r.board, id)) })

		for range 4 {
			r.wait(time.Duration(random.IntN(5)) * time.Hour)
			asked, player := fmt.Sprint("q", random.IntN(round+1)), m.answers[random.IntN(len(m.answers))].player
			switch first, second := someAnswers(), someAnswers(); random.IntN(7) {
			case 0:
				m.hidden[player] = !m.hidden[player]
				both(func(r room) { r.ok(r.engine.Patch(ctx, r.board, player, rank.Patch{Hidden: new(m.hidden[player])})) })
			case 1:
				delete(m.hidden, player)
				m.answers = slices.DeleteFunc(m.answers, func(a modelAnswer) bool { return a.player == player })
				both(func(r room) { require.NoError(t, r.engine.Erase(ctx, r.board, player, "")) })
			case 2, 3:
				var group errgroup.Group
				group.Go(func() error { _, err := r.regrade(asked, first...); return err })
				group.Go(func() error { _, err := other.regrade(asked, second...); return err })
				require.NoError(t, group.Wait())
				if info := r.results(asked); info.Answers != nil {
					m.right[asked] = info.Answers
				} else {
					m.right[asked] = []int{*info.Answer}
				}
				require.Contains(t, [][]int{first, second}, m.right[asked])
			default:
				m.right[asked] = first
				r.ok(r.regrade(asked, first...))
				r.ok(other.regrade(asked, first...))
			}
			m.check(r)
		}
	}
	require.Equal(t, m.standings(func(a modelAnswer) bool { return a.late || keepsAll }), r.standings("late", ""))

	for _, id := range slices.Sorted(maps.Keys(truth)) {
		r.ok(r.regrade(id, truth[id]))
	}
	for player := range m.hidden {
		both(func(r room) { r.ok(r.engine.Patch(ctx, r.board, player, rank.Patch{Hidden: new(false)})) })
	}
	r.wait(time.Minute)
	for _, window := range []string{"all", "late", "derived"} {
		require.NotEmpty(t, twin.entries(window, ""))
		require.Equal(t, twin.entries(window, ""), r.entries(window, ""), window)
	}
}
