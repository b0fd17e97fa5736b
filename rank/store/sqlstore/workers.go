package sqlstore

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

var errRepairRunning = errors.New("the shard is being repaired")

// A workers owns the work that outlives the call that asked for it.
type workers struct {
	ctx    context.Context
	cancel context.CancelFunc

	mu    sync.Mutex // orders the start of work before or after the stop
	group sync.WaitGroup
}

func newWorkers() *workers {
	c := &workers{}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c
}

// start tells whether it started the work, which it does not after stop.
func (c *workers) start(work func(context.Context)) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return false
	}
	c.group.Go(func() { work(c.ctx) })
	return true
}

func (c *workers) stop() {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.group.Wait()
}

// jobs has at most one piece of work under way for each shard.
type jobs struct {
	mu      sync.Mutex
	running map[store.Shard]*job
}

type job struct {
	began time.Time
	done  chan struct{}
	err   error
}

// join returns a shard's flight, and starts one that does work if there is none.
func (fs *jobs) join(c *workers, shard store.Shard, work func(context.Context) error) *job {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if f := fs.running[shard]; f != nil {
		return f
	}
	f, name := &job{began: time.Now(), done: make(chan struct{})}, store.Shard(strings.Clone(string(shard)))
	started := c.start(func(ctx context.Context) {
		f.err = work(ctx)
		fs.mu.Lock()
		defer fs.mu.Unlock()
		delete(fs.running, name)
		close(f.done)
	})
	if !started {
		f.err = context.Canceled
		close(f.done)
		return f
	}
	if fs.running == nil {
		fs.running = map[store.Shard]*job{}
	}
	fs.running[name] = f
	return f
}

// wait returns the flight's error, or errUnderWay once it has reached an age that is not 0.
func (f *job) wait(ctx context.Context, age time.Duration) error {
	var old <-chan time.Time
	if age != 0 {
		old = time.After(age - time.Since(f.began))
	}
	select {
	case <-f.done:
		return f.err
	case <-old:
		return errRepairRunning
	case <-ctx.Done():
		return errors.Join(errRepairRunning, ctx.Err())
	}
}
