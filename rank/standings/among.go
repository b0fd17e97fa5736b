package standings

import (
	"maps"
	"slices"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// MaxAmong is how many players can be ranked among themselves.
const MaxAmong = 100_000

// listRounds is how often a table that keeps changing is gone through.
const listRounds = 3

// Among reads a view as if its table had only some players, who are distinct.
func (r *Reader) Among(b *board.Board, v *View, players []string) (*Page, error) {
	return read(r, b, v.Table, func(t *reading) (*Page, error) {
		bounds, err := v.bounds(t.Slot.Window, t.now)
		if err != nil {
			return nil, err
		}
		if _, err = t.askAll(); err != nil {
			return nil, err
		}
		return t.among(players, v, &bounds)
	})
}

func rowsOf(players []string) []store.Row {
	rows := make([]store.Row, len(players))
	for i, player := range players {
		rows[i].ID = player
	}
	return rows
}

// intersection reads a view of several segments.
func (t *reading) intersection(v *View, b *bounds) (*Page, error) {
	players, err := t.smallestSegment(v)
	if err != nil {
		return nil, err
	}
	return t.among(players, v, b)
}

// smallestSegment lists the players of whichever of a view's segments has fewest.
func (t *reading) smallestSegment(v *View) ([]string, error) {
	var queries []store.Query
	for _, segment := range v.Segments {
		queries = append(queries, store.Query{Op: store.Size, Table: t.Slot.In(segment).Rows(false)})
	}
	answers, err := t.askAll(queries...)
	if err != nil {
		return nil, err
	}
	smallest, size := 0, MaxAmong+1
	for i := range queries {
		total := 0
		for _, found := range answers {
			total += found[i].Count
		}
		if total < size {
			smallest, size = i, total
		}
	}
	if size > MaxAmong {
		return nil, fault.Invalid.New("each segment has over %d players, too many to combine; add a smaller one, or post scores to a segment that stands for the combination", MaxAmong)
	}
	return t.everyPlayer(queries[smallest].Table)
}

// everyPlayer lists who is in a table.
func (t *reading) everyPlayer(table store.Table) ([]string, error) {
	players := make([][]string, len(t.Sizes))
	err := batch.Each(len(players), func(shard int) (err error) {
		players[shard], err = t.playersIn(shard, table)
		return err
	})
	return slices.Concat(players...), err
}

// playersIn reads a shard's table a part at a time. A row that rises into a part that has been
// read is missed, so it goes round until it has as many as there are, or else says "settling".
func (t *reading) playersIn(shard int, table store.Table) ([]string, error) {
	found := map[string]bool{}
	first := store.Query{Op: store.Range, Table: table, Limit: 2 * MaxLimit}
	for query, round := first, 1; ; {
		answers, _, err := t.merger.Read(t.Slot.Board.Target(shard), query, store.Query{Op: store.Size, Table: table})
		if err != nil {
			return nil, err
		}
		rows, size := answers[0].Rows, answers[1].Count
		for _, row := range rows {
			found[row.ID] = true
		}
		switch {
		case len(rows) == query.Limit:
			query.Key, query.ID = rows[len(rows)-1].Key, rows[len(rows)-1].ID
		case len(found) < size && round < listRounds:
			query, round = first, round+1
		default:
			t.unsettled[shard] = t.unsettled[shard] || len(found) < size
			return slices.Collect(maps.Keys(found)), nil
		}
	}
}

// among makes a page of some players, ranked among themselves.
func (t *reading) among(players []string, v *View, b *bounds) (*Page, error) {
	rows, total, err := t.rankAmong(players, v)
	if err != nil {
		return nil, err
	}
	rows = b.skip(rows, v.Offset)
	rows = rows[:min(v.Limit+1, len(rows))]
	err = t.describe(rows)
	page := t.page(rows, b, v.Limit)
	page.Total = total
	return page, err
}

// rankAmong ranks those of some players who are in the table and in each of the view's
// segments. It returns the rows that the view names, or all, and how many were ranked.
func (t *reading) rankAmong(players []string, v *View) (named []ranked, total int, err error) {
	rows := rowsOf(players)
	for _, segment := range append(slices.Clone(v.Segments), t.Slot.Segment) {
		if err := t.lookUp(t.Slot.In(segment).Rows(false), rows, func(row *store.Row) *string { return &row.Key }); err != nil {
			return nil, 0, err
		}
		rows = slices.DeleteFunc(rows, func(row store.Row) bool { return row.Key == "" })
	}
	slices.SortFunc(rows, store.Row.Compare)

	if named = t.rank(rows, 0, 0); v.Players != nil {
		friends := slices.Sorted(slices.Values(v.Players))
		named = slices.DeleteFunc(named, func(row ranked) bool {
			_, isFriend := slices.BinarySearch(friends, row.ID)
			return !isFriend
		})
	}
	return named, len(rows), nil
}

// describe gives rows their profiles.
func (t *reading) describe(rows []ranked) error {
	profiles := make([]store.Row, len(rows))
	for i := range rows {
		profiles[i].ID = rows[i].ID
	}
	err := t.lookUp(board.Profiles, profiles, func(row *store.Row) *string { return &row.Record })
	for i := range rows {
		rows[i].Record = profiles[i].Record
	}
	return err
}

// lookUp gets each player's cell of a table into a field of their row.
func (t *reading) lookUp(table store.Table, rows []store.Row, field func(*store.Row) *string) error {
	b := t.Slot.Board
	byShard := make([][]*store.Row, b.Shards)
	for i := range rows {
		shard := b.ShardOf(rows[i].ID)
		byShard[shard] = append(byShard[shard], &rows[i])
	}
	return batch.Each(b.Shards, func(shard int) error {
		for chunk := range slices.Chunk(byShard[shard], MaxLimit) {
			queries := make([]store.Query, len(chunk))
			for i, row := range chunk {
				queries[i] = store.Query{Op: store.Get, Table: table, ID: row.ID}
			}
			answers, _, err := t.merger.Read(b.Target(shard), queries...)
			if err != nil {
				return err
			}
			for i, row := range chunk {
				*field(row) = answers[i].Value
			}
		}
		return nil
	})
}
