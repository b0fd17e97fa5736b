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

// candidates are players, who are distinct, and the segments that they have yet to be looked up in.
type candidates struct{ players, segments []string }

// Among reads a view as if its table had only the players, who are distinct, that find returns. It may call find twice.
func (r *Reader) Among(b *board.Board, v *View, find func(*Source) ([]string, error)) (*Page, error) {
	return read(r, b, v.Table, func(t *reading) (*Page, error) {
		bounds, err := v.bounds(t.Slot.Window, t.now)
		if err != nil {
			return nil, err
		}
		if _, err = t.askAll(); err != nil {
			return nil, err
		}
		players, err := find(&t.Source)
		if err != nil {
			return nil, err
		}
		return t.among(candidates{players, v.Segments}, v, &bounds)
	})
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

// playersIn lists who is in a shard's table, each once.
func (t *reading) playersIn(shard int, table store.Table) ([]string, error) {
	rows, err := t.List(shard, table, func(read Part) (rows []store.Row, _ error) {
		for query := (store.Query{Op: store.Range, Table: table, Limit: 2 * MaxLimit}); ; {
			answers, err := read(query)
			if err != nil {
				return nil, err
			}
			if rows = append(rows, answers[0].Rows...); len(answers[0].Rows) < query.Limit {
				return rows, nil
			}
			query.Key, query.ID = rows[len(rows)-1].Key, rows[len(rows)-1].ID
		}
	})
	players := appendIDs(nil, rows)
	if t.unsettled[shard] { // whoever fell unheard is listed twice
		slices.Sort(players)
		players = slices.Compact(players)
	}
	return players, err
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
