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
	if l.slot.Kind == rank.Decaying {
		l.score, l.at = undecay(l.slot.Window, key, l.now)
	} else {
		l.score, l.at = entry.Score, l.date(entry.Player, key)
	}
	l.Entry, l.key = entry, key
}

func (l *exportLine) cell(column sheet.Column) string {
	switch column {
	case sheet.Rank:
		return strconv.Itoa(l.Rank)
	case sheet.Player:
		return l.Player
	case sheet.Score:
		return string(l.score)
	case sheet.Decayed:
		return string(l.Score)
	case sheet.Tiebreak:
		return string(l.Tiebreak)
	case sheet.At:
		return l.at.UTC().Format(time.RFC3339Nano)
	case sheet.Segment:
		return l.slot.Segment
	case sheet.Name:
		return l.Name
	default:
		return string(l.Meta)
	}
}
