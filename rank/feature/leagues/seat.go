package leagues

import (
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/store"
)

// lastSeats has each player's lastSeat.
var lastSeats = rank.PerPlayer(store.Table{Name: "league"})

// A lastSeat is the newest group that a player was seated in. Once that group has been dropped,
// the epoch is 0, and the Section is the tier that they earned there.
type lastSeat struct {
	epoch  uint64
	period int64
	group  results.BlockID
}

func parseLastSeat(record string) (s lastSeat) {
	if fields := strings.Fields(record); len(fields) == 3 {
		s.epoch, _ = strconv.ParseUint(fields[0], 36, 64) // written by record
		s.period, _ = strconv.ParseInt(fields[1], 36, 64)
		s.group = results.ParseBlockID(fields[2])
	}
	return s
}

func (s lastSeat) record() string {
	return strconv.FormatUint(s.epoch, 36) + " " + strconv.FormatInt(s.period, 36) + " " + s.group.String()
}

// groupChange is what an op passes to Tx.ReportChange when it changes a group's rows.
func groupChange(name string) string { return "league/group/" + name }

// MemberChange is what an op passes to Tx.ReportChange when a player becomes a member of a group, or stops being one.
func MemberChange(player string) string { return "league/player/" + player }

// onRowChange keeps a player's group up to date, and seats a player whose row is new.
func onRowChange(p *rank.PlayerTx, change rank.RowChange) {
	slot := change.Slot
	l := leagueOf(slot.Board)
	if l == nil || slot.ID != l.window.ID || slot.Segment != "" {
		return
	}
	set := l.set(slot.Period, p.Board.ShardOf(p.ID))
	id, isFinal := p.Get(set.Index(), p.ID), slot.Period < p.FinalBefore(slot.Window)
	if id == "" && (p.IsBlank() || isFinal || change.To == "" || slot.Period < slot.Current(p.Now).Period) {
		return
	}
	if !isFinal && change.To != "" && (id == "" || change.From == "") { // an erase deletes the timeline, and may leave the seat
		set.AddToTimeline(p.Tx, p.ID, slot.Oldest(p.Now))
	}
	var g group
	if id == "" {
		g = l.seat(p, set)
	} else {
		g = getGroup(p.Tx, set, results.ParseBlockID(id))
	}
	if g.Head == "" { // the op will run again
		return
	}
	name := g.name()
	if p.ReportChange(groupChange(name)); id == "" || change.From == "" || change.To == "" {
		p.ReportChange(MemberChange(p.ID))
	}
	if !isFinal {
		g.setKey(p.ID, change.To)
		g.put(p.Tx)
		feed.GroupChanged(p, name)
	}
}

// seat chooses a player's group in a period, and notes it. The caller adds them to it. It may return no group if the op will run again.
func (l *league) seat(p *rank.PlayerTx, set results.Set) (g group) {
	last, sizes := parseLastSeat(p.Get(lastSeats, p.ID)), set.Sizes(p.Tx)
	tier := last.group.Section
	if last.epoch == l.epoch && last.period < set.Period {
		previous := getGroup(p.Tx, l.set(last.period, set.Shard), last.group)
		tier = previous.nextTier(p.ID)
	}
	tier = min(tier, len(l.Tiers)-1)
	for len(sizes) <= tier {
		sizes = append(sizes, 0)
	}

	var choices []results.BlockID
	if last.epoch == l.epoch && last.period == set.Period { // the board is being ranked again, in new tables
		choices = append(choices, results.BlockID{Section: tier, Number: last.group.Number})
	}
	if sizes[tier] > 0 {
		choices = append(choices, results.BlockID{Section: tier, Number: sizes[tier] - 1})
	}
	for _, id := range choices {
		p.Get(set.Blocks(), id.String())
	}
	// The feed has a cell for each group. A batch that announces must fill its groups in each run, to learn which those are.
	if p.WillRunAgain() && !feed.Announces(p.Board) {
		return g
	}

	if !set.IsFilling {
		p.Seal(l.window) // so that no score from a slower clock gives the player another outcome, or a first one, after this op
	}
	g = firstWithRoom(p.Tx, set, choices, results.BlockID{Section: tier, Number: sizes[tier]})
	if g.Head == "" {
		g.Head, sizes[tier] = l.rulesOf(tier).head(), max(sizes[tier], g.id.Number+1)
		set.SetSizes(p.Tx, sizes)
	}
	if p.Put(set.Index(), p.ID, g.id.String()); last.epoch != l.epoch || last.period <= set.Period {
		p.Put(lastSeats, p.ID, lastSeat{l.epoch, set.Period, g.id}.record())
	}
	return g
}

// firstWithRoom returns the first of some groups that is not full, or else the next, which the set's sizes show to be empty.
func firstWithRoom(tx *rank.Tx, set results.Set, choices []results.BlockID, next results.BlockID) group {
	for _, id := range choices {
		if g := getGroup(tx, set, id); !g.isFull() {
			return g
		}
	}
	tx.Insert(set.Blocks(), next.String(), "")
	return group{set: set, id: next}
}
