package standings

import (
	"context"
	"slices"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// A placement is a player's row, if they have one, and the number of better rows in each shard.
type placement struct {
	ranked
	shard  int // the player's
	better []int

	mayBeUnranked bool // the player's shard has unranked players
}

// placements reads the rows, ranks and tallies of some players. It also reads either
// their profiles, or whether they may be unranked.
func (t *reading) placements(players []string, withProfiles bool) ([]placement, error) {
	b := t.Slot.Board
	queries, shards := make([][]store.Query, b.Shards), make([]int, len(players))
	for i, player := range players {
		shard := b.ShardOf(player)
		if shards[i], queries[shard] = shard, append(queries[shard], t.placeOf(player)); withProfiles {
			queries[shard] = append(queries[shard], profileOf(player))
		}
		queries[shard] = t.withTally(player, queries[shard]...)
	}
	countsUnranked := !withProfiles && t.Slot.ListsUnranked()
	answers, err := t.ask(func(shard int) []store.Query {
		if countsUnranked && len(queries[shard]) > 0 {
			return append(queries[shard], store.Query{Op: store.Size, Table: t.Slot.Unranked()})
		}
		return queries[shard]
	})
	if err != nil {
		return nil, err
	}
	next := func(shard int) (found store.Answer) {
		found, answers[shard] = answers[shard][0], answers[shard][1:]
		return found
	}
	placements := make([]placement, len(players))
	for i, shard := range shards {
		if placements[i] = t.newPlacement(shard, players[i], next(shard)); withProfiles {
			placements[i].Record = next(shard).Value
		}
		if t.tallies.Name != "" {
			placements[i].Extra = next(shard).Value
		}
		placements[i].mayBeUnranked = countsUnranked && answers[shard][len(answers[shard])-1].Count > 0
	}
	return placements, t.countElsewhere(placements)
}

// withTally appends a query for a player's tally, if the rows have tallies.
func (t *reading) withTally(player string, queries ...store.Query) []store.Query {
	if t.tallies.Name == "" {
		return queries
	}
	return append(queries, store.Query{Op: store.Get, Table: t.tallies, ID: player})
}

func (t *reading) placeOf(player string) store.Query {
	return store.Query{Op: store.Place, Table: t.rowTable, ID: player}
}

// newPlacement makes a placement from the answer to placeOf, which counts only the player's own shard.
func (t *reading) newPlacement(shard int, player string, found store.Answer) placement {
	p := placement{ranked: ranked{store.Row{Key: found.Value, ID: player}, found.Ahead + 1}, shard: shard, better: make([]int, len(t.Sizes))}
	p.better[shard] = found.Count
	return p
}

// countElsewhere adds to each rank the rows that are ahead in the shards other than the player's own.
func (t *reading) countElsewhere(placements []placement) error {
	if t.Slot.Board.Shards == 1 {
		return nil
	}
	asks := func(shard int, p *placement) bool { return p.Key != "" && p.shard != shard }
	all := make([]store.Query, len(placements))
	for i, p := range placements {
		all[i] = store.Query{Op: store.Place, Table: t.rowTable, Key: p.Key, ID: p.ID}
	}
	answers, err := t.ask(func(shard int) (queries []store.Query) {
		if !slices.ContainsFunc(placements, func(p placement) bool { return !asks(shard, &p) }) {
			return all // as for one player in every other shard
		}
		for i := range placements {
			if asks(shard, &placements[i]) {
				queries = append(queries, all[i])
			}
		}
		return queries
	})
	if err != nil {
		return err
	}
	for shard, found := range answers {
		for i := range placements {
			if p := &placements[i]; asks(shard, p) {
				p.rank, p.better[shard], found = p.rank+found[0].Ahead, found[0].Count, found[1:]
			}
		}
	}
	return nil
}

func profileOf(player string) store.Query {
	return store.Query{Op: store.Get, Table: board.Profiles, ID: player}
}

// namedRows returns the rows of the named players in order, leaving out those who have none.
func (t *reading) namedRows(players []string) ([]ranked, error) {
	placements, err := t.placements(slices.Compact(slices.Sorted(slices.Values(players))), true)
	if err == nil {
		err = t.readRemaining()
	}
	if err != nil {
		return nil, err
	}
	rows := make([]ranked, 0, len(placements))
	for _, p := range placements {
		if p.Key != "" {
			rows = append(rows, p.ranked)
		}
	}
	slices.SortFunc(rows, func(a, b ranked) int { return a.Compare(b.Row) })
	return rows, nil
}

// keysAhead returns, for each placement, the key of the nearest better row.
func (t *reading) keysAhead(placements []placement) ([]string, error) {
	answers, err := t.ask(func(shard int) []store.Query {
		queries := make([]store.Query, len(placements))
		for i, p := range placements {
			queries[i] = store.Query{Op: store.Range, Table: t.rowTable, Offset: max(0, p.better[shard]-1), Limit: min(1, p.better[shard])}
		}
		return queries
	})
	keys := make([]string, len(placements))
	for _, found := range answers {
		for i := range found {
			if rows := found[i].Rows; len(rows) > 0 && rows[0].Key <= placements[i].Key {
				keys[i] = max(keys[i], rows[0].Key)
			}
		}
	}
	return keys, err
}

// Elsewhere returns how many rows of other shards are ahead of each of some rows, and whether tasks may still change that.
func (r *Reader) Elsewhere(ctx context.Context, slot board.Slot, rows []store.Row) (counts []int, settling bool, err error) {
	placements := make([]placement, len(rows))
	for i, row := range rows {
		placements[i] = placement{ranked: ranked{Row: row}, shard: slot.Board.ShardOf(row.ID), better: make([]int, slot.Board.Shards)}
	}
	t := r.begin(batch.WithLocalReads(ctx), slot, r.now())
	for chunk := range slices.Chunk(placements, batch.MaxCells) {
		if err := t.countElsewhere(chunk); err != nil {
			return nil, false, err
		}
		for _, p := range chunk {
			counts = append(counts, p.rank)
		}
	}
	return counts, t.settling(), nil
}
