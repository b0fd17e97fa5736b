package ledger

import (
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
)

// A StoredRow is a player's row in one slot, whether it is visible, hidden or unranked.
type StoredRow struct {
	Window   string        `json:"window"`
	Period   string        `json:"period,omitzero"`
	Segment  string        `json:"segment,omitzero"`
	Team     string        `json:"team,omitzero"` // set for the part of a row that was scored for a team
	Score    input.Number  `json:"score"`
	Tiebreak input.Numbers `json:"tiebreak,omitzero"`
	board.Extras

	// Steps has, in a sliding window, what the player scored in each step.
	Steps []StoredStep `json:"steps,omitempty"`
}

// A StoredStep is one bucket of a sliding window.
type StoredStep struct {
	From     time.Time     `json:"from"`
	Score    input.Number  `json:"score"`
	Tiebreak input.Numbers `json:"tiebreak,omitzero"`
}

// StoredRows returns the player's row in a slot, if they have one, and then what they scored there for each team.
func StoredRows(p *PlayerTx, slot board.Slot) (rows []StoredRow) {
	row := StoredRow{Window: slot.Name, Period: slot.Label(), Segment: slot.Segment, Team: slot.Team}
	key, tally, teams := p.Row(slot), p.TallyRecord(slot), p.teamsIn(slot)
	switch {
	case key != "":
		row.Score, row.Tiebreak = slot.ScoreOf(key, p.Now)
	case tally != "":
		row.Score, row.Tiebreak = p.Board.UnrankedScore(tally)
	default:
		return nil
	}
	if row.Extras = p.Board.ExtrasOf(tally); slot.Kind == board.Sliding {
		for _, b := range p.appendBuckets(nil, slot) {
			row.Steps = append(row.Steps, StoredStep{time.Unix(b.step, 0).UTC(), p.Board.Decimals.Format(b.Score), p.Board.Tiebreak.Format(b.Tiebreak)})
		}
	}
	rows = append(rows, row)
	for _, team := range teams {
		rows = append(rows, StoredRows(p, slot.Members(team))...)
	}
	return rows
}
