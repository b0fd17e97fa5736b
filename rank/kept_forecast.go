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
			players := make([]string, len(rows))
			for i, row := range rows {
				players[i] = row.ID
			}
			if !yield(players, err) {
				return
			}
		}
	}
}

// PlanStrikeImport returns, for each of some players of a shard, the ops with which StrikeImport would strike their scores. They are for Shard.Try.
func (h *Host) PlanStrikeImport(ctx context.Context, b *Board, shard int, id string, players []string) ([][]*PlayerOp, error) {
	logs, err := readLogs(ctx, h.Shard(b, shard), players...)
	if err != nil {
		return nil, err
	}
	replays := make([]*ledger.Replay, len(logs))
	err = eachEntry(ctx, h.Shard(b, shard), logs, func(i int, e *LogEntry) {
		if e.Import != id {
			return
		}
		if replays[i] == nil {
			replays[i] = ledger.NewReplay(b, logs[i], h.now())
		}
		replays[i].StrikeImported(e)
	})
	var planned []*ledger.Replay
	for _, replay := range replays {
		if replay != nil {
			planned = append(planned, replay)
		}
	}
	if err == nil {
		err = feed(ctx, h.Shard(b, shard), planned...)
	}
	if err != nil {
		return nil, err
	}
	ops := make([][]*PlayerOp, len(replays))
	for i, replay := range replays {
		if replay != nil {
			ops[i] = stepsOf(replay)
		}
	}
	return ops, nil
}

// RankRestored computes the rows of what has been restored now, for a feature that reads the draft before it is swapped in.
func (d *Draft) RankRestored(ctx context.Context) error { return d.rankRestored(ctx) }
