package teams

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/rankcast/rankcast/rank"
)

// MaxBest is the most members that the setting best can count.
const MaxBest = 100

// The operators.
const (
	sum     = "sum"
	average = "average"
)

// A rule is the setting: how a team's score comes from its members'.
type rule struct {
	Operator string `json:"operator"`
	Best     *int   `json:"best,omitzero"`
}

// best returns how many members count, or 0 for all.
func (r *rule) best() int {
	if r.Best == nil {
		return 0
	}
	return *r.Best
}

var setting = rank.Setting[*rule]{Name: rank.TeamsSetting}

// check also fills in the default operator, so that it is stored and shown.
func check(r *rule, s *rank.Settings) error {
	if r == nil {
		return nil
	}
	if len(s.Windows) > 0 && !slices.ContainsFunc(s.Windows, ranksTeams) {
		return rank.CodeInvalid.New("teams needs one of windows to be all-time or fixed, with no carry, last, decay or sum")
	}
	r.Operator = cmp.Or(r.Operator, sum)
	err := rank.CheckChoice("teams.operator", r.Operator, sum, average)
	if r.Best != nil {
		err = cmp.Or(err, rank.CheckRange("teams.best", *r.Best, 1, MaxBest))
	}
	return err
}

func ranksTeams(w rank.WindowSpec) bool {
	carry, _ := strconv.ParseFloat(string(w.Carry), 64) // the engine refuses what is not a number
	return carry == 0 && w.Last == nil && w.Decay == "" && w.Sum == ""
}

// ruleState is the rule that a board's stored totals follow. It outlasts the setting, so that the totals
// still follow moderation while teams are off, and are right when they are turned on again.
var ruleState = rank.State[rule]{Name: rank.TeamsSetting}

// ruleOf returns nil if a board has never had teams. One that is being ranked again keeps its old rule until it changes over.
func ruleOf(b *rank.Board) *rule {
	if b.Pending != nil {
		return cmp.Or(ruleState.Of(b), setting.Of(b))
	}
	return cmp.Or(setting.Of(b), ruleState.Of(b))
}

func nextRule(before, after *rank.Board) *rule {
	var old *rule
	if before != nil {
		old = ruleOf(before)
	}
	if after.Pending != nil {
		return cmp.Or(old, setting.Of(after))
	}
	return cmp.Or(setting.Of(after), old)
}

func changedRule(before, after *rank.Board) string {
	if old, next := ruleOf(before), ruleOf(after); old != nil && next != nil && (old.Operator != next.Operator || old.best() != next.best()) {
		return rank.TeamsSetting
	}
	return ""
}

type ruleKey struct{}

// cachedRule is ruleOf for a slot that has members.
func cachedRule(slot rank.Slot) *rule { return rank.Cached(slot.Board, ruleKey{}, ruleOf) }
