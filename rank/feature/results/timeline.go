package results

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A player's timeline lists the periods of a window in which they may have a result, so that finding their results takes no
// look at any other period. They have one for recorded rows, in the first shard, and one for groups, in their own.
//
// It is a linked list of records. The head has the newest periods. A head that is full moves to a table of its newest period,
// and is dropped with that period. The next head starts from that period, which is the link.

// periodsInRecord is the most periods in one record of a timeline.
const periodsInRecord = 64

// The kinds of timeline.
const (
	ofRows   = "rows"
	ofGroups = "groups"
)

func (s Set) timelineKind() string {
	if s.Name == playersSet {
		return ofRows
	}
	return ofGroups
}

func timelineHeads(w *rank.Window, kind string) store.Table {
	return store.Table{Name: windowPrefix(w.ID) + "timeline-" + kind}
}

// timelineTails has the records that were full in a period.
func timelineTails(slot rank.Slot, kind string) store.Table {
	return Set{Slot: slot, Name: kind}.table(timelineRole)
}

// parsePeriods returns the periods in a record, newest first. Each is stored as its distance from the one before.
func parsePeriods(record string) (periods []int64) {
	for data, period := []byte(record), int64(0); len(data) > 0; {
		distance, n := binary.Varint(data)
		period, data = period+distance, data[n:]
		periods = append(periods, period)
	}
	return periods
}

func periodsRecord(periods []int64) string {
	var data []byte
	var previous int64
	for _, period := range periods {
		data, previous = binary.AppendVarint(data, period-previous), period
	}
	return string(data)
}

// AddToTimeline notes that a player has a row in the set, so that their list of results finds it.
// Call it in the set's shard, for each period in turn. A repeat does nothing.
func (s Set) AddToTimeline(tx *rank.Tx, player string, oldest int64) {
	heads := s.heads()
	periods := slices.DeleteFunc(parsePeriods(tx.Get(heads, player)), func(period int64) bool { return period < oldest })
	if len(periods) > 0 && periods[0] >= s.Period {
		return
	}
	if len(periods) == periodsInRecord {
		tx.Put(timelineTails(rank.Slot{Window: s.Window, Period: periods[0]}, s.timelineKind()), player, periodsRecord(periods))
		periods = periods[:1]
	}
	tx.Put(heads, player, periodsRecord(slices.Insert(periods, 0, s.Period)))
}

// expireTimeline deletes a player's timeline if it has no period after that of a set which is being dropped.
func (s Set) expireTimeline(tx *rank.Tx, player string) {
	heads := s.heads()
	if periods := parsePeriods(tx.Get(heads, player)); len(periods) > 0 && periods[0] <= s.Period {
		tx.Put(heads, player, "")
	}
}

// eraseTimelines deletes the heads that a shard has of a player's timelines.
func eraseTimelines(tx *rank.Tx, b *rank.Board, player string) {
	for _, w := range b.AllWindows() {
		if w.HasSeal() {
			tx.Put(timelineHeads(w, ofRows), player, "")
			tx.Put(timelineHeads(w, ofGroups), player, "")
		}
	}
}

// readTimeline returns the newest periods of a timeline that come after a moment: atLeast of them or more, or all if there are fewer.
func (f *Feature) readTimeline(ctx context.Context, w *rank.Window, kind, player string, after moment, atLeast int) (slots []rank.Slot, _ error) {
	shard, oldest := f.host.Shard(w.Board, 0), w.Oldest(f.host.Now())
	if kind == ofGroups {
		shard = f.host.Shard(w.Board, w.Board.ShardOf(player))
	}
	for table, seen := timelineHeads(w, kind), 0; len(slots) < atLeast; seen = 1 { // a tail starts with the period that links to it
		answers, err := shard.Read(ctx, get(table, player))
		if err != nil || answers[0].Value == "" {
			return slots, err
		}
		for _, period := range parsePeriods(answers[0].Value)[seen:] {
			if period < oldest {
				return slots, nil
			}
			slot := rank.Slot{Window: w, Period: period}
			if table = timelineTails(slot, kind); momentOf(slot).compare(after) > 0 {
				slots = append(slots, slot)
			}
		}
	}
	return slots, nil
}
