package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

// redis starts a Redis that syncs every write, unless the args say otherwise.
func (r *rig) redis(args ...string) (server *redistest.Server, err error) {
	err = r.asTest(func(t testing.TB) { server = redistest.Start(t, args...) })
	return server, err
}

// postgres starts a PostgreSQL that syncs every commit, and returns its URL.
func (r *rig) postgres() (url string, err error) {
	err = r.asTest(func(t testing.TB) {
		url = pgtest.Start(t, "fsync=on", "synchronous_commit=on", "shared_buffers=1GB", "max_wal_size=4GB").URL()
	})
	return url, err
}

func (r *rig) asTest(start func(testing.TB)) error {
	t := &standIn{rig: r}
	var own sync.WaitGroup // a failure ends its goroutine, as in a test
	own.Go(func() { start(t) })
	own.Wait()
	return t.err
}

// A standIn is as much of a test as redistest and pgtest need.
type standIn struct {
	testing.TB
	rig *rig
	err error
}

func (t *standIn) Helper()      {}
func (t *standIn) Name() string { return "bench" }
func (t *standIn) FailNow()     { runtime.Goexit() }

func (t *standIn) Context() context.Context { return context.Background() }

func (t *standIn) Errorf(format string, args ...any) {
	t.err = errors.Join(t.err, fmt.Errorf(format, args...))
}

func (t *standIn) Cleanup(cleanup func()) {
	t.rig.onSweep(func() error { cleanup(); return nil })
}

func (t *standIn) TempDir() string {
	dir, err := t.rig.folder()
	if err != nil {
		t.err = err
		t.FailNow()
	}
	return dir
}
