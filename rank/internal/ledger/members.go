package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

// A score for a team takes the same step twice: in the player's slot, and in the slot of the team's members.
// The player's cell of TeamLists names those teams, with the one that they last scored for at the end.

// maxTeams is how many teams a player can score for in one slot.
const maxTeams = 100

// TeamRules are what a feature adds to members' rows to make teams of them. Both run inside an op.
type TeamRules struct {
	// Assign returns the team that a score counts for, or "". Named is the score's own Team.
	Assign func(p *PlayerTx, named string) string

	// OnChange is called just after a member's visible row has changed, also in a window that is being filled.
	OnChange func(*PlayerTx, RowChange)
}

// A memberFold is the part of a Fold that was scored for one team.
type memberFold struct {
	team string
	foldState
}

// assignTeam returns a score with the team that it counts for.
func (p *PlayerTx) assignTeam(score *Points) *Points {
	if p.ledger.Teams.Assign == nil || !p.Board.HasTeams() {
		return score
	}
	assigned := *score
	assigned.Team = p.ledger.Teams.Assign(p, score.Team)
	return &assigned
}

// JoinTeam puts the player in a team for their later scores. It does nothing if the team is empty, or the board has no teams.
func (p *PlayerTx) JoinTeam(team string) {
	if team != "" {
		p.assignTeam(&Points{Team: team})
	}
}

// teamsIn returns the teams that the player has scored for in a slot.
func (p *PlayerTx) teamsIn(slot board.Slot) []string {
	if slot.Team != "" || !slot.MayHaveMembers() {
		return nil
	}
	return strings.FieldsFunc(p.Get(slot.TeamLists(), p.ID), func(r rune) bool { return r == 0 })
}

func (p *PlayerTx) setTeams(slot board.Slot, teams []string) {
	p.Put(slot.TeamLists(), p.ID, strings.Join(teams, "\x00"))
}

// countForTeam takes a score's step among its team's members.
func (p *PlayerTx) countForTeam(slot board.Slot, s *pendingScore) error {
	if s.team == "" || !slot.ListsUnranked() {
		return nil
	}
	earlier := p.teamsIn(slot)
	if !slices.Contains(earlier, s.team) && len(earlier) >= maxTeams {
		return fault.Invalid.New("a player can score for at most %d teams in one table", maxTeams)
	}
	p.setTeams(slot, append(slices.DeleteFunc(earlier, func(team string) bool { return team == s.team }), s.team))
	f := Fold{p: p, slot: slot.Members(s.team)}
	f.load()
	f.step(s)
	return f.store()
}

// setMemberRow is setRow for a slot of members.
func (p *PlayerTx) setMemberRow(slot board.Slot, key string) bool {
	visible := slot.Rows(false)
	from := p.Get(visible, p.ID)
	changed := p.putRow(slot, key)
	if to := p.Get(visible, p.ID); from != to && p.ledger.Teams.OnChange != nil {
		p.ledger.Teams.OnChange(p, RowChange{slot, from, to})
	}
	return changed
}

// eraseMembers deletes what the player scored for teams in a slot.
func (p *PlayerTx) eraseMembers(slot board.Slot) {
	for _, team := range p.teamsIn(slot) {
		EraseRow(p, slot.Members(team))
		p.setTeams(slot, nil)
	}
}

func (f *Fold) member(m *memberFold) *Fold {
	return &Fold{p: f.p, slot: f.slot.Members(m.team), foldState: m.foldState}
}

// stepMember is countForTeam in memory.
func (f *Fold) stepMember(s *pendingScore) {
	if s.team == "" || !f.slot.ListsUnranked() {
		return
	}
	m := memberFold{team: s.team}
	if i := slices.IndexFunc(f.members, func(other memberFold) bool { return other.team == s.team }); i >= 0 {
		m = f.members[i]
		f.members = slices.Delete(f.members, i, i+1)
	}
	part := f.member(&m)
	part.step(s)
	f.members = append(f.members, memberFold{s.team, part.foldState})
}

func (f *Fold) loadMembers() {
	for _, team := range f.p.teamsIn(f.slot) {
		part := f.member(&memberFold{team: team})
		part.load()
		f.members = append(f.members, memberFold{team, part.foldState})
	}
}

// storeMembers replaces all that the player scored for teams in the slot.
func (f *Fold) storeMembers() (err error) {
	if !f.slot.MayHaveMembers() {
		return nil
	}
	var teams []string
	for i := range f.members {
		teams, err = append(teams, f.members[i].team), cmp.Or(err, f.member(&f.members[i]).store())
	}
	for _, team := range f.p.teamsIn(f.slot) {
		if !slices.Contains(teams, team) {
			EraseRow(f.p, f.slot.Members(team))
		}
	}
	f.p.setTeams(f.slot, teams)
	return err
}

// correctMembers passes on to the player's teams a correction of their score, which was before.
func (f *Fold) correctMembers(before int64, c *Correction) {
	var scored []*memberFold
	var scores []int64
	for i := range f.members {
		if m := &f.members[i]; m.has {
			scored, scores = append(scored, m), append(scores, f.member(m).row().Score)
		}
	}
	for i, units := range shareCorrection(f.p.Board, before, c.Units, scores) {
		own := Correction{Units: units, At: c.At}
		if scores[i] == before && units == c.Units {
			own.Tiebreak = c.Tiebreak
		} else if units == scores[i] {
			continue
		}
		part := f.member(scored[i])
		part.correct(&own)
		scored[i].foldState = part.foldState
	}
}

// shareCorrection returns what a player has scored for each team, the latest last, once their score goes from before to after.
// Where scores add up, the latest team takes a gain. A loss is taken from the latest team first, and leaves a team below
// zero only if teams had all of the score. Elsewhere a team's score is corrected if it was the player's, or is now better than their best.
func shareCorrection(b *board.Board, before, after int64, scores []int64) []int64 {
	shares := slices.Clone(scores)
	if b.Operator != board.Add {
		for i, score := range scores {
			if score == before || b.Operator == board.Best && b.Compare(&board.Aggregate{Score: score}, &board.Aggregate{Score: after}) < 0 {
				shares[i] = after
			}
		}
		return shares
	}
	change, forTeams := after-before, int64(0)
	for i, score := range slices.Backward(scores) {
		loss := max(0, min(score, -change))
		shares[i], change, forTeams = score-loss, change+loss, forTeams+score
	}
	if len(shares) > 0 && (change > 0 || forTeams == before) {
		shares[len(shares)-1] += change
	}
	return shares
}

// ScheduleDrop has a shard drop its tables of a window's periods once they are no longer kept, even if it has none of their scores.
func ScheduleDrop(tx *batch.Tx, w *board.Window, now time.Time) {
	if w.Keep != nil {
		tx.Schedule(RolloverTask, w.ID, RolloverTime(time.Unix(w.Calendar.At(now.Unix()).End, 0), now))
	}
}
