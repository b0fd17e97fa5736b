package rank

import (
	"cmp"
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

// feed passes each replay the entries of its log.
func feed(ctx context.Context, shard Shard, replays ...*ledger.Replay) error {
	logs := make([]ledger.Log, len(replays))
	for i, replay := range replays {
		logs[i] = replay.Log
	}
	return eachEntry(ctx, shard, logs, func(i int, e *LogEntry) { replays[i].Take(e) })
}

func stepsOf(replay *ledger.Replay) (ops []*PlayerOp) {
	for _, step := range replay.Steps() {
		ops = append(ops, &PlayerOp{Player: replay.Log.Player, Run: step.Run, cells: step.Cells()})
	}
	return ops
}

// doSteps runs ops, and returns the store's error or else the first op's.
func (h *Host) doSteps(ctx context.Context, b *Board, ops []*PlayerOp) error {
	err := h.DoAll(ctx, b, ops...)
	for _, op := range ops {
		err = cmp.Or(err, op.Err)
	}
	return err
}

func finalPeriods(replay *ledger.Replay) (periods []FinalPeriod) {
	for _, slot := range replay.Final {
		periods = append(periods, FinalPeriod{slot.Name, slot.Label()})
	}
	return periods
}

// replayPlayers replays and stores the logs of the players in some rows of a shard. The function plan says what to compute.
func (h *Host) replayPlayers(ctx context.Context, b *Board, shard int, rows []store.Row, plan func([]ledger.Log, []*ledger.Replay) error) error {
	players := make([]string, 0, len(rows))
	for _, row := range rows {
		players = append(players, row.ID)
	}
	return whileLogChanges(func() error {
		logs, err := readLogs(ctx, h.Shard(b, shard), players...)
		replays := make([]*ledger.Replay, len(logs))
		for i, log := range logs {
			replays[i] = ledger.NewReplay(b, log, h.now())
		}
		if err = cmp.Or(err, plan(logs, replays)); err == nil {
			err = feed(ctx, h.Shard(b, shard), replays...)
		}
		if err != nil {
			return err
		}
		var ops []*PlayerOp
		for _, replay := range replays {
			ops = append(ops, stepsOf(replay)...)
		}
		err, players = h.doSteps(ctx, b, ops), nil
		for _, op := range ops {
			if op.Err != nil {
				players = append(players, op.Player)
			}
		}
		players = slices.Compact(players)
		return err
	})
}
