package rank

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// After a change of rules, a task scans each shard's logs and computes every player's rows in the windows that are
// filling. Every write updates those windows too. So a player's rows are right from their turn onwards, and a player
// who is new since the scan began needs no turn. The shard that finishes last changes the board over.

const (
	// rerankTask is the kind of that task. The name is a stored format.
	rerankTask = "rerank"

	// smallBoard is how many kept scores a board may have, for a change of its rules to be finished before the reply.
	smallBoard = 5000

	// A step of the task replays this many pages of its scan, a few at a time, so that the node and the store work at once.
	pagesInStep = 40
	pagesAtOnce = 4

	// playersInPage is chosen so that, with one window, a page shares one commit with the scores that are posted meanwhile.
	playersInPage = batch.MaxCells * 2 / 5

	rerankDone = "done" // in place of a scan's cursor, which is given a prefix
	rerankScan = "scan:"
)

// rerankProgress has one record: the board's FillingKey, and how far the shard has got with those windows.
var rerankProgress = store.Query{Op: store.Get, Table: store.Table{Name: board.LogPrefix + "r"}, ID: rerankTask}

// scheduleRerank starts the task when a board has new windows to fill.
func scheduleRerank(tx *Tx, before, after *Board) {
	if before != nil && after != nil && after.Pending != nil && (before.Generation != after.Generation || before.FillingKey() != after.FillingKey()) {
		ScheduleInShards(tx, after, rerankTask, "")
	}
}

// rerank takes one step of a rerankTask.
func (h *Host) rerank(ctx context.Context, task Task) (next time.Time, _ error) {
	b, shard := task.Board, h.Shard(task.Board, task.Shard)
	answers, err := shard.Read(ctx, rerankProgress) // this also shows that the settings are current
	if err != nil || b.Pending == nil {
		return next, err
	}
	saved, prefix := answers[0].Value, b.FillingKey()+"\x00"
	if saved == prefix+rerankDone {
		return next, h.changeOverIfDone(ctx, b, saved)
	}
	cursor, begun := strings.CutPrefix(saved, prefix+rerankScan)
	if !begun {
		cursor = ""
	}
	if cursor, err = h.refill(ctx, b, task.Shard, b.Filling(), cursor); err != nil {
		return next, err
	}
	progress := prefix + rerankScan + cursor
	if cursor == "" {
		progress = prefix + rerankDone
	}
	return h.now(), shard.Update(ctx, func(tx *Tx) error {
		if tx.Get(rerankProgress.Table, rerankProgress.ID) == saved { // or else another run is ahead
			tx.Put(rerankProgress.Table, rerankProgress.ID, progress)
		}
		return nil
	})
}

// refill computes every row in some windows for the next players of a scan of a shard's logs. It returns the cursor after them.
func (h *Host) refill(ctx context.Context, b *Board, shard int, windows []*Window, cursor string) (next string, _ error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pagesAtOnce)
	for range pagesInStep {
		answers, err := h.Shard(b, shard).Read(ctx, store.Query{Op: store.Scan, Table: board.Logs, ID: cursor, Limit: playersInPage})
		if err != nil {
			return "", cmp.Or(group.Wait(), err)
		}
		group.Go(func() error {
			return h.replayPlayers(ctx, b, shard, playersOf(answers[0].Rows), refillPlan(windows), errorOfOp)
		})
		if cursor = answers[0].Value; cursor == "" {
			break
		}
	}
	return cursor, group.Wait()
}

func refillPlan(windows []*Window) replayPlan {
	return func(replays []*ledger.Replay) error {
		for _, replay := range replays {
			replay.Refill(windows)
		}
		return nil
	}
}

func (h *Host) changeOverIfDone(ctx context.Context, b *Board, done string) error {
	answers, err := h.askEachShard(ctx, b, rerankProgress)
	if err == nil && !slices.ContainsFunc(answers, func(a store.Answer) bool { return a.Value != done }) {
		_, err = h.catalog.ChangeOver(ctx, b)
	}
	return err
}

func (h *Host) askEachShard(ctx context.Context, b *Board, query store.Query) ([]store.Answer, error) {
	all := make([]store.Answer, b.Shards)
	return all, EachShard(b, func(shard int) error {
		answers, err := h.Shard(b, shard).Read(ctx, query)
		copy(all[shard:], answers)
		return err
	})
}

// hurryRerank ranks a small board again at once, and returns the board as it then is. If it fails, the task does the work.
func (h *Host) hurryRerank(ctx context.Context, b *Board) *Board {
	_ = h.WithBoard(ctx, b.Name, func(b *Board) error {
		answers, err := h.askEachShard(ctx, b, store.Query{Op: store.Size, Table: ledger.TimeIndex})
		size := 0
		for _, answer := range answers {
			size += answer.Count
		}
		if err != nil || size > smallBoard {
			return err
		}
		return h.tasks.RunNow(ctx, b, rerankTask, "")
	})
	if current, err := h.LoadBoard(ctx, b.Name); err == nil {
		return current
	}
	return b
}
