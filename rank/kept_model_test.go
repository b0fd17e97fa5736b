package rank_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/ranktest"
)

const (
	wholeScoreWindows = `{"name":"all"},{"name":"daily","every":"day"},{"name":"kept","every":"day","keep":2}`
	finalWindow       = `{"name":"final","every":"day","grace":"30h"},`
	slidingWindow     = `,{"name":"recent","last":"48h","step":"1h"}`
	scaledWindows     = `,{"name":"carried","every":"day","carry":0.5},{"name":"short","every":"day","carry":0.9,"keep":2},` +
		`{"name":"fading","decay":0.5,"per":"24h"},{"name":"sum","sum":"daily","weights":[1,2]}`
)

var ruleSets = withEveryRule(
	`"windows":[`+wholeScoreWindows+slidingWindow+scaledWindows+`]`,
	`"ties":"first","decimals":0,"windows":[`+wholeScoreWindows+slidingWindow+scaledWindows+`]`,
	`"order":"asc","timezone":"Asia/Tokyo","windows":[`+wholeScoreWindows+scaledWindows+`]`,
	`"windows":[{"name":"all"},{"name":"daily","every":"week"},{"name":"kept","every":"day","keep":1}]`,
	`"operator":"best","ties":"first","tiebreak":"asc","windows":[`+wholeScoreWindows+slidingWindow+`]`,
	`"operator":"latest","windows":[`+wholeScoreWindows+slidingWindow+`]`,
	`"operator":"average","min_scores":2,"windows":[`+wholeScoreWindows+`]`,
	`"count_best":2,"ties":"first","tiebreak":"desc","windows":[`+wholeScoreWindows+`]`,
)

// finalRuleSets each have a window whose periods become final, after which only the other windows may change.
var finalRuleSets = withEveryRule(
	`"windows":[`+finalWindow+wholeScoreWindows+scaledWindows+`]`,
	`"windows":[`+finalWindow+`{"name":"all"},{"name":"daily","every":"week"},{"name":"late","every":"day","grace":"48h"}]`,
	`"operator":"best","ties":"first","windows":[`+finalWindow+wholeScoreWindows+slidingWindow+`]`,
)

// withEveryRule returns settings that each give every setting that another changes.
func withEveryRule(all ...string) (sets []string) {
	for _, rules := range all {
		merged := map[string]any{
			"order": "desc", "operator": "add", "ties": "shared", "decimals": 1, "round": true, "timezone": "UTC",
			"tiebreak": nil, "count_best": nil, "min_scores": nil, "history": "all",
		}
		if err := json.Unmarshal([]byte("{"+rules+"}"), &merged); err != nil {
			panic(err)
		}
		text, _ := json.Marshal(merged)
		sets = append(sets, string(text))
	}
	return sets
}

// A deed is a score, a correction or a removal from a segment that the board took.
type deed struct {
	when       time.Time
	player, id string
	struck     bool

	score    rank.Score
	corrects *rank.Table
	leaves   string
}

// A keptModel is a board, and a plain list of what was done to it.
type keptModel struct {
	*node
	random *rand.Rand
	rules  string
	sets   []string // the rules to choose from
	deeds  []*deed
	hidden map[string]bool
}

// TestABoardEqualsAFreshOneGivenOnlyTheSurvivors is seeded. A failure's name has the seed.
func TestABoardEqualsAFreshOneGivenOnlyTheSurvivors(t *testing.T) {
	t.Parallel()
	for seed := range uint64(len(ruleSets) + len(finalRuleSets)) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			site := inMemory()
			if seed < 2 {
				site = ranktest.Redis(t)
			}
			m := &keptModel{random: rand.New(rand.NewPCG(seed, 0)), sets: ruleSets, hidden: map[string]bool{}}
			if m.rules = slices.Concat(ruleSets, finalRuleSets)[seed]; slices.Contains(finalRuleSets, m.rules) {
				m.sets = finalRuleSets
			}
			m.node = newIdleBoard(t, site, strings.Replace(m.rules, "{", fmt.Sprintf(`{"shards":%d,`, 1+seed%2*2), 1))
			for range 4 {
				for range 40 {
					m.clock.Advance(pick(m.random, time.Second, time.Minute, time.Hour, 3*time.Hour))
					m.step()
				}
				m.check()
			}
			m.checkRestore()
		})
	}
}

