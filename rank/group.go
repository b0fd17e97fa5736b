package rank

import (
	"context"

	"github.com/rankcast/rankcast/rank/internal/standings"
)

// The types with which a feature ranks a group of players that it chooses.
type (
	// A Group is a set of players to rank among themselves. List returns a row for each, and may put any text in
	// its Record. Size is about how many rows List reads. Groups with the same Key must have the same players.
	Group = standings.Group

	// A GroupReader reads a board for one reply, and notes whether the reply must say stale or settling. Read
	// queries a shard, Cell reads a player's cell, and List makes several reads of a table that may be changing.
	GroupReader = standings.Source

	// A ReadFunc makes one of the reads of GroupReader.List.
	ReadFunc = standings.Part
)

// MaxGroup is the most players that a Group may have.
const MaxGroup = standings.MaxAmong

// RankGroup reads a view as if its table had only the players of the group that find returns. It may
// call find twice. It also returns, by player, the Record that Group.List gave each row of the page.
func (h *Host) RankGroup(ctx context.Context, b *Board, view View, find func(*GroupReader) (Group, error)) (*Page, map[string]string, error) {
	if err := checkView(&view); err != nil {
		return nil, nil, err
	}
	return h.standings.Among(ctx, b, &view, find)
}
