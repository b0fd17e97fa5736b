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

const (
	// maxTeams is how many teams a player can score for in one slot.
	maxTeams = 100

	// CellsOfMember is about how many cells change with a member's row: its own, and those of its team.
	CellsOfMember = 2 * cellsInSlot
)

var errTooManyTeams = fault.Invalid.New("a player can score for at most %d teams in one table", maxTeams)

// TeamRules are what a feature adds to members' rows to make teams of them. Each runs inside an op.
type TeamRules struct {
	// Assign returns the team that a score counts for, or "". Named is the score's own Team.
	Assign func(p *PlayerTx, named string) string

	// Claim implements PlayerTx.ClaimTeam. It may be nil, to ignore tokens.
	Claim func(p *PlayerTx, team string, issued time.Time)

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
	if score.Amends || !p.assignsTeams() {
		return score
	}
	assigned := *score
	assigned.Team = p.ledger.Teams.Assign(p, score.Team)
	return &assigned
}

func (p *PlayerTx) assignsTeams() bool { return p.ledger.Teams.Assign != nil && p.Board.HasTeams() }

// Team returns the team that the player's next score counts for, or "".
func (p *PlayerTx) Team() string {
	if !p.assignsTeams() {
		return ""
	}
	return p.ledger.Teams.Assign(p, "")
}

// ClaimTeam puts the player in the team that their token names, unless the token is out of date. Issued is
// zero if the token does not say. It does nothing if the team is empty, or the board has no teams.
func (p *PlayerTx) ClaimTeam(team string, issued time.Time) {
	if team != "" && p.ledger.Teams.Claim != nil && p.Board.HasTeams() {
		p.ledger.Teams.Claim(p, team, issued)
	}
}

// ParseTeams reads a player's cell of Slot.TeamLists.
func ParseTeams(record string) []string {
	return strings.FieldsFunc(record, func(r rune) bool { return r == 0 })
}

// teamsIn returns the teams that the player has scored for in a slot.
func (p *PlayerTx) teamsIn(slot board.Slot) []string {
	if slot.Team != "" || !slot.MayHaveMembers() {
		return nil
	}
	return ParseTeams(p.Get(slot.TeamLists(), p.ID))
}

func without(teams []string, team string) []string {
	return slices.DeleteFunc(teams, func(other string) bool { return other == team })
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
	isNew := !slices.Contains(earlier, s.team)
	if isNew && len(earlier) >= maxTeams {
		return errTooManyTeams
	}
	if isNew || !s.amends {
		p.setTeams(slot, append(without(earlier, s.team), s.team))
	}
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

// eraseMembers deletes what the player scored for teams in a slot. In a slot of members, it takes that team off the player's list.
func (p *PlayerTx) eraseMembers(slot board.Slot) {
	if slot.Team != "" {
		own := slot.Members("")
		p.setTeams(own, without(p.teamsIn(own), slot.Team))
	}
	for _, team := range p.teamsIn(slot) {
		EraseRow(p, slot.Members(team))
	}
}

func (f *Fold) member(m *memberFold) *Fold {
	return &Fold{p: f.p, slot: f.slot.Members(m.team), foldState: m.foldState}
}

// stepMember is countForTeam in memory. A strike or a change of rules cannot be refused, so a score
// that would pass maxTeams counts for no team.
func (f *Fold) stepMember(s *pendingScore) {
	if s.team == "" || !f.slot.ListsUnranked() {
		return
	}
	m := memberFold{team: s.team}
	if i := slices.IndexFunc(f.members, func(other memberFold) bool { return other.team == s.team }); i >= 0 {
		m = f.members[i]
		f.members = slices.Delete(f.members, i, i+1)
	} else if len(f.members) >= maxTeams {
		f.tooManyTeams = true
		return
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

// storeMembers replaces what the player scored for teams in the slot.
func (f *Fold) storeMembers() (err error) {
	if !f.slot.MayHaveMembers() {
		return nil
	}
	stored, teams := f.p.teamsIn(f.slot), make([]string, len(f.members))
	for i := range f.members {
		m := &f.members[i]
		if teams[i] = m.team; f.mayHaveChanged(m.team) || !slices.Contains(stored, m.team) {
			err = cmp.Or(err, f.member(m).store())
		}
	}
	for _, team := range stored {
		if !slices.Contains(teams, team) {
			EraseRow(f.p, f.slot.Members(team))
		}
	}
	f.p.setTeams(f.slot, teams)
	return err
}

func (f *Fold) mayHaveChanged(team string) bool { return f.changedTeams == nil || f.changedTeams[team] }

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
