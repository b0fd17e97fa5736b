package standings

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// MaxAmong is how many players can be ranked among themselves.
const MaxAmong = 100_000

// listRounds is how often a table that keeps changing is gone through. A reading
// that ends unsettled is itself made once more.
const listRounds = 2

// candidates are players, who are distinct, and the segments that they have yet to be looked up in.
type candidates struct{ players, segments []string }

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
		return t.among(candidates{players, v.Segments}, v, &bounds)
	})
}

func rowsOf(players []string) []store.Row {
	rows := make([]store.Row, len(players))
	for i, player := range players {
		rows[i].ID = player
	}
	return rows
}

func appendIDs(players []string, rows []store.Row) []string {
	for _, row := range rows {
		players = append(players, row.ID)
	}
	return players
}

// intersection reads a view of several segments.
func (t *reading) intersection(v *View, b *bounds) (*Page, error) {
	c, err := t.smallestSegment(v)
	if err != nil {
		return nil, err
	}
	return t.among(c, v, b)
}

// smallestSegment lists the players of whichever of a view's segments has fewest.
// The others follow by size, so that each leaves as few as it can to look up in the next.
func (t *reading) smallestSegment(v *View) (candidates, error) {
	var queries []store.Query
	for _, segment := range v.Segments {
		queries = append(queries, store.Query{Op: store.Size, Table: t.Slot.In(segment).Rows(false)})
	}
	answers, err := t.askAll(queries...)
	if err != nil {
		return candidates{}, err
	}
	sizes := map[string]int{}
	for i, segment := range v.Segments {
		sizes[segment] = 0 // it may be named twice
		for _, found := range answers {
			sizes[segment] += found[i].Count
		}
	}
	segments := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[a]-sizes[b], cmp.Compare(a, b)) })
	if sizes[segments[0]] > MaxAmong {
		return candidates{}, fault.Invalid.New("each segment has over %d players, too many to combine; add a smaller one, or post scores to a segment that stands for the combination", MaxAmong)
	}
	players := make([][]string, len(t.Sizes))
	err = batch.Each(len(players), func(shard int) (err error) {
		players[shard], err = t.playersIn(shard, t.Slot.In(segments[0]).Rows(false))
		return err
	})
	return candidates{slices.Concat(players...), segments[1:]}, err
}

// playersIn lists who is in a shard's table, or else says "settling". A row that
// rises into a part that has been read is missed, and one that has since left would
// make up the number: so only those who are still there count towards the table's size.
func (t *reading) playersIn(shard int, table store.Table) (players []string, err error) {
	for range listRounds {
		listed, size, changed, err := t.goThrough(shard, table)
		if err != nil || !changed {
			return listed, err
		}
		players = append(players, listed...)
		slices.Sort(players)
		if players = slices.Compact(players); len(players) < size {
			continue
		}
		rows, err := t.rowsIn(table, rowsOf(players))
		players = appendIDs(players[:0], rows)
		if err != nil || len(players) >= size {
			return players, err
		}
	}
	t.unsettled[shard] = true
	return players, nil
}

// goThrough lists a shard's table a part at a time. It also returns the size at
// the last part, and whether the shard changed on the way.
func (t *reading) goThrough(shard int, table store.Table) (players []string, size int, changed bool, err error) {
	var first store.Position
	for query := (store.Query{Op: store.Range, Table: table, Limit: 2 * MaxLimit}); ; {
		answers, head, err := t.merger.Read(t.Slot.Board.Target(shard), query, store.Query{Op: store.Size, Table: table})
		if err != nil {
			return nil, 0, false, err
		}
		if head.Stale {
			t.stale.Store(true)
		}
		rows := answers[0].Rows
		if players, first = appendIDs(players, rows), cmp.Or(first, head.Position); len(rows) < query.Limit {
			return players, answers[1].Count, head.Position != first, nil
		}
		query.Key, query.ID = rows[len(rows)-1].Key, rows[len(rows)-1].ID
	}
}

// among makes a page of some players, ranked among themselves.
func (t *reading) among(c candidates, v *View, b *bounds) (*Page, error) {
	rows, total, err := t.rankAmong(c, v)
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

// rankAmong ranks those candidates who are in the table and in each segment.
// It returns the rows that the view names, or all, and how many were ranked.
func (t *reading) rankAmong(c candidates, v *View) (named []ranked, total int, err error) {
	rows := rowsOf(c.players)
	for _, segment := range append(slices.Clone(c.segments), t.Slot.Segment) {
		if rows, err = t.rowsIn(t.Slot.In(segment).Rows(false), rows); err != nil {
			return nil, 0, err
		}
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

// rowsIn keeps the rows of the players who are in a table, with their keys there.
func (t *reading) rowsIn(table store.Table, rows []store.Row) ([]store.Row, error) {
	err := t.lookUp(table, rows, func(row *store.Row) *string { return &row.Key })
	return slices.DeleteFunc(rows, func(row store.Row) bool { return row.Key == "" }), err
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
