package transfer

import (
	"strconv"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// A line is the row that is being written.
type line struct {
	slot rank.Slot
	now  time.Time

	store.Row
	count, rank              int
	score, decayed, tiebreak rank.Number
	at                       time.Time
	profile                  board.Profile
}

func (l *line) advance(row store.Row) {
	switch l.count++; {
	case row.Key == l.Key && l.slot.Board.Ties != board.First:
	case l.slot.Board.Ties == board.Dense:
		l.rank++
	default:
		l.rank = l.count
	}
	if l.slot.Kind == board.Decaying {
		l.decayed, _ = l.slot.Shown(row.Key, l.now)
		l.score, l.at = undecay(l.slot.Window, row.Key, l.now)
	} else {
		l.score, l.tiebreak = l.slot.Shown(row.Key, l.now)
		l.at = l.date(row)
	}
	l.Row, l.profile = row, board.ParseProfile(row.Record)
}

func (l *line) cell(column sheet.Column) string {
	switch column {
	case sheet.Rank:
		return strconv.Itoa(l.rank)
	case sheet.Player:
		return l.ID
	case sheet.Score:
		return string(l.score)
	case sheet.Decayed:
		return string(l.decayed)
	case sheet.Tiebreak:
		return string(l.tiebreak)
	case sheet.At:
		return l.at.UTC().Format(time.RFC3339Nano)
	case sheet.Segment:
		return l.slot.Segment
	case sheet.Name:
		return l.profile.Name
	default:
		return string(l.profile.Meta)
	}
}
