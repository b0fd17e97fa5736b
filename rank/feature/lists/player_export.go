package lists

import (
	"context"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

type exportedItem struct {
	Item  string `json:"item"`
	Count int64  `json:"count"`
}

// export returns the items of each of a player's lists, by its name.
func (f *Feature) export(ctx context.Context, b *rank.Board, player string) (any, error) {
	cell, err := f.host.Standings().Cell(ctx, b, records, player)
	all := map[string][]exportedItem{}
	for line := range strings.Lines(cell) {
		name, _, _ := strings.Cut(line, "\t")
		for _, it := range record(line).items(name) {
			all[name] = append(all[name], exportedItem{it.name, it.count})
		}
	}
	return all, err
}
