package tasks

import (
	"context"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
)

// hurryWait is how long after a hurried task starts a reader would rather wait for it
// than be told that the table is settling.
const hurryWait = 100 * time.Millisecond

// hurries are the tasks that this node runs because a reader needs them.
type hurries struct {
	started chan *hurry

	mu      sync.Mutex
	running map[hurryID]*hurry
}

type hurryID struct{ generation, kind, key string }

type hurry struct {
	hurryID
	board *board.Board
	began time.Time
	done  chan struct{}
}

// Hurry runs a task on each of a board's shards now, due or not, unless this node is already
// hurrying it. It takes no lease, so a scheduled run may overlap it. The function that it
// returns waits until the run ends or is hurryWait old, and reports whether it waited.
func (r *Runner) Hurry(b *board.Board, kind, key string) (await func() bool) {
	hs, id := &r.hurries, hurryID{b.Generation, kind, key}
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h := hs.running[id]
	if h == nil {
		h = &hurry{id, b, time.Now(), make(chan struct{})}
		select {
		case hs.started <- h:
			hs.running[id] = h
		default: // the scheduled run, or the next reader, will do it
		}
	}
	return h.await
}

func (h *hurry) await() bool {
	left := hurryWait - time.Since(h.began)
	if left <= 0 {
		return false
	}
	select {
	case <-h.done:
	case <-time.After(left):
	}
	return true
}

func (r *Runner) runHurried(ctx context.Context, group *workGroup) {
	for hs := &r.hurries; ; {
		select {
		case <-ctx.Done():
			return
		case h := <-hs.started:
			group.Go(func() {
				if err := r.RunNow(ctx, h.board, h.kind, h.key); err != nil {
					group.failed(Task{Kind: h.kind, Key: h.key}, err)
				}
				hs.mu.Lock()
				defer hs.mu.Unlock()
				delete(hs.running, h.hurryID)
				close(h.done)
			})
		}
	}
}

// RunNow takes a task's steps on each of a board's shards, until it has nothing more to do now.
func (r *Runner) RunNow(ctx context.Context, b *board.Board, kind, key string) error {
	return batch.Each(b.Shards, func(shard int) error {
		_, err := r.takeSteps(ctx, Task{Kind: kind, Key: key, Board: b, Shard: shard}, time.Time{})
		return err
	})
}
