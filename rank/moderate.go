package rank

import (
	"cmp"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/input"
	"github.com/rankcast/rankcast/rank/ledger"
	"github.com/rankcast/rankcast/rank/standings"
)

// A Patch changes a player. What is nil stays as it is.
type Patch struct {
	Description
	Hidden *bool `json:"hidden"`

	// Also, if set, changes a feature's cells in the same act.
	Also func(*ledger.Player) error `json:"-"`
}

// A Player is what a moderator sees of one.
type Player struct {
	Player string `json:"player"`
	board.Profile
	Hidden   bool     `json:"hidden"`
	Segments []string `json:"segments"`
}

// Patch changes a player, who need not have scored yet. If it fails, a player
// may be hidden in only some periods until it is called again.
func (e *Engine) Patch(b *board.Board, player string, patch *Patch) (*Player, error) {
	if err := cmp.Or(input.CheckPlayer("player", player), patch.check()); err != nil {
		return nil, err
	}
	var patched *Player
	edit := func(p *ledger.Player) error {
		if p.Describe(patch.Name, patch.Meta); patch.Name != nil {
			p.State.Renamed = *patch.Name != ""
		}
		if patch.Hidden != nil {
			setHidden(p, *patch.Hidden)
		}
		p.SaveState()
		if patched = (&Player{player, p.Profile(), p.State.Hidden, p.State.Segments}); patch.Also != nil {
			return patch.Also(p)
		}
		return nil
	}
	if patch.Hidden == nil {
		err := e.Do(b, &Act{Player: player, Run: edit})
		return patched, err
	}
	_, err := e.walk(b, player, walk{begin: edit})
	return patched, err
}

// A Correction is the score that a player should have.
type Correction struct {
	Score    input.Number `json:"score"`
	Tiebreak input.Number `json:"tiebreak"`
}

// Correct sets a player's score in one table, final or not. Carries and sums follow.
func (e *Engine) Correct(b *board.Board, table standings.Table, player string, c Correction) error {
	if c.Score == "" {
		return fault.Invalid.New("score is required")
	}
	slot, badTable := table.Find(b, e.Now())
	units, badScore := b.Decimals.Parse("score", c.Score, b.Round)
	given, badTiebreak := parseTiebreak(b, c.Tiebreak)
	if err := cmp.Or(input.CheckPlayer("player", player), badTable, badScore, badTiebreak); err != nil {
		return err
	}
	tiebreak := &given
	if c.Tiebreak == "" {
		tiebreak = nil
	}
	correct := func(p *ledger.Player) error { return p.Correct(slot, units, tiebreak) }
	err := e.Do(b, &Act{Player: player, Run: correct})
	if errors.Is(err, ledger.ErrSettling) && e.Jobs.Hurry(slot.Window) {
		err = e.Do(b, &Act{Player: player, Run: correct})
	}
	return err
}

// History returns a player's recent scores and corrections, newest first.
func (e *Engine) History(b *board.Board, player string) ([]jsontext.Value, error) {
	if b.History == 0 {
		return nil, fault.Invalid.New("the board keeps no history; set history to the number of scores to keep for each player")
	}
	record, err := e.Standings.Cell(b, ledger.Histories, player)
	return ledger.ParseHistory(record, b.History), err
}
