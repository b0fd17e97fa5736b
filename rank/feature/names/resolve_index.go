package names

import (
	"context"
	"errors"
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
	candidates := make([][]string, b.Shards)
	add := func(player string) {
		candidates[b.ShardOf(player)] = append(candidates[b.ShardOf(player)], player)
	}
	for _, name := range names {
		text := lookupText(name)
		add(text)
		add(name) // the index lacks those who have had neither a name nor a score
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
					add(parseWordID(row.ID).player)
				}
			}
		}
	}
	for n, players := range candidates {
		if len(players) == 0 {
			continue
		}
		slices.Sort(players)
		if err := f.visitExisting(ctx, b, n, slices.Compact(players), visit); err != nil {
			return err
		}
	}
	return nil
}

// visitExisting visits those of a shard's players whom eachPlayer would. The index may still have others, whose rows have expired.
func (f *Feature) visitExisting(ctx context.Context, b *rank.Board, shard int, players []string, visit func(Player)) error {
	tables, err := f.host.PlayerTables(ctx, b, shard)
	if err != nil {
		return err
	}
	for i, table := range tables {
		for some := range slices.Chunk(players, scanCells) {
			found, err := f.host.PlayersIn(ctx, b, table, some)
			if err == nil {
				err = f.visitAll(ctx, f.host.Shard(b, shard), found, i == 0, visit)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
