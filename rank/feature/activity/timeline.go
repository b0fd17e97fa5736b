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

// toggled returns the timeline with the player in a period that they were not in, or the reverse.
func (t timeline) toggled(start, end int64) timeline {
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

// A transition is an arrival or a departure, with the instant of the player's turn before.
type transition struct {
	since   int64
	departs bool
}

// transition returns the one at an index, and its instant.
func (t timeline) transition(i int) (int64, transition) {
	if i == 0 {
		return t[0], transition{since: never}
	}
	return t[i], transition{t[i-1], i%2 == 1}
}

// A periodCounts counts a period's players, and the turns that are taken at its start.
type periodCounts struct {
	players     int
	transitions map[transition]int
}

func parseCounts(record string) *periodCounts {
	t := &periodCounts{transitions: map[transition]int{}}
	if numbers := parseNumbers(record); len(numbers) > 0 {
		t.players = int(numbers[0])
		for pair := range slices.Chunk(numbers[1:], 2) {
			t.transitions[transition{pair[0] >> 1, pair[0]&1 == 1}] += int(pair[1])
		}
	}
	return t
}

// record merges the turns that follow one older than any range is long, which
// no answer tells apart. So a record's size has a bound, however long the history.
func (t *periodCounts) record() string {
	byKey := map[int64]int{}
	for transition, count := range t.transitions {
		if key := transition.since << 1; count != 0 && transition.departs {
			byKey[key|1] = count
		} else if count != 0 {
			byKey[key] = count
		}
	}
	keys := slices.Sorted(maps.Keys(byKey))
	for _, key := range keys[:max(0, len(keys)-2*MaxPeriods)] {
		count := byKey[key]
		delete(byKey, key)
		byKey[never<<1|key&1] += count
	}
	if t.players == 0 && len(byKey) == 0 {
		return ""
	}
	record := binary.AppendVarint(nil, int64(t.players))
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		record = binary.AppendVarint(binary.AppendVarint(record, key), int64(byKey[key]))
	}
	return string(record)
}

// overlap counts the players in all, and in any, of the periods that follow one
// another from an instant. Both begin as those in the first. A player's first
// transition after that either takes them out of all, or brings them into any.
func overlap(start int64, counts []*periodCounts) (inAll, inAny int) {
	inAll, inAny = counts[0].players, counts[0].players
	for _, t := range counts[1:] {
		for transition, count := range t.transitions {
			switch {
			case transition.since > start:
			case transition.departs:
				inAll -= count
			default:
				inAny += count
			}
		}
	}
	return inAll, inAny
}
