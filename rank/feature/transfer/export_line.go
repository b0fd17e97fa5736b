package transfer

import (
	"strconv"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// An exportLine is the line of an export that is being written.
type exportLine struct {
	slot rank.Slot
	now  time.Time

	rank.Entry
	key   string      // of the row in the store
	score rank.Number // what to import at the time at, to get the same row
	at    time.Time
}

// advance moves on to the next row.
func (l *exportLine) advance(entry rank.Entry, key string) {
	switch {
	case entry.Rank == 0:
		if l.score, l.at = entry.Score, l.earliest(); entry.Played == nil || *entry.Played == 0 {
			l.score = "" // they have only a status
		}
	case l.slot.Kind == rank.Decaying:
		l.score, l.at = undecay(l.slot.Window, key, l.now)
	default:
		l.score, l.at = entry.Score, l.date(entry.Player, key)
	}
	l.Entry, l.key = entry, key
}

func (l *exportLine) cell(column sheet.Field) string {
	switch column {
	case sheet.Rank:
		if l.Rank == 0 {
			return ""
		}
		return strconv.Itoa(l.Rank)
	case sheet.Player:
		return l.Player
	case sheet.Score:
		return string(l.score)
	case sheet.Decayed:
		return string(l.Score)
	case sheet.Played:
		return strconv.Itoa(*l.Played)
	case sheet.Status:
		return l.Status
	case sheet.Details:
		return string(l.Details)
	case sheet.At:
		return l.at.UTC().Format(time.RFC3339Nano)
	case sheet.Segment:
		return l.slot.Segment
	case sheet.Team:
		return l.slot.Team
	case sheet.Members:
		return strconv.Itoa(l.Members)
	case sheet.Name:
		return l.Name
	case sheet.Meta:
		return string(l.Meta)
	}
	return tiebreakCell(l.slot.Board, l.Tiebreak, column)
}

// tiebreakCell returns the one of some tie-breaks that goes under a heading, or "" if there are none.
func tiebreakCell(b *rank.Board, tiebreaks rank.Numbers, heading sheet.Field) string {
	for i, n := range tiebreaks.Items() {
		if i < len(b.Tiebreak) && sheet.TiebreakHeading(b.Tiebreak[i]) == heading {
			return string(n)
		}
	}
	return ""
}
