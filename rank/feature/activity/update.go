package activity

import (
	"maps"
	"slices"

	"github.com/rankcast/rankcast/rank"
)

// An update changes timelines in one op, and adds up what that changes in the periods' counts.
type update struct {
	index
	tx          *rank.Tx
	players     map[int64]int
	transitions map[timedTransition]int
}

type timedTransition struct {
	at int64
	transition
}

// set records whether a player is in a period. Repeating it changes nothing.
func (u *update) set(player string, period int64, present bool) {
	table := u.timelines()
	before := parseTimeline(u.tx.Get(table, player))
	if before.has(period) == present {
		return
	}
	after := before.toggled(period, u.Calendar.At(period).End)
	u.tx.Put(table, player, after.record())
	if present {
		u.players[period]++
	} else {
		u.players[period]--
	}
	u.count(before, period, -1)
	u.count(after, period, +1)
}

// count adds sign to the count of each transition that a change to a period can alter:
// those at the period's start and end, and the first one after.
func (u *update) count(t timeline, period int64, sign int) {
	end := u.Calendar.At(period).End
	for i, _ := slices.BinarySearch(t, period); i < len(t); i++ {
		at, transition := t.transition(i)
		if u.transitions[timedTransition{at, transition}] += sign; at > end {
			return
		}
	}
}

func (u *update) save() {
	counts := map[int64]*periodCounts{}
	of := func(at int64) *periodCounts {
		if counts[at] == nil {
			counts[at] = parseCounts(u.tx.Get(u.counts(), periodID(at)))
		}
		return counts[at]
	}
	for at, change := range u.players {
		of(at).players += change
	}
	for timed, change := range u.transitions {
		if change != 0 {
			of(timed.at).transitions[timed.transition] += change
		}
	}
	for _, at := range slices.Sorted(maps.Keys(counts)) {
		u.tx.Put(u.counts(), periodID(at), counts[at].record())
	}
}
