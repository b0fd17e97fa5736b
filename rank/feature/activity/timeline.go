package activity

import (
	"encoding/binary"
	"maps"
	"slices"
)

// A timeline is the times, in order, at which one player arrives (becomes active) and departs.
// Arrivals and departures alternate, and each is at the start of a period.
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

// toggled returns a copy with the player added to a period, or removed if they were in it.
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

// A transition is an arrival or a departure. Since is the time of the player's previous one, or never.
type transition struct {
	since   int64
	departs bool
}

// transition returns the time of the transition at an index, and the transition.
func (t timeline) transition(i int) (int64, transition) {
	if i == 0 {
		return t[0], transition{since: never}
	}
	return t[i], transition{t[i-1], i%2 == 1}
}

// periodCounts has the number of a period's players, and of each transition at its start.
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

// record encodes the counts. It merges the transitions whose since is further back than the longest
// range, as no query can tell those apart. So its size is bounded, however long the history.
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

// overlap counts the players who are in all, and in any, of consecutive periods from start. Both counts
// begin as the first period's players. After that only a player's first transition matters:
// a departure removes them from inAll, and an arrival adds them to inAny.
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
