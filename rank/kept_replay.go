package rank

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// A replay begins again for this long, while others change the same log first.
	replayTimeout = 10 * time.Second
	replayPause   = 5 * time.Millisecond

	// feedRounds is the most times that a replay reads a log, which scores could lengthen as fast as it is read.
	feedRounds = 8

	// playersAtOnce is about how many players' logs one step of a long job replays.
	playersAtOnce = 400
)

// retryReplay is WithBoard for work that begins again if another change to the same log comes first.
func retryReplay[T any](ctx context.Context, h *Host, name string, do func(context.Context, *Board) (T, error)) (T, error) {
	return WithBoard(ctx, h, name, func(b *Board) (result T, err error) {
		err = whileLogChanges(func() error {
			result, err = do(ctx, b)
			return err
		})
		return result, err
	})
}

func whileLogChanges(do func() error) error {
	for began := time.Now(); ; time.Sleep(rand.N(replayPause)) {
		if err := do(); !errors.Is(err, ledger.ErrLogChanged) || time.Since(began) > replayTimeout {
			return err
		}
	}
}

// feed passes each replay the entries of its log. After a long read it also passes those that were posted
// meanwhile, so that few are left for the op that stores the replay.
func feed(ctx context.Context, shard Shard, replays ...*ledger.Replay) error {
	logs, players := make([]ledger.Log, len(replays)), make([]string, len(replays))
	for i, replay := range replays {
		logs[i], players[i] = replay.Log, replay.Log.Player
	}
	for round := 1; ; round++ {
		err := eachEntry(ctx, shard, logs, func(i int, e *LogEntry) { replays[i].Take(e) })
		if err != nil || round == feedRounds || countChunks(logs) <= chunksAtOnce {
			return err
		}
		if logs, err = readLogs(ctx, shard, players...); err != nil {
			return err
		}
		for i, replay := range replays {
			logs[i] = replay.CatchUp(logs[i])
		}
	}
}

func countChunks(logs []ledger.Log) (chunks int) {
	for i := range logs {
		first, last := logs[i].Chunks()
		chunks += last - first
	}
	return chunks
}

func stepsOf(replay *ledger.Replay) (ops []*PlayerOp) {
	for _, step := range replay.Steps() {
		ops = append(ops, &PlayerOp{Player: replay.Log.Player, Run: step.Run, cells: step.Cells()})
	}
	return ops
}

func finalPeriods(replay *ledger.Replay) (periods []FinalPeriod) {
	for _, slot := range replay.Final {
		periods = append(periods, FinalPeriod{slot.Name, slot.Label()})
	}
	return periods
}

// A replayPlan says what to compute for each of some players.
type replayPlan func([]*ledger.Replay) error

// visitFirst returns the plan that shows each replay every entry of its log, before the replay takes any.
func visitFirst(ctx context.Context, shard Shard, visit func(*ledger.Replay, *LogEntry)) replayPlan {
	return func(replays []*ledger.Replay) error {
		logs := make([]ledger.Log, len(replays))
		for i, replay := range replays {
			logs[i] = replay.Log
		}
		return eachEntry(ctx, shard, logs, func(i int, e *LogEntry) { visit(replays[i], e) })
	}
}

// planReplays replays the logs of some players of a shard, and returns the ops that would store each.
func (h *Host) planReplays(ctx context.Context, b *Board, shard int, players []string, plan replayPlan) ([][]*PlayerOp, error) {
	logs, err := readLogs(ctx, h.Shard(b, shard), players...)
	if err != nil {
		return nil, err
	}
	replays, ops := make([]*ledger.Replay, len(logs)), make([][]*PlayerOp, len(logs))
	for i, log := range logs {
		replays[i] = ledger.NewReplay(b, log, h.now())
	}
	if err = plan(replays); err != nil {
		return nil, err
	}
	err = feed(ctx, h.Shard(b, shard), replays...)
	for i, replay := range replays {
		ops[i] = stepsOf(replay)
	}
	return ops, err
}

// replayPlayers replays and stores the logs of some players of a shard. It passes refused each player's
// first op that fails, and stops if that returns an error.
func (h *Host) replayPlayers(ctx context.Context, b *Board, shard int, players []string, plan replayPlan, refused func(*PlayerOp) error) error {
	return whileLogChanges(func() error {
		ops, err := h.planReplays(ctx, b, shard, players, plan)
		if err == nil {
			err = h.DoAll(ctx, b, slices.Concat(ops...)...)
		}
		players = nil
		for _, steps := range ops {
			switch i := slices.IndexFunc(steps, func(op *PlayerOp) bool { return op.Err != nil }); {
			case err != nil || i < 0:
			case errors.Is(steps[i].Err, ledger.ErrLogChanged):
				players = append(players, steps[i].Player)
			default:
				err = refused(steps[i])
			}
		}
		if err == nil && len(players) > 0 {
			return ledger.ErrLogChanged
		}
		return err
	})
}

func errorOfOp(op *PlayerOp) error { return op.Err }

func playersOf(rows []store.Row) []string {
	players := make([]string, len(rows))
	for i, row := range rows {
		players[i] = row.ID
	}
	return players
}
