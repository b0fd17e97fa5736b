// Package teams ranks teams by what their members scored for them.
//
// The engine keeps each member's row in that player's shard. The op that changes one also changes the team's subtotal for
// that shard, at a cost that does not grow with the team. On a board of one shard, the same op sets the team's row. On any
// other it queues the team, and a task copies the subtotal to the shard that has the team's row. A copy replaces the one
// before it, so a step that is repeated counts nothing twice.
//
// Read teams with rank.Table's OfTeams, and one team's members with its Team.
package teams

import (
	"context"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/results"
)

// Of names the teams' table where a call takes one, as results.Query does.
const Of = "teams"

// A Feature ranks the teams of every board.
type Feature struct {
	host    *rank.Host
	results *results.Feature
}

// New returns the feature, for Engine.Use. The engine must use the recorder as well.
func New(recorder *results.Feature) *Feature { return &Feature{results: recorder} }

// Register implements rank.Feature.
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	rank.Setting[*rule]{Name: setting.Name, Check: check, ChangedRule: changedRule}.Register(h)
	rank.State[rule]{Name: ruleState.Name, Next: nextRule}.Register(h)
	h.SetTeamRules(rank.TeamRules{Assign: assign, Claim: claim, OnChange: onMemberChange})
	h.HandlePatchField(field, patchTeam)
	h.OnRewrite(joinRestored)
	h.AddPlayerField(rank.PlayerField{Name: field, Window: fieldWindow, InOp: teamInOp, Read: f.readTeams})
	h.HandleTask(rank.TeamsTask, f.send)
	h.OnBoardChange(sendAfterReplace)
	f.results.AddTable(results.Table{Name: Of, Has: func(w *rank.Window) bool { return w.CheckTeams() == nil }, Page: f.page})
	h.OnExport(rank.Exporter{Name: "membership", Read: f.exportPlayer})
}

func (f *Feature) page(ctx context.Context, b *rank.Board, view *rank.View) (*rank.Page, error) {
	teams := *view
	teams.OfTeams = true
	return f.host.Standings().Page(ctx, b, &teams)
}
