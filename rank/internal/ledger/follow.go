package ledger

import (
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// An index of who is in each period of a Fixed window stays true by following
// periods. Whoever changes a row of one leaves word in the window's Movements.
// For a period that nobody follows, that costs a write one shared look-up.

// Followed has a row for each period that is followed, under its PeriodID. The
// key is its start while its rows are being scanned, and then that plus Scanned.
func Followed(w *board.Window) store.Table {
	return store.Table{Name: w.Prefix() + "l", Kind: store.Plain}
}

// Scanned is later than any period.
const Scanned = 1 << 40

// IsScanned reports whether a key of Followed is that of a period whose scan is over.
func IsScanned(key string) bool { return key != "" && store.KeyInt(key) > Scanned/2 }

// PeriodID names a period by its start.
func PeriodID(start int64) string { return strconv.FormatInt(start, 36) }

// Movements has a row for each player and followed period that the index has yet
// to take in. Its key says whether the player is visible there now.
func Movements(w *board.Window) store.Table {
	return store.Table{Name: w.Prefix() + "m", Kind: store.Plain}
}

// The keys of Movements.
var (
	Absent  = store.IntKey(0)
	Present = store.IntKey(1)
)

// ParseMovement reads the id of a row of Movements.
func ParseMovement(id string) (player string, period int64) {
	player, start, _ := strings.Cut(id, "\x00")
	period, _ = strconv.ParseInt(start, 36, 64) // written by PeriodID
	return player, period
}

// Report leaves word of whether the player is in a slot's period.
func (p *PlayerTx) Report(slot board.Slot, key string) {
	p.Put(Movements(slot.Window), p.ID+"\x00"+PeriodID(slot.Period), key)
}

// announce comes before a row gets a key. During a scan it reports every change,
// as a row that moves may slip past the cursor; afterwards, only arrivals and departures.
func (p *PlayerTx) announce(slot board.Slot, key string) {
	if slot.Kind != board.Fixed || slot.Segment != "" {
		return
	}
	state, was := p.Get(Followed(slot.Window), PeriodID(slot.Period)), p.Get(slot.Rows(false), p.ID) != ""
	switch is := key != "" && !p.State.Hidden; {
	case state == "":
	case is && (!was || !IsScanned(state)):
		p.Report(slot, Present)
	case was && !is:
		p.Report(slot, Absent)
	}
}
