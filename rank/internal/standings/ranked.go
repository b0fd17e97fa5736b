package standings

import (
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// A ranked is a row with its rank, which is 0 if it is unranked. Its Record is the player's profile, and its Extra their tally.
type ranked struct {
	store.Row
	rank int
}

// next ranks the row that follows r, and has so many rows before it. The first row follows the zero r.
func (r ranked) next(row store.Row, before int, ties store.Ties) ranked {
	switch {
	case ties != store.Unique && row.Key == r.Key:
		return ranked{row, r.rank}
	case ties == store.Dense:
		return ranked{row, r.rank + 1}
	}
	return ranked{row, before + 1}
}

// entry returns the row as clients get it at a time.
func (r ranked) entry(slot board.Slot, now time.Time) Entry {
	e := Entry{Rank: r.rank, Player: r.ID, Extras: slot.ExtrasOf(r.Extra)}
	if !slot.OfTeams { // a player may have the same id as a team
		e.Profile = board.ParseProfile(r.Record)
	}
	if r.rank == 0 {
		e.Score, e.Tiebreak = slot.Board.UnrankedScore(r.Extra)
		e.NullRank = nullRank
	} else {
		e.Score, e.Tiebreak = slot.ScoreOf(r.Key, now)
	}
	return e
}
