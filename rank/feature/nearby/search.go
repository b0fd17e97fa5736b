package nearby

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/golang/geo/s2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// maxCells is the most S2 cells that cover an area. More cells fit it better, but each costs three queries.
	maxCells = 24

	// rowsPerRead is about how many rows one read fetches.
	rowsPerRead = 2000

	// extraRows is how many rows are fetched past the expected end of a cell, to confirm that it ends there.
	extraRows = 4
)

// An Entry is a row, and how far its player is from the centre of the area.
type Entry struct {
	rank.Entry
	DistanceKm float64 `json:"distance_km"`
}

// A Page is a view of the players in an area, ranked among themselves.
type Page struct {
	rank.Summary
	Entries []Entry `json:"entries"`
	Next    string  `json:"next,omitzero"`
}

// Page reads a view as if its table had only the players in an area. If the cells that cover
// the area hold more than rank.MaxGroup players, it refuses without reading them.
func (f *Feature) Page(ctx context.Context, board string, search Search, view rank.View) (*Page, error) {
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*Page, error) { return f.page(ctx, b, search, view) })
}

func (f *Feature) page(ctx context.Context, b *rank.Board, search Search, view rank.View) (*Page, error) {
	var a *area
	ranked, keys, err := f.host.RankGroup(ctx, b, view, func(reader *rank.GroupReader) (group rank.Group, err error) {
		if a, err = search.area(reader); err != nil {
			return group, err
		}
		group.Key = fmt.Sprintf("%q %v", search, a.centre)
		group.List = func(reader *rank.GroupReader) ([]store.Row, error) { return a.players(reader, b) }
		_, group.Size, err = a.spans(reader, b)
		return group, err
	})
	if err != nil {
		return nil, err
	}
	page := &Page{Summary: ranked.Summary, Next: ranked.Next}
	for _, entry := range ranked.Entries {
		km := a.centre.kmTo(keyLocation(keys[entry.Player]))
		page.Entries = append(page.Entries, Entry{entry, math.Round(1000*km) / 1000})
	}
	return page, nil
}

// A span is the range of an S2 cell's rows that remains to be read.
type span struct {
	after store.Row
	end   string // a key that no row has; the rows after it belong to other cells
	rows  int    // how many there were when they were counted
}

// spans returns each shard's spans of the cells that cover the area, and how many rows they have in all.
func (a *area) spans(reader *rank.GroupReader, b *rank.Board) (spans [][]span, total int, err error) {
	cells := (&s2.RegionCoverer{MaxLevel: s2.MaxLevel, MaxCells: maxCells}).Covering(a.region)
	spans = make([][]span, b.Shards)
	err = rank.EachShard(b, func(shard int) (err error) {
		spans[shard], err = measure(reader, shard, cells)
		return err
	})
	for _, s := range slices.Concat(spans...) {
		total += s.rows
	}
	if err == nil && total > rank.MaxGroup {
		err = rank.CodeInvalid.New("%d players are in or close to that area, and a search looks at %d at most; give a smaller radius_km or box", total, rank.MaxGroup)
	}
	return spans, total, err
}

// players returns a row for each player in the area, with the key of their location as its Record.
// It counts the spans again, because players may have arrived while the search was queued.
func (a *area) players(reader *rank.GroupReader, b *rank.Board) ([]store.Row, error) {
	spans, total, err := a.spans(reader, b)
	if err != nil {
		return nil, err
	}
	rows := make([][]store.Row, b.Shards)
	err = rank.EachShard(b, func(shard int) (err error) {
		rows[shard], err = reader.List(shard, locations, func(read rank.ReadFunc) ([]store.Row, error) { return fetch(read, spans[shard]) })
		return err
	})
	found := make(map[string]store.Row, total) // a player who moved without a notice may be listed twice
	for _, row := range slices.Concat(rows...) {
		if a.contains(keyLocation(row.Key)) {
			found[row.ID] = store.Row{ID: row.ID, Record: row.Key}
		}
	}
	return slices.Collect(maps.Values(found)), err
}

// measure counts a shard's rows in each cell. It returns a span even for an empty cell, which
// a player may still move into, but it returns no spans if all the cells are empty.
func measure(reader *rank.GroupReader, shard int, cells []s2.CellID) (spans []span, err error) {
	var queries []store.Query
	for _, cell := range cells {
		queries = append(queries,
			store.Query{Op: store.Place, Table: locations, Key: cellKey(cell.RangeMin(), 0)},
			store.Query{Op: store.Place, Table: locations, Key: cellKey(cell.RangeMax()+1, 0)}, // a leaf's id is odd
		)
	}
	answers, _, err := reader.Read(shard, queries...)
	for i := 0; i < len(answers); i += 2 {
		spans = append(spans, span{store.Row{Key: queries[i].Key}, queries[i+1].Key, answers[i+1].Count - answers[i].Count})
	}
	if !slices.ContainsFunc(spans, func(s span) bool { return s.rows > 0 }) {
		return nil, err
	}
	return spans, err
}

// fetch reads all the rows of the spans, even if there are more than were counted.
func fetch(read rank.ReadFunc, spans []span) (rows []store.Row, err error) {
	for len(spans) > 0 {
		var queries []store.Query
		for room := rowsPerRead; room > 0 && len(queries) < len(spans); {
			s := spans[len(queries)]
			limit := min(s.rows+extraRows, room)
			queries = append(queries, store.Query{Op: store.Range, Table: locations, Key: s.after.Key, ID: s.after.ID, Limit: limit})
			room -= limit
		}
		answers, err := read(queries...)
		if err != nil {
			return nil, err
		}
		for i, answer := range answers {
			s := spans[i]
			inside := slices.DeleteFunc(answer.Rows, func(row store.Row) bool { return row.Key > s.end })
			if rows = append(rows, inside...); len(inside) == queries[i].Limit {
				spans = append(spans, span{inside[len(inside)-1], s.end, max(0, s.rows-len(inside))})
			}
		}
		spans = spans[len(queries):]
	}
	return rows, nil
}
