package names

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rankcast/rankcast/rank"
)

var errIncomplete = errors.New("the index is still being filled, or has too many players of one name")

// eachCandidate visits at least the players who may have one of some names, as eachPlayer does.
func (f *Feature) eachCandidate(ctx context.Context, b *rank.Board, names []string, visit func(Player)) error {
	if hasIndex(b) {
		scanIsQuicker, err := f.isWithin(ctx, b, f.lookupCost*len(names)*b.Shards)
		if err != nil {
			return err
		}
		if !scanIsQuicker {
			if err = f.lookUp(ctx, b, names, visit); !errors.Is(err, errIncomplete) {
				return err
			}
		}
	}
	return f.eachPlayer(ctx, b, visit)
}

// lookUp visits the players whose name or id has the lookupText of one of some names. wordIDs says where they are found.
func (f *Feature) lookUp(ctx context.Context, b *rank.Board, names []string, visit func(Player)) error {
	inIndex := map[string]bool{} // false for a text that may be the id of a profile
	for _, name := range names {
		text := lookupText(name)
		if _, listed := inIndex[text]; !listed {
			inIndex[text] = false
		}
		for _, prefix := range []string{wordID(text, "", ""), wordID("", text, "")} {
			for n := range b.Shards {
				found, err := f.readWords(ctx, b, n, prefix)
				if err != nil {
					return err
				}
				if found.filling || found.partial {
					return errIncomplete
				}
				for _, row := range found.rows {
					inIndex[parseWordID(row.ID).player] = true
				}
			}
		}
	}
	for players := range slices.Chunk(slices.Collect(maps.Keys(inIndex)), scanCells) {
		described, err := f.host.DescribePlayers(ctx, b, players)
		if err != nil {
			return err
		}
		for _, p := range described {
			if inIndex[p.Player] || p.Name != "" {
				visit(Player{p.Player, p.Name})
			}
		}
	}
	return nil
}
