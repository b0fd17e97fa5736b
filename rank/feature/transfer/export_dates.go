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

// tick is the smallest difference in time that a board records.
const tick = 2 * time.Nanosecond

// isDated reports whether an export of a slot needs dates in order to import back to the same rows.
func isDated(slot rank.Slot) bool {
	return slot.HasPeriods() || slot.Kind == rank.Decaying || slot.Board.Ties == rank.TiesFirst
}

// date returns a time that puts a row in its period when it is imported. If the row ties with the previous line
// on a board that ranks the earlier score first, the time also keeps it behind that line.
func (l *exportLine) date(player, key string) time.Time {
	b := l.slot.Board
	at := time.Unix(0, b.KeyTime(key)&^1)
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

// earliest returns the first time at which the slot takes a score.
func (l *exportLine) earliest() time.Time {
	start := time.Unix(max(l.slot.Period, 0), 0)
	if opens := l.slot.Board.OpensAt; opens != nil && start.Before(opens.Time) {
		return opens.Time
	}
	return start
}

// undecay returns a score and a time that, when imported, decay to the same row. The score is the decayed one,
// rounded up to the board's decimals, and the time is when the row was worth exactly that.
func undecay(w *rank.Window, key string, now time.Time) (rank.Number, time.Time) {
	worth := w.Board.ParseDecayKey(key)
	units := w.DecayRate.Units(worth, now)
	if math.Abs(units) < 1e-100 { // close to underflow, so start from the last time that it was larger
		back := func(seconds int) time.Time { return now.Add(-time.Duration(seconds) * time.Second) }
		seconds := sort.Search(int(now.Unix()), func(s int) bool { return math.Abs(w.DecayRate.Units(worth, back(s))) >= 1e-100 })
		if seconds == int(now.Unix()) {
			return "0", now
		}
		now, units = back(seconds), w.DecayRate.Units(worth, back(seconds))
	}
	const noise = 1e-13
	whole := min(math.Ceil(math.Abs(units)*(1-noise)), points.Max)
	rate, _ := strconv.ParseFloat(string(w.Decay), 64) // the board has checked it
	age := time.Duration(max(0, math.Round(float64(w.Per.Duration)*math.Log(math.Abs(units)/whole)/math.Log(rate))))
	return w.Board.Decimals.Format(int64(math.Copysign(whole, units))), now.Add(-age)
}
