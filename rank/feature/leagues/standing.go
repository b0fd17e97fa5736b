package leagues

import (
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/results"
	"github.com/rankcast/rankcast/rank/store"
)

// A Standing is where a player is in their group. Replies have it in their Features, under Field.
type Standing struct {
	Tier  string `json:"tier"`
	Group string `json:"group"`
	Rank  int    `json:"rank"`
	Zone  Zone   `json:"zone"`
}

// standing returns a player's Standing in a group, or nil if they have no visible row there.
func (l *league) standing(g *group, player string) any {
	i := g.find(player)
	if i < 0 {
		return nil
	}
	s := Standing{Tier: tierName(l.Tiers, g.id.Section), Group: g.name()}
	s.Rank, s.Zone = g.standingAt(i)
	return s
}

func standingInOp(p *rank.PlayerTx, slot rank.Slot) any {
	l := leagueOf(slot.Board)
	set := l.set(slot.Period, p.Board.ShardOf(p.ID))
	id := p.Get(set.Index(), p.ID)
	if id == "" {
		return nil
	}
	return l.standing(new(getGroup(p.Tx, set, results.ParseBlockID(id))), p.ID)
}

// A readFunc answers queries from one shard.
type readFunc func(...store.Query) ([]store.Answer, error)

// readGroups returns the group of each of some players of one shard, or nil for one who has no seat or no visible row.
func readGroups(read readFunc, set results.Set, players []string) ([]*group, error) {
	index, rows := set.Index(), set.Rows(false)
	var queries []store.Query
	for _, player := range players {
		queries = append(queries, store.Query{Op: store.Get, Table: index, ID: player}, store.Query{Op: store.Get, Table: rows, ID: player})
	}
	seats, err := read(queries...)
	if err != nil {
		return nil, err
	}
	groups, byID := make([]*group, len(players)), map[string]*group{}
	queries = nil
	for i := range players {
		id := seats[2*i].Value
		if id == "" || seats[2*i+1].Value == "" {
			continue
		}
		if byID[id] == nil {
			byID[id] = &group{set: set, id: results.ParseBlockID(id)}
			queries = append(queries, blockQuery(set, id))
		}
		groups[i] = byID[id]
	}
	if queries == nil {
		return groups, nil
	}
	blocks, err := read(queries...)
	for i, answer := range blocks {
		byID[queries[i].ID].Block = results.ParseBlock(answer.Value)
	}
	return groups, err
}

// playersAtOnce bounds one read of groups.
const playersAtOnce = 128

func (f *Feature) readStandings(ctx context.Context, slot rank.Slot, players []string) ([]any, error) {
	b, standings := slot.Board, make([]any, len(players))
	l, byShard := leagueOf(b), make([][]int, b.Shards)
	for i, player := range players {
		shard := b.ShardOf(player)
		byShard[shard] = append(byShard[shard], i)
	}
	return standings, rank.EachShard(b, func(shard int) error {
		read := func(queries ...store.Query) ([]store.Answer, error) {
			answers, _, err := f.host.Shard(b, shard).ReadOrStale(ctx, queries...)
			return answers, err
		}
		for indexes := range slices.Chunk(byShard[shard], playersAtOnce) {
			some := make([]string, len(indexes))
			for i, index := range indexes {
				some[i] = players[index]
			}
			groups, err := readGroups(read, l.set(slot.Period, shard), some)
			if err != nil {
				return err
			}
			for i, g := range groups {
				if g != nil {
					standings[indexes[i]] = l.standing(g, some[i])
				}
			}
		}
		return nil
	})
}
