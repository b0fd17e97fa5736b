package transfer

import (
	"hash/maphash"
	"iter"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/store"
)

var errMissed = rank.CodeOverloaded.New("the node lost track of the board's changes, so the export could lack a player; try again")

// moversAtOnce is how many rows are sorted in memory.
const moversAtOnce = 20_000

// movers are at least the players who moved in a table. They can be millions,
// so they are kept with no pointer to each for the collector to trace.
type movers struct {
	seen   map[fingerprint]struct{}
	groups [][]byte // of moversAtOnce ids, each ended by a zero, which none has
}

// A fingerprint is long enough that no two ids share one.
type fingerprint [2]uint64

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func fingerprintOf(player string) fingerprint {
	return fingerprint{maphash.String(seeds[0], player), maphash.String(seeds[1], player)}
}

// followMovers gathers those of a shard's table. Stop it afterwards.
func followMovers(node *changefeed.Feed, shard store.Shard, table string) *changefeed.Trails[movers] {
	return changefeed.Follow(node, func(s store.Shard) bool { return s == shard }, func(m *movers, n *store.Notice, note *rank.Note) {
		if _, changed := n.Sizes[table]; changed {
			for player := range note.Mentioned() {
				m.add(string(player))
			}
		}
	})
}

func (m *movers) has(player string) bool {
	if len(m.seen) == 0 {
		return false
	}
	_, seen := m.seen[fingerprintOf(player)]
	return seen
}

func (m *movers) add(player string) {
	mark := fingerprintOf(player)
	if _, seen := m.seen[mark]; seen {
		return
	}
	if m.seen == nil {
		m.seen = map[fingerprint]struct{}{}
	}
	if len(m.seen)%moversAtOnce == 0 {
		m.groups = append(m.groups, nil)
	}
	group := &m.groups[len(m.groups)-1]
	m.seen[mark], *group = struct{}{}, append(append(*group, player...), 0)
}

// byGroup yields each player once.
func (m *movers) byGroup() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for _, group := range m.groups {
			if !yield(strings.Split(string(group[:len(group)-1]), "\x00")) {
				return
			}
		}
	}
}
