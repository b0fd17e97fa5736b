package rank

import (
	"context"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// Names reads the names of some players, who must all be in the given shard. A player who has no name gets "".
func (h *Host) Names(ctx context.Context, shard Shard, players ...string) ([]string, error) {
	queries := make([]store.Query, len(players))
	for i, player := range players {
		queries[i] = store.Query{Op: store.Get, Table: board.Profiles, ID: player}
	}
	answers, err := shard.Read(ctx, queries...)
	names := make([]string, len(answers))
	for i, answer := range answers {
		names[i] = board.ParseProfile(answer.Value).Name
	}
	return names, err
}
