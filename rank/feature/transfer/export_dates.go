package transfer

import (
	"math"
	"sort"
	"strconv"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/points"
	"github.com/rankcast/rankcast/rank/store"
)

// tick is the least time by which a board tells two scores apart.
const tick = 2 * time.Nanosecond

// isDated reports whether the rows of a slot would import differently with no date.
func isDated(slot rank.Slot) bool {
	return slot.HasPeriods() || slot.Kind == rank.Decaying || slot.Board.Ties == rank.TiesFirst
}

// date returns an at that puts a row in its period, and behind the line's row if they tie.
func (l *exportLine) date(player, key string) time.Time {
	b := l.slot.Board
	at := time.Unix(0, b.Date(key)&^1)
	if start := time.Unix(l.slot.Period, 0); at.Before(start) { // a carried row is older than its period
		at = start
	}
	if b.OpensAt != nil && at.Before(b.OpensAt.Time) && b.Ties != rank.TiesFirst {
		at = b.OpensAt.Time
	}
	undated := len(key) - store.IntKeyLen
	if b.Ties != rank.TiesFirst || l.key == "" || key[:undated] != l.key[:undated] || at.After(l.at) {
		return at
	}
	if player < l.Player {
		return l.at.Add(tick)
	}
	return l.at
}

// undecay returns a decayed score rounded up to one that the board takes, and
// when it was worth just that. Posted with that date, it decays to the same row.
func undecay(w *rank.Window, key string, now time.Time) (rank.Number, time.Time) {
	worth := w.Board.Worth(key)
	units := w.Fade.Units(worth, now)
	if math.Abs(units) < 1e-100 { // soon too small for a double, so start from when it was not
		back := func(seconds int) time.Time { return now.Add(-time.Duration(seconds) * time.Second) }
		seconds := sort.Search(int(now.Unix()), func(s int) bool { return math.Abs(w.Fade.Units(worth, back(s))) >= 1e-100 })
		if seconds == int(now.Unix()) {
			return "0", now
		}
		now, units = back(seconds), w.Fade.Units(worth, back(seconds))
	}
	const noise = 1e-13
	whole := min(math.Ceil(math.Abs(units)*(1-noise)), points.Max)
	rate, _ := strconv.ParseFloat(string(w.Decay), 64) // the board has checked it
	age := time.Duration(max(0, math.Round(float64(w.Per.Duration)*math.Log(math.Abs(units)/whole)/math.Log(rate))))
	return w.Board.Decimals.Format(int64(math.Copysign(whole, units))), now.Add(-age)
}
