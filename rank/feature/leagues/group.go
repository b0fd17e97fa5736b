package leagues

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/store"
)

// rules are a group's own, from when it was opened, so that a change of settings moves nobody in the middle of a period.
type rules struct {
	size, promote, demote int
	isTop, isBottom       bool
}

func (l *league) rulesOf(tier int) rules {
	return rules{*l.Size, l.Promote, l.Demote, tier == len(l.Tiers)-1, tier == 0}
}

// The flags in the last byte of a group's head. This is a stored format.
const (
	topBit = 1 << iota
	bottomBit
)

func (r rules) head() string {
	var flags byte
	if r.isTop {
		flags |= topBit
	}
	if r.isBottom {
		flags |= bottomBit
	}
	return string([]byte{byte(r.size), byte(r.promote), byte(r.demote), flags})
}

// limits returns the last place that goes up and the first that goes down, among so many members. Each is 0 if none does.
func (r rules) limits(members int) (promoteTo, demoteFrom int) {
	if !r.isTop {
		promoteTo = r.promote
	}
	if first := max(r.promote, members-r.demote) + 1; !r.isBottom && first <= members {
		demoteFrom = first
	}
	return promoteTo, demoteFrom
}

func (r rules) zone(place, members int) Zone {
	switch promoteTo, demoteFrom := r.limits(members); {
	case place <= promoteTo:
		return Promote
	case demoteFrom > 0 && place >= demoteFrom:
		return Demote
	}
	return Stay
}

// A group is a block whose Head has its rules, and whose rows are its seats. A seat's Value is the key of the
// player's row, or empty if they have no visible row. The seats are in the table's order, with the empty ones last.
type group struct {
	results.Block
	set results.Set
	id  results.BlockID // its Section is the tier
}

func getGroup(tx *rank.Tx, set results.Set, id results.BlockID) group {
	return group{results.ParseBlock(tx.Get(set.Blocks(), id.String())), set, id}
}

func blockQuery(set results.Set, id string) store.Query {
	return store.Query{Op: store.Get, Table: set.Blocks(), ID: id}
}

func (g *group) put(tx *rank.Tx) { tx.Put(g.set.Blocks(), g.id.String(), g.Record()) }

// rules needs a group that has been opened.
func (g *group) rules() rules {
	h := g.Head
	return rules{int(h[0]), int(h[1]), int(h[2]), h[3]&topBit != 0, h[3]&bottomBit != 0}
}

func (g *group) isFull() bool { return g.Head != "" && len(g.Rows) >= g.rules().size }

// members returns the seats that have a visible row.
func (g *group) members() []results.Row {
	n := len(g.Rows)
	for n > 0 && g.Rows[n-1].Value == "" {
		n--
	}
	return g.Rows[:n]
}

// setKey seats a player, or moves them to the place of a new key.
func (g *group) setKey(player, key string) {
	if i := g.Find(player); i >= 0 {
		g.Rows = slices.Delete(g.Rows, i, i+1)
	}
	seat, at := results.Row{ID: player, Value: key}, len(g.Rows)
	if key != "" {
		at, _ = slices.BinarySearchFunc(g.members(), seat, func(a, b results.Row) int {
			return cmp.Or(strings.Compare(a.Value, b.Value), strings.Compare(a.ID, b.ID))
		})
	}
	g.Rows = slices.Insert(g.Rows, at, seat)
}

// standingAt returns the rank and the zone of one of the members. The rank follows the board's ties.
// The zone follows the place, which is one more than the number of better rows.
func (g *group) standingAt(i int) (groupRank int, _ Zone) {
	members, ties := g.members(), g.set.Board.Ties
	place, distinct := 1, 1
	for j := 1; j <= i; j++ {
		if ties == rank.TiesFirst || members[j].Value != members[j-1].Value {
			place, distinct = j+1, distinct+1
		}
	}
	if groupRank = place; ties == rank.TiesDense {
		groupRank = distinct
	}
	return groupRank, g.rules().zone(place, len(members))
}

// find returns the index of a player among the members, or -1.
func (g *group) find(player string) int { return results.Block{Rows: g.members()}.Find(player) }

// nextTier returns the tier that a player has earned in the group.
func (g *group) nextTier(player string) int {
	tier := g.id.Section
	if i := g.find(player); i >= 0 {
		switch _, zone := g.standingAt(i); zone {
		case Promote:
			return tier + 1
		case Demote:
			return tier - 1
		}
	}
	return tier
}

// nameFormat has a group's period, tier and number. Groups are numbered from 1 across the shards.
const nameFormat = "%d-%d-%d"

// name is what clients call the group. No other group of the board has it.
func (g *group) name() string {
	name := append(strconv.AppendInt(make([]byte, 0, 32), g.set.Period, 10), '-') // as nameFormat would, for each score
	name = append(strconv.AppendInt(name, int64(g.id.Section+1), 10), '-')
	return string(strconv.AppendInt(name, int64(g.id.Number*g.set.Board.Shards+g.set.Shard+1), 10))
}

// parseName is the inverse of group.name.
func (l *league) parseName(name string) (set results.Set, id results.BlockID, isName bool) {
	var period int64
	var tier, number int
	if _, err := fmt.Sscanf(name, nameFormat, &period, &tier, &number); err != nil || tier < 1 || number < 1 {
		return set, id, false
	}
	shards := l.window.Board.Shards
	return l.set(period, (number-1)%shards), results.BlockID{Section: tier - 1, Number: (number - 1) / shards}, true
}
