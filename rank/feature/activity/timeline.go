package activity

import (
	"encoding/binary"
	"maps"
	"slices"
)

// A timeline is the instants, in order, at which one player arrives and departs
// by turns. Each is the start of a period.
type timeline []int64

// never is before any period.
const never = -1 << 40

func parseTimeline(record string) (t timeline) {
	for at, numbers := int64(0), parseNumbers(record); len(numbers) > 0; numbers = numbers[1:] {
		at += numbers[0]
		t = append(t, at)
	}
	return t
}

func (t timeline) record() string {
	var record []byte
	var last int64
	for _, at := range t {
		record, last = binary.AppendVarint(record, at-last), at
	}
	return string(record)
}

func parseNumbers(record string) (numbers []int64) {
	for data := []byte(record); len(data) > 0; {
		n, length := binary.Varint(data)
		numbers, data = append(numbers, n), data[length:]
	}
	return numbers
}

// has reports whether the player is in the period that starts at an instant.
func (t timeline) has(start int64) bool {
	passed, _ := slices.BinarySearch(t, start+1)
	return passed%2 == 1
}

// flipped returns the timeline with the player in a period that they were not in, or the reverse.
func (t timeline) flipped(start, end int64) timeline {
	t = slices.Clone(t)
	for _, at := range [...]int64{start, end} {
		if i, found := slices.BinarySearch(t, at); found {
			t = slices.Delete(t, i, i+1)
		} else {
			t = slices.Insert(t, i, at)
		}
	}
	return t
}

// A turn is an arrival or a departure, with the instant of the player's turn before.
type turn struct {
	since   int64
	departs bool
}

// turn returns the one at an index, and its instant.
func (t timeline) turn(i int) (int64, turn) {
	if i == 0 {
		return t[0], turn{since: never}
	}
	return t[i], turn{t[i-1], i%2 == 1}
}

// A tally counts a period's players, and the turns that are taken at its start.
type tally struct {
	players int
	turns   map[turn]int
}

func parseTally(record string) *tally {
	t := &tally{turns: map[turn]int{}}
	if numbers := parseNumbers(record); len(numbers) > 0 {
		t.players = int(numbers[0])
		for pair := range slices.Chunk(numbers[1:], 2) {
			t.turns[turn{pair[0] >> 1, pair[0]&1 == 1}] += int(pair[1])
		}
	}
	return t
}

// record merges the turns that follow one older than any range is long, which
// no answer tells apart. So a record's size has a bound, however long the history.
func (t *tally) record() string {
	counts := map[int64]int{}
	for turn, count := range t.turns {
		if key := turn.since << 1; count != 0 && turn.departs {
			counts[key|1] = count
		} else if count != 0 {
			counts[key] = count
		}
	}
	keys := slices.Sorted(maps.Keys(counts))
	for _, key := range keys[:max(0, len(keys)-2*MaxPeriods)] {
		count := counts[key]
		delete(counts, key)
		counts[never<<1|key&1] += count
	}
	if t.players == 0 && len(counts) == 0 {
		return ""
	}
	record := binary.AppendVarint(nil, int64(t.players))
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		record = binary.AppendVarint(binary.AppendVarint(record, key), int64(counts[key]))
	}
	return string(record)
}

// overlap counts the players in all, and in any, of the periods that follow one
// another from an instant. Both begin as those in the first. A player's first
// turn after that either takes them out of all, or brings them into any.
func overlap(start int64, tallies []*tally) (inAll, inAny int) {
	inAll, inAny = tallies[0].players, tallies[0].players
	for _, t := range tallies[1:] {
		for turn, count := range t.turns {
			switch {
			case turn.since > start:
			case turn.departs:
				inAll -= count
			default:
				inAny += count
			}
		}
	}
	return inAll, inAny
}
