package board

import (
	"encoding/binary"
	"maps"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/rankcast/rankcast/rank/store"
)

// SegmentDates has each player's Dates, on a board where SegmentsExpire.
var SegmentDates = PerPlayer(store.Table{Name: "segments"})

// SegmentsExpire reports whether a segment can become empty as time passes, which needs every window to drop old scores.
func (b *Board) SegmentsExpire() bool {
	return b.Pending == nil && !slices.ContainsFunc(b.Windows, func(w *Window) bool { return w.Kind != Sliding && w.Kind != Summed && w.Keep == nil })
}

// StillCounts reports whether any window still counts a score dated at a Unix second. It is for boards
// where SegmentsExpire. A sum needs no check, because its source keeps every period that it adds up.
func (b *Board) StillCounts(unix int64, now time.Time) bool {
	return slices.ContainsFunc(b.Windows, func(w *Window) bool { return w.Kind != Summed && unix >= w.Oldest(now) })
}

// CurrentSegments returns a player's segments, without those in which all their
// scores have expired. It takes their record of SegmentDates.
func (b *Board) CurrentSegments(state PlayerState, record string, now time.Time) []string {
	// Carried points can remain for any length of time, so a score's date does not tell when they are gone.
	if record == "" || !b.SegmentsExpire() || slices.ContainsFunc(b.Windows, func(w *Window) bool { return w.Kind == Carried }) {
		return state.Segments
	}
	dates, _ := ParseDates(record, state.Segments)
	return slices.DeleteFunc(slices.Clone(state.Segments), func(segment string) bool {
		date, known := dates[segment]
		return known && !b.StillCounts(date, now)
	})
}

// Dates maps a player's segments to when the player last scored there: a Unix second no earlier
// than the start of that period or step. A segment whose date is unknown is missing.
type Dates map[string]int64

// A record of SegmentDates is the Rev of the settings under which it was written, and
// then a hash of the name and a date for each segment. Each of these takes 8 bytes.
const dateLen = 2 * store.IntKeyLen

// ParseDates returns the dates that a record has for some segments, and its Rev.
func ParseDates(record string, segments []string) (dates Dates, rev uint64) {
	dates = make(Dates, len(segments))
	if record == "" {
		return dates, 0
	}
	stored := []byte(record)
	byHash := make(map[uint64]int64, len(stored)/dateLen)
	for entry := range slices.Chunk(stored[store.IntKeyLen:], dateLen) {
		byHash[binary.BigEndian.Uint64(entry)] = store.KeyInt(string(entry[store.IntKeyLen:]))
	}
	for _, segment := range segments {
		if date, known := byHash[xxhash.Sum64String(segment)]; known {
			dates[segment] = date
		}
	}
	return dates, binary.BigEndian.Uint64(stored)
}

// Record is the inverse of ParseDates.
func (d Dates) Record(rev uint64) string {
	if len(d) == 0 {
		return ""
	}
	record := binary.BigEndian.AppendUint64(make([]byte, 0, store.IntKeyLen+len(d)*dateLen), rev)
	for _, segment := range slices.Sorted(maps.Keys(d)) {
		record = append(binary.BigEndian.AppendUint64(record, xxhash.Sum64String(segment)), store.IntKey(d[segment])...)
	}
	return string(record)
}
