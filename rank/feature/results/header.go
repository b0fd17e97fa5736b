package results

import (
	"context"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A header describes the results of a period.
type header struct {
	Terms terms            `json:"terms"`
	Lists map[string]*list `json:"lists"` // by playersSet, or by a Table's name
}

// A list is the results of one table.
type list struct {
	Set   string `json:"set"`
	Total int    `json:"total"` // of the results
	Rows  int    `json:"rows"`  // in the table
	Runs  []run  `json:"runs"`
}

// A run is the blocks of one section in one shard.
type run struct {
	Shard   int `json:"s,omitzero"`
	Section int `json:"t,omitzero"`
	Blocks  int `json:"n"`
}

// A position is a block of a list, and a row in it.
type position struct {
	Run   int `json:"run,omitzero"`
	Block int `json:"block,omitzero"`
	Row   int `json:"row,omitzero"`
}

// A loadedBlock is the results in a block, and where the block starts.
type loadedBlock struct {
	at      position
	results []Result
}

// A recording reads the results of one period.
type recording struct {
	*Feature
	header
	slot rank.Slot
}

// resultsOf returns the results in a block of a list, with their prizes.
func (r *recording) resultsOf(l *list, shard int, id BlockID, record string) (results []Result) {
	block, total, tier := ParseBlock(record), l.Rows, ""
	if l.Set == r.Terms.Groups {
		results = r.grouping.Results(Set{Slot: r.slot, Name: l.Set, Shard: shard}, r.Terms.Tiers, id, block)
		if total = len(results); total > 0 {
			tier = results[0].Tier
		}
	} else {
		for _, row := range block.Rows {
			results = append(results, row.result())
		}
	}
	prizes := awardsOf(r.Terms.Prizes, total, tier)
	for i := range results {
		results[i].Prize = prizes.prize(results[i].Rank)
	}
	return results
}

// load reads up to so many blocks of one run, from a position on. It returns where the next block is.
func (r *recording) load(ctx context.Context, l *list, at position, limit int) (blocks []loadedBlock, next position, _ error) {
	run := l.Runs[at.Run]
	var queries []store.Query
	table := Set{Slot: r.slot, Name: l.Set}.Blocks()
	for n := at.Block; n < min(run.Blocks, at.Block+limit); n++ {
		queries = append(queries, get(table, BlockID{run.Section, n}.String()))
	}
	answers, err := r.host.Shard(r.slot.Board, run.Shard).Read(ctx, queries...)
	for i, answer := range answers {
		n := at.Block + i
		blocks = append(blocks, loadedBlock{position{Run: at.Run, Block: n}, r.resultsOf(l, run.Shard, BlockID{run.Section, n}, answer.Value)})
	}
	if next = (position{Run: at.Run, Block: at.Block + len(queries)}); next.Block >= run.Blocks {
		next = position{Run: at.Run + 1}
	}
	return blocks, next, err
}

// page returns up to so many results from a position on, and the position of the next if there is one.
func (r *recording) page(ctx context.Context, l *list, from position, limit int) (results []Result, next *position, _ error) {
	for at, atOnce := from, 2; at.Run < len(l.Runs); atOnce = min(2*atOnce, blocksPerStep) {
		blocks, after, err := r.load(ctx, l, at, atOnce)
		if err != nil {
			return nil, nil, err
		}
		for _, block := range blocks {
			for block.at.Row = at.Row; block.at.Row < len(block.results); block.at.Row++ {
				if len(results) == limit {
					return results, &block.at, nil
				}
				results = append(results, block.results[block.at.Row])
			}
			at.Row = 0
		}
		at = after
	}
	return results, nil, nil
}

// addProfiles gives players their names, and takes out those who are hidden now.
func (f *Feature) addProfiles(ctx context.Context, b *rank.Board, results []Result) error {
	var players []string
	var named []*Result
	for i := range results {
		if player := results[i].Player; player != nil {
			players, named = append(players, *player), append(named, &results[i])
		}
	}
	described, err := f.host.DescribePlayers(ctx, b, players)
	for i, player := range described {
		if player.Hidden {
			named[i].Player = nil
		} else {
			named[i].Name, named[i].Meta = player.Name, player.Meta
		}
	}
	return err
}
