package standings

import (
	"cmp"
	"slices"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// MaxAmong is how many players can be ranked among themselves.
const MaxAmong = 100_000

// Among reads a view as if its table had only some players.
func (r *Reader) Among(b *board.Board, v *View, players []string) (*Page, error) {
	return read(r, b, v.Table, func(t *reading) (*Page, error) {
		bounds, err := v.bounds(t.Slot.Window, t.now)
		if err != nil {
			return nil, err
		}
		if _, err = t.askAll(); err != nil {
			return nil, err
		}
		return t.among(rowsOf(players), v, &bounds)
	})
}

func rowsOf(players []string) []store.Row {
	rows := make([]store.Row, len(players))
	for i, player := range players {
		rows[i].ID = player
	}
	return rows
}

// intersection reads a view of several segments, starting from the smallest.
func (t *reading) intersection(v *View, b *bounds) (*Page, error) {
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
	rows, err := t.everyRow(queries[smallest].Table)
	if err != nil {
		return nil, err
	}
	return t.among(rows, v, b)
}

// everyRow reads a whole table, a part at a time.
func (t *reading) everyRow(table store.Table) ([]store.Row, error) {
	rows := make([][]store.Row, len(t.Sizes))
	err := batch.Each(len(rows), func(shard int) error {
		for query := (store.Query{Op: store.Range, Table: table, Limit: 2 * MaxLimit}); ; {
			answers, _, err := t.merger.Read(t.Slot.Board.Target(shard), query)
			if err != nil {
				return err
			}
			found := answers[0].Rows
			if rows[shard] = append(rows[shard], found...); len(found) < query.Limit {
				return nil
			}
			query.Key, query.ID = found[len(found)-1].Key, found[len(found)-1].ID
		}
	})
	return slices.Concat(rows...), err
}

// among ranks those of some players who are in the table and in each of the view's segments.
func (t *reading) among(rows []store.Row, v *View, b *bounds) (*Page, error) {
	slices.SortFunc(rows, func(a, b store.Row) int { return cmp.Compare(a.ID, b.ID) })
	rows = slices.CompactFunc(rows, func(a, b store.Row) bool { return a.ID == b.ID })
	for _, segment := range append(slices.Clone(v.Segments), t.Slot.Segment) {
		if err := t.lookUp(t.Slot.In(segment).Rows(false), rows, func(row *store.Row) *string { return &row.Key }); err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, func(row store.Row) bool { return row.Key == "" })
	}
	sortRows(rows)

	shown := t.rank(rows, 0, 0)
	if v.Players != nil {
		shown = slices.DeleteFunc(shown, func(row ranked) bool { return !slices.Contains(v.Players, row.ID) })
	}
	shown = b.skip(shown, v.Offset)
	shown = shown[:min(v.Limit+1, len(shown))]
	profiles := make([]store.Row, len(shown))
	for i := range shown {
		profiles[i].ID = shown[i].ID
	}
	err := t.lookUp(board.Profiles, profiles, func(row *store.Row) *string { return &row.Record })
	for i := range shown {
		shown[i].Record = profiles[i].Record
	}
	page := t.page(shown, b, v.Limit)
	page.Total = len(rows)
	return page, err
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
