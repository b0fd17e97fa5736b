package changefeed

import (
	"hash/maphash"
	"iter"
	"strings"
)

// groupSize is the most players in one of a set's groups.
const groupSize = 20_000

// A PlayerSet is a set of player ids. It can have millions, so it keeps no pointer
// to each for the garbage collector to trace. The zero value is empty.
type PlayerSet struct {
	seen   map[fingerprint]struct{}
	groups [][]byte // each id is followed by a zero byte, which no id contains
}

// A fingerprint is a hash that is long enough for no two ids to share one.
type fingerprint [2]uint64

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// Has reports whether a player is in the set.
func (s *PlayerSet) Has(player string) bool {
	if len(s.seen) == 0 {
		return false
	}
	_, seen := s.seen[fingerprint{maphash.String(seeds[0], player), maphash.String(seeds[1], player)}]
	return seen
}

// Len returns the number of players.
func (s *PlayerSet) Len() int { return len(s.seen) }

// Add adds a player.
func (s *PlayerSet) Add(player []byte) {
	hash := fingerprint{maphash.Bytes(seeds[0], player), maphash.Bytes(seeds[1], player)}
	if _, seen := s.seen[hash]; seen {
		return
	}
	if s.seen == nil {
		s.seen = map[fingerprint]struct{}{}
	}
	if len(s.seen)%groupSize == 0 {
		s.groups = append(s.groups, nil)
	}
	group := &s.groups[len(s.groups)-1]
	s.seen[hash], *group = struct{}{}, append(append(*group, player...), 0)
}

// Groups yields each player once, in groups that are small enough to sort in memory.
func (s *PlayerSet) Groups() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for _, group := range s.groups {
			if !yield(strings.Split(string(group[:len(group)-1]), "\x00")) {
				return
			}
		}
	}
}
