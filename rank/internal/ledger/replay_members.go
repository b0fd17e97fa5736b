package ledger

import (
	"slices"

	"github.com/rankcast/rankcast/rank/internal/board"
)

// A slot may have the rows of many teams' members. A replay stores only those that can have changed, and sizes its steps by them.

// wantTeam notes which members' rows of a slot depend on an entry. Call it before the slot is marked as changed.
func (r *Replay) wantTeam(slot board.Slot, e *Entry) {
	if !e.IsScore() || !slot.MayHaveMembers() {
		delete(r.teams, slot)
		return
	}
	if r.teams == nil {
		r.teams = map[board.Slot]map[string]bool{}
	}
	if !r.changed[slot] {
		r.teams[slot] = map[string]bool{}
	}
	if teams := r.teams[slot]; teams != nil && e.Team != "" {
		teams[e.Team] = true
	}
}

// cellsOf is about how many cells it takes to store some slots.
func (r *Replay) cellsOf(slots ...board.Slot) (cells int) {
	for _, slot := range slots {
		teams := len(r.teams[slot])
		if r.teams[slot] == nil && slot.MayHaveMembers() {
			teams = len(r.rewrites) // each may leave a team with no row
			if f := r.folds[slot]; f != nil {
				teams += len(f.members)
			}
		}
		if cells += cellsInSlot + CellsOfMember*min(teams, maxTeams); !hasParts(slot) {
			cells--
		}
	}
	return cells
}

// hasParts reports whether a player has a cell in a slot's Parts.
func hasParts(slot board.Slot) bool {
	return slot.IsDerived() || slot.Board.CountsScores() || keepsDates(slot.Board)
}

// checkEditedTeam refuses an edit that gives the player one team too many in a slot, as a post is refused.
func (r *Replay) checkEditedTeam(p *PlayerTx, newer []Entry) (err error) {
	if r.edited == nil || r.edited.Team == "" {
		return nil
	}
	for _, w := range r.board.AllWindows() {
		for _, slot := range r.edited.slotsIn(w, nil) {
			if r.fold(p, slot, newer).tooManyTeams && !slices.Contains(p.teamsIn(slot), r.edited.Team) && !p.isFinal(slot) {
				err = errTooManyTeams
			}
		}
	}
	return err
}
