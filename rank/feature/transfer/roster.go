package transfer

import (
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A playerSet holds players in eight bytes each. Call seal after the last add.
type playerSet struct{ hashes []uint64 }

func (s *playerSet) add(player string) {
	if n := len(s.hashes); n == cap(s.hashes) && n >= 1<<20 { // so that memory grows with the players, and not with their rows
		s.seal()
		s.hashes = slices.Grow(s.hashes, len(s.hashes)/2)
	}
	s.hashes = append(s.hashes, xxhash.Sum64String(player))
}

func (s *playerSet) seal() {
	slices.Sort(s.hashes)
	s.hashes = slices.Compact(s.hashes)
}

func (s *playerSet) find(player string) (index int, found bool) {
	return slices.BinarySearch(s.hashes, xxhash.Sum64String(player))
}

func (s *playerSet) has(player string) bool {
	_, found := s.find(player)
	return found
}

// maxRosterRows is for how many of a file's rows a roster keeps the player's id.
const maxRosterRows = 100_000

// A roster is the players of a file, and which of them the board knows.
type roster struct {
	playerSet
	known      []bool     // by index in the set
	first      []Newcomer // the players of the first rows, with repeats
	incomplete bool       // there were more rows
}

func (r *roster) addRow(player Person, line int) {
	r.add(player.Player)
	if r.incomplete = len(r.first) == maxRosterRows; !r.incomplete {
		player.Player, player.Name = strings.Clone(player.Player), strings.Clone(player.Name) // not parts of the whole line
		r.first = append(r.first, Newcomer{Person: player, Line: line})
	}
}

func (r *roster) seal() {
	r.playerSet.seal()
	r.known = make([]bool, len(r.hashes))
}

func (r *roster) markKnown(player string) {
	if i, found := r.find(player); found {
		r.known[i] = true
	}
}

func (r *roster) isNew(player string) bool {
	i, found := r.find(player)
	return found && !r.known[i]
}

func (r *roster) countNew() (n int) {
	for _, known := range r.known {
		if !known {
			n++
		}
	}
	return n
}

// newcomers returns the first new players, once each.
func (r *roster) newcomers(limit int) (found []Newcomer) {
	seen := map[string]bool{}
	for _, n := range r.first {
		if len(found) == limit {
			break
		}
		if !seen[n.Player] && r.isNew(n.Player) {
			seen[n.Player], found = true, append(found, n)
		}
	}
	return found
}

// markPlayersOf marks those who have anything in a board, and returns how many cells about players the board has.
// In each table it looks up those who still seem new, or scans the table if that takes fewer reads.
func (r *roster) markPlayersOf(ctx context.Context, h *rank.Host, b *rank.Board) (cells int, _ error) {
	unknown := make([][]string, b.Shards)
	if !r.incomplete {
		for _, n := range r.first {
			shard := b.ShardOf(n.Player)
			unknown[shard] = append(unknown[shard], n.Player)
		}
	}
	for n, players := range unknown {
		tables, err := h.PlayerTables(ctx, b, n)
		if err != nil {
			return 0, err
		}
		sizes := make([]store.Query, len(tables))
		for i, table := range tables {
			sizes[i] = store.Query{Op: store.Size, Table: table}
		}
		answers, err := h.Shard(b, n).Read(ctx, sizes...)
		if err != nil {
			return 0, err
		}
		for i, table := range tables {
			size := answers[i].Count
			if cells += size; size == 0 {
				continue
			}
			if r.incomplete || size < len(players) {
				err = r.markTable(ctx, h.Shard(b, n), table)
			} else {
				var found []string
				found, err = h.PlayersIn(ctx, b, table, players)
				for _, player := range found {
					r.markKnown(player)
				}
			}
			if err != nil {
				return 0, err
			}
			players = slices.DeleteFunc(players, func(player string) bool { return !r.isNew(player) })
		}
	}
	return cells, nil
}

func (r *roster) markTable(ctx context.Context, shard rank.Shard, table store.Table) error {
	for query := (store.Query{Op: store.Scan, Table: table, Limit: rank.MaxLimit}); ; {
		answers, err := shard.Read(ctx, query)
		if err != nil {
			return err
		}
		for _, row := range answers[0].Rows {
			r.markKnown(row.ID)
		}
		if query.ID = answers[0].Value; query.ID == "" {
			return nil
		}
	}
}
