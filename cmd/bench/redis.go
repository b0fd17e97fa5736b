package main

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/rankcast/rankcast/rank/redisstore/redistest"
)

// redis starts a Redis that syncs every write.
func (r *rig) redis() (server *redistest.Server, err error) {
	t := &standIn{rig: r}
	var own sync.WaitGroup // a failure ends its goroutine, as in a test
	own.Go(func() { server = redistest.Start(t) })
	own.Wait()
	return server, t.err
}

// A standIn is as much of a test as redistest needs.
type standIn struct {
	testing.TB
	rig *rig
	err error
}

func (t *standIn) Helper()      {}
func (t *standIn) Name() string { return "bench" }
func (t *standIn) FailNow()     { runtime.Goexit() }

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
