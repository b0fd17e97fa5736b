package activity

import (
	"maps"
	"slices"

	"github.com/rankcast/rankcast/rank"
)

// A revision changes timelines, and gathers what that does to the tallies.
type revision struct {
	index
	tx      *rank.Tx
	players map[int64]int
	turns   map[datedTurn]int
}

type datedTurn struct {
	at int64
	turn
}

// set says whether a player is in a period. To say it again changes nothing.
func (r *revision) set(player string, period int64, present bool) {
	table := r.timelines()
	before := parseTimeline(r.tx.Get(table, player))
	if before.has(period) == present {
		return
	}
	after := before.flipped(period, r.Calendar.At(period).End)
	r.tx.Put(table, player, after.record())
	if present {
		r.players[period]++
	} else {
		r.players[period]--
	}
	r.count(before, period, -1)
	r.count(after, period, +1)
}

// count adds the turns that a change to a period can alter: those at its start
// and its end, and the first one after.
func (r *revision) count(t timeline, period int64, sign int) {
	end := r.Calendar.At(period).End
	for i, _ := slices.BinarySearch(t, period); i < len(t); i++ {
		at, turn := t.turn(i)
		if r.turns[datedTurn{at, turn}] += sign; at > end {
			return
		}
	}
}

func (r *revision) save() {
	tallies := map[int64]*tally{}
	of := func(at int64) *tally {
		if tallies[at] == nil {
			tallies[at] = parseTally(r.tx.Get(r.tallies(), periodID(at)))
		}
		return tallies[at]
	}
	for at, change := range r.players {
		of(at).players += change
	}
	for dated, change := range r.turns {
		if change != 0 {
			of(dated.at).turns[dated.turn] += change
		}
	}
	for _, at := range slices.Sorted(maps.Keys(tallies)) {
		r.tx.Put(r.tallies(), periodID(at), tallies[at].record())
	}
}
