package standings

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// MaxAmong is how many players can be ranked among themselves.
const MaxAmong = 100_000

// A Group is some players who are to be ranked among themselves.
type Group struct {
	Key  string // the same for two groups only if List finds the same players
	Size int    // about how many rows List reads

	// List returns one row for each player. It may put data of its own in Record.
	List func(*Source) ([]store.Row, error)

	unchecked []string // the segments that the players must still be looked up in
}

// Among reads a view as if its table had only the group that find returns, and may call find twice. It also
// returns the Record that the group gave to each player of the page. It stops when ctx ends.
func (r *Reader) Among(ctx context.Context, b *board.Board, v *View, find func(*Source) (Group, error)) (page *Page, records map[string]string, err error) {
	if v.Unranked {
		return nil, nil, errUnrankedFilter
	}
	page, err = read(ctx, r, b, v.Table, 0, func(t *reading) (*Page, error) {
		bounds, err := v.bounds(t.Slot.Window, t.now)
		if err != nil {
			return nil, err
		}
		if _, err = t.askAll(); err != nil {
			return nil, err
		}
		group, err := find(&t.Source)
		if err != nil {
			return nil, err
		}
		group.unchecked, records = v.Segments, map[string]string{}
		return t.among(group, v, &bounds, func(row ranked) { records[row.ID] = row.Record })
	})
	return page, records, err
}

// intersection reads a view of several segments.
func (t *reading) intersection(v *View, b *bounds) (*Page, error) {
	group, err := t.smallestSegment(v)
	if err != nil {
		return nil, err
	}
	return t.among(group, v, b, func(ranked) {})
}

// smallestSegment returns the players of the view's smallest segment as a group. The other segments
// are checked from the smallest up, which keeps the number of look-ups low.
func (t *reading) smallestSegment(v *View) (Group, error) {
	counts, err := t.sizesOf(v.Segments, t.Slot.In)
	if err != nil {
		return Group{}, err
	}
	sizes := map[string]int{}
	for i, segment := range v.Segments {
		sizes[segment] = counts[i]
	}
	segments := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[a]-sizes[b], cmp.Compare(a, b)) })
	if sizes[segments[0]] > MaxAmong {
		return Group{}, fault.Invalid.New("each segment has over %d players, too many to combine; add a smaller one, or post scores to a segment that stands for the combination", MaxAmong)
	}
	table := t.Slot.In(segments[0]).Rows(false)
	return Group{Size: sizes[segments[0]], unchecked: segments[1:], List: func(s *Source) ([]store.Row, error) {
		rows := make([][]store.Row, s.board.Shards)
		err := batch.Each(len(rows), func(shard int) (err error) {
			rows[shard], err = s.playersIn(shard, table)
			return err
		})
		return slices.Concat(rows...), err
	}}, nil
}

// playersIn returns each row of a shard's table once.
func (s *Source) playersIn(shard int, table store.Table) ([]store.Row, error) {
	rows, err := s.List(shard, table, func(read Part) (rows []store.Row, _ error) {
		for page, err := range batch.Pages(store.Query{Op: store.Range, Table: table, Limit: 2 * MaxLimit}, read) {
			if err != nil {
				return nil, err
			}
			rows = append(rows, page...)
		}
		return rows, nil
	})
	if s.unsettled[shard] { // if a notice was lost, a player who moved down is listed twice
		slices.SortFunc(rows, func(a, b store.Row) int { return cmp.Compare(a.ID, b.ID) })
		rows = slices.CompactFunc(rows, func(a, b store.Row) bool { return a.ID == b.ID })
	}
	return rows, err
}

// among makes a page of a group. It calls visit with each row before a profile replaces the row's Record.
func (t *reading) among(g Group, v *View, b *bounds, visit func(ranked)) (*Page, error) {
	all, err := t.ranking(g, v)
	if err != nil {
		return nil, err
	}
	rows, total := b.from(all.rows), all.total
	rows = rows[min(v.Offset, len(rows)):]
	rows = slices.Clone(rows[:min(v.Limit+1, len(rows))])
	for _, row := range rows {
		visit(row)
	}
	err = t.limited(len(rows), func() error { return t.addProfiles(rows) })
	page := t.page(rows, b, v.Limit)
	page.Total = total
	return page, err
}

// rankNamed returns the rows of the players that a view names, and its total.
func (t *reading) rankNamed(v *View) (rows []ranked, total int, err error) {
	if rows, err = t.namedRows(v.Players); !v.Among {
		return rows, t.size(), err
	}
	var previous ranked
	for i := range rows {
		rows[i] = previous.next(rows[i].Row, i, t.rowTable.Ties)
		previous = rows[i]
	}
	return rows, len(rows), err
}

// namedPage reads a view of named players.
func (t *reading) namedPage(v *View, b *bounds) (*Page, error) {
	rows, total, err := t.rankNamed(v)
	page := t.page(b.skip(rows, v.Offset), b, v.Limit)
	if page.Total = total; v.Among {
		t.nextKey = "" // a row that arrives anywhere in the table may change the total
	}
	return page, err
}

// from returns the sorted rows from the start of the bounds on. Unlike skip, it leaves the slice unchanged.
func (b *bounds) from(rows []ranked) []ranked {
	return rows[sort.Search(len(rows), func(i int) bool { return b.starts(rows[i]) }):]
}
