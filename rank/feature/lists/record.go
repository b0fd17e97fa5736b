package lists

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A change rewrites all of a player's lists, so the limits are low.
const (
	maxItems = 100
	maxLists = 16
	maxBytes = 16 << 10
)

// records has one record for each player. A table for each list, or for each player, would
// take several times as much memory as a short list does: see BenchmarkLayouts.
var records = rank.PerPlayer(store.Table{Name: "lists"})

// A record holds all of a player's lists, one on each line, sorted by name. A line has the list's name and then
// each item and its count, separated by tabs. No name or item has a control character.
type record string

type item struct {
	name  string
	count int64
}

func (r record) items(list string) (items []item) {
	for line := range strings.Lines(string(r)) {
		if rest, ok := strings.CutPrefix(line, list+"\t"); ok {
			for pair := range slices.Chunk(strings.Split(strings.TrimSuffix(rest, "\n"), "\t"), 2) {
				count, _ := strconv.ParseInt(pair[1], 10, 64) // with wrote it, so it is valid
				items = append(items, item{pair[0], count})
			}
		}
	}
	return items
}

// with returns the record with one list replaced. It leaves out a list with no items.
func (r record) with(list string, items []item) (record, error) {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(r))), func(line string) bool { return strings.HasPrefix(line, list+"\t") })
	if len(items) > 0 {
		fields := []string{list}
		for _, it := range items {
			fields = append(fields, it.name, strconv.FormatInt(it.count, 10))
		}
		lines = append(lines, strings.Join(fields, "\t")+"\n")
	}
	slices.Sort(lines)
	next := record(strings.Join(lines, ""))
	switch {
	case len(lines) > maxLists:
		return r, rank.CodeInvalid.New("a player may have %d lists on a board; delete one first", maxLists)
	case len(next) > maxBytes:
		return r, rank.CodeInvalid.New("a player's lists may take %d KiB in all; keep fewer items, or delete a list", maxBytes>>10)
	}
	return next, nil
}

// A Summary is a list's name and its number of items.
type Summary struct {
	List  string `json:"list"`
	Total int    `json:"total"`
}

// Lists returns a player's lists, sorted by name.
func (f *Feature) Lists(ctx context.Context, board, player string) (lists []Summary, err error) {
	cell, err := rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (string, error) {
		return f.host.Standings().Cell(ctx, b, records, player)
	})
	for line := range strings.Lines(cell) {
		name, _, _ := strings.Cut(line, "\t")
		lists = append(lists, Summary{name, strings.Count(line, "\t") / 2})
	}
	return lists, err
}