func (m *keptModel) step() {
	player := pick(m.random, "A", "B", "C", "D")
	switch roll := m.random.IntN(100); {
	case roll < 45 || len(m.deeds) == 0:
		d := &deed{when: m.clock.Now(), player: player, score: m.newScore(player)}
		if m.random.IntN(2) == 0 {
			d.score.ID = rank.ID(fmt.Sprint("id", d.when.Unix()))
		}
		row, err := m.Submit(ctx, m.name, d.score)
		if m.isTaken(err) {
			d.id, m.deeds = row.ID, append(m.deeds, d)
		}
	case roll < 57:
		d := pick(m.random, m.deeds...)
		defer m.keepsFinalTables()()
		m.strike(d.player, d.id)
		d.struck = true
	case roll < 69:
		defer m.keepsFinalTables()()
		m.editOne(pick(m.random, m.deeds...))
	case roll < 79:
		m.correctOne(player)
	case roll < 82:
		d := &deed{when: m.clock.Now(), player: player, leaves: pick(m.random, "eu", "us")}
		m.record(d, m.erase(player, d.leaves))
	case roll < 88:
		m.hidden[player] = !m.hidden[player]
		m.NoError(m.hide(player, m.hidden[player]))
	case roll < 89:
		if err := m.erase(player, ""); !fault.Is(err, fault.NoPlayer) {
			m.NoError(err)
		}
		m.hidden[player], m.deeds = false, slices.DeleteFunc(m.deeds, func(d *deed) bool { return d.player == player })
	case roll < 92:
		if rules := pick(m.random, m.sets...); m.isTaken(m.PutWithoutHurry(ctx, m.name, rules)) {
			m.rules = rules
		}
	case roll < 98:
		m.NoError(m.RerankStep(ctx, m.board(), m.random.IntN(m.board().Shards)))
	default:
		m.NoError(m.RunDueTasks(ctx))
	}
}

// isTaken reports whether the board took a change. It may refuse one only for a final period.
func (m *keptModel) isTaken(err error) bool {
	if err != nil {
		m.Contains(m.rules, "grace")
		m.fails(err, fault.Closed, "final")
	}
	return err == nil
}

// keepsFinalTables returns a function which checks that the tables of final periods are still as they are now.
func (m *keptModel) keepsFinalTables() (check func()) {
	before := m.tablesWhere(m.isFinal)
	return func() { m.Equal(before, m.tablesWhere(m.isFinal)) }
}

func (m *keptModel) isFinal(slot rank.Slot) bool {
	w, err := m.board().Window(slot.Name)
	m.NoError(err)
	return slot.Period < w.SealAt(m.clock.Now()).Before
}

func (m *keptModel) newScore(player string) rank.Score {
	rules := m.board().Newest()
	score := rank.Score{Player: rank.ID(player), Score: pick[rank.Number](m.random, "0", "1", "2", "2", "10", "-3", "64"), Details: fmt.Appendf(nil, `{"n":%d}`, m.random.IntN(100))}
	if rules.Decimals > 0 && m.random.IntN(4) == 0 {
		score.Score = "2.5"
	}
	if len(rules.Tiebreak) > 0 {
		score.Tiebreak = pick[rank.Numbers](m.random, "1", "2")
	}
	if m.random.IntN(3) == 0 {
		score.At = &rank.Time{Time: m.clock.Now().Add(-time.Duration(1+m.random.IntN(80)) * time.Hour)}
	}
	if m.random.IntN(10) == 0 {
		score.Status = pick(m.random, "DNF", "DQ")
	}
	score.Segments = pick(m.random, nil, []rank.ID{"eu"}, []rank.ID{"eu", "us"})
	return score
}

func (m *keptModel) editOne(d *deed) {
	if d.corrects != nil || d.leaves != "" {
		return
	}
	score := m.newScore(d.player)
	if score.At != nil { // a fresh board could not have been given a date that was then in the future
		score.At.Time = score.At.Add(d.when.Sub(m.clock.Now()))
	}
	score.ID = rank.ID(d.id)
	_, err := m.PutScore(ctx, m.name, score, false)
	m.NoError(err)
	if score.At == nil {
		score.At = d.score.At
	}
	d.score, d.struck = score, false
}

func (m *keptModel) correctOne(player string) {
	w := pick(m.random, m.board().Windows...)
	if w.Kind == rank.Summed {
		return
	}
	where := rank.Table{Window: w.Name, Period: w.Current(m.clock.Now().Add(-pick(m.random, 0, day))).Label(), Segment: pick(m.random, "", "eu")}
	d := &deed{when: m.clock.Now(), player: player, corrects: &where, score: rank.Score{Score: pick[rank.Number](m.random, "2", "40")}}
	m.NoError(m.settle())
	m.record(d, m.correct(where, player, rank.Correction{Score: d.score.Score}))
}

// record adds a correction or a removal to the list, unless the board refused it.
func (m *keptModel) record(d *deed, err error) {
	if fault.Is(err, fault.NoPlayer, fault.NoPeriod, fault.Overloaded) {
		return
	}
	m.NoError(err)
	list, err := m.Scores(ctx, m.name, rank.ScoreFilter{Limit: 1})
	m.NoError(err)
	m.False(list.Scores[0].IsScore())
	d.id, m.deeds = list.Scores[0].ID, append(m.deeds, d)
}
