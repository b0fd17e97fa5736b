package rank

import (
	"context"
	"iter"

	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// ImportedPlayers yields, some at a time, the players of a shard who have scores whose Import is id. It stops after an error.
func (h *Host) ImportedPlayers(ctx context.Context, b *Board, shard int, id string) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		for rows, err := range h.Shard(b, shard).Pages(ctx, store.Query{Op: store.Range, Table: ledger.ImportIndex(id), Limit: playersAtOnce}) {
			if !yield(playersOf(rows), err) {
				return
			}
		}
	}
}

// PlanStrikeImport returns, for each of some players of a shard, the ops with which StrikeImport would strike their scores. They are for Shard.Try.
func (h *Host) PlanStrikeImport(ctx context.Context, b *Board, shard int, id string, players []string) ([][]*PlayerOp, error) {
	plan := visitFirst(ctx, h.Shard(b, shard), func(replay *ledger.Replay, e *LogEntry) { replay.StrikeImported(e, id) })
	return h.planReplays(ctx, b, shard, players, plan)
}

// RankRestored computes the rows of what has been restored now, for a feature that reads the draft before it is swapped in.
func (d *Draft) RankRestored(ctx context.Context) error { return d.rankRestored(ctx) }
