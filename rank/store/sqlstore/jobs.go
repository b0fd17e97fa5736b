package sqlstore

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

var errRepairRunning = errors.New("the shard is being repaired")

// jobs runs at most one goroutine for each shard. Callers share a job, and it goes on when they stop waiting.
type jobs struct {
	ctx    context.Context
	cancel context.CancelFunc
	group  sync.WaitGroup

	mu      sync.Mutex // also keeps a job from starting after stop
	running map[store.Shard]*job
}

type job struct {
	began time.Time
	done  chan struct{} // closed once err is set
	err   error
}

func newJobs() *jobs {
	ctx, cancel := context.WithCancel(context.Background())
	return &jobs{ctx: ctx, cancel: cancel, running: map[store.Shard]*job{}}
}

// join returns the shard's running job. If there is none, it starts one that does work.
func (js *jobs) join(shard store.Shard, work func(context.Context) error) *job {
	js.mu.Lock()
	defer js.mu.Unlock()
	if j := js.running[shard]; j != nil {
		return j
	}
	j := &job{began: time.Now(), done: make(chan struct{}), err: js.ctx.Err()}
	if j.err != nil {
		close(j.done)
		return j
	}
	js.running[shard] = j
	js.group.Go(func() {
		j.err = work(js.ctx)
		js.mu.Lock()
		defer js.mu.Unlock()
		delete(js.running, shard)
		close(j.done)
	})
	return j
}

// stop cancels the jobs and waits for them.
func (js *jobs) stop() {
	js.mu.Lock()
	js.cancel()
	js.mu.Unlock()
	js.group.Wait()
}

// wait returns the job's error, or errRepairRunning once the job has run for maxAge. A maxAge of 0 sets no limit.
func (j *job) wait(ctx context.Context, maxAge time.Duration) error {
	var tooOld <-chan time.Time
	if maxAge != 0 {
		tooOld = time.After(maxAge - time.Since(j.began))
	}
	select {
	case <-j.done:
		return j.err
	case <-tooOld:
		return errRepairRunning
	case <-ctx.Done():
		return errors.Join(errRepairRunning, ctx.Err())
	}
}
