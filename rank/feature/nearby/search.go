package nearby

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/golang/geo/s2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/standings"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// maxCells is how many cells cover an area. More fit it better, and each costs three queries.
	maxCells = 24

	// rowsPerRead is about how many rows one read fetches.
	rowsPerRead = 2000

	// extraRows is how many rows are fetched past the expected end of a cell, to see that it is the end.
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

// Rank reads a view as if its table had only the players in an area. It refuses
// an area whose cells hold more than standings.MaxAmong, before it reads any.
// It stops when ctx ends.
func Rank(ctx context.Context, h *rank.Host, b *rank.Board, search Search, v *rank.View) (*Page, error) {
	var a *area
	ranked, keys, err := h.Standings().Among(ctx, b, v, func(source *standings.Source) (group standings.Group, err error) {
		if a, err = search.area(source); err != nil {
			return group, err
		}
		group.Key = fmt.Sprintf("%q %v", search, a.centre)
		group.List = func(source *standings.Source) ([]store.Row, error) { return a.players(source, b) }
		_, group.Size, err = a.spans(source, b)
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

// A span is the rows of a cell that are yet to be read.
type span struct {
	after store.Row
	end   string // no row has this key, and those past it are another cell's
	rows  int    // when they were counted
}

// spans returns each shard's spans of the cells that cover the area, and how many rows they have in all.
func (a *area) spans(source *standings.Source, b *rank.Board) (spans [][]span, total int, err error) {
	cells := (&s2.RegionCoverer{MaxLevel: s2.MaxLevel, MaxCells: maxCells}).Covering(a.region)
	spans = make([][]span, b.Shards)
	err = rank.EachShard(b, func(shard int) (err error) {
		spans[shard], err = measure(source, shard, cells)
		return err
	})
	for _, s := range slices.Concat(spans...) {
		total += s.rows
	}
	if err == nil && total > standings.MaxAmong {
		err = rank.CodeInvalid.New("%d players are in or close to that area, and a search looks at %d at most; give a smaller radius_km or box", total, standings.MaxAmong)
	}
	return spans, total, err
}

// players lists those in the area, each with the key of their location as its Record.
// It measures the spans afresh, as players may have come while the search waited its turn.
func (a *area) players(source *standings.Source, b *rank.Board) ([]store.Row, error) {
	spans, total, err := a.spans(source, b)
	if err != nil {
		return nil, err
	}
	rows := make([][]store.Row, b.Shards)
	err = rank.EachShard(b, func(shard int) (err error) {
		rows[shard], err = source.List(shard, locations, func(read standings.Part) ([]store.Row, error) { return fetch(read, spans[shard]) })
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

// measure returns a span for each cell, since a player may yet move to an empty
// one, or none if the shard has nobody in any.
func measure(source *standings.Source, shard int, cells []s2.CellID) (spans []span, err error) {
	var queries []store.Query
	for _, cell := range cells {
		queries = append(queries,
			store.Query{Op: store.Place, Table: locations, Key: cellKey(cell.RangeMin(), 0)},
			store.Query{Op: store.Place, Table: locations, Key: cellKey(cell.RangeMax()+1, 0)}, // a leaf's id is odd
		)
	}
	answers, _, err := source.Read(shard, queries...)
	for i := 0; i < len(answers); i += 2 {
		spans = append(spans, span{store.Row{Key: queries[i].Key}, queries[i+1].Key, answers[i+1].Count - answers[i].Count})
	}
	if !slices.ContainsFunc(spans, func(s span) bool { return s.rows > 0 }) {
		return nil, err
	}
	return spans, err
}

// fetch reads spans to their ends, wherever those now are.
func fetch(read standings.Part, spans []span) (rows []store.Row, err error) {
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
