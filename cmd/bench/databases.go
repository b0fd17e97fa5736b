package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

// redis starts a Redis that syncs every write, unless the args say otherwise. It logs commands of over 5 ms: a lower threshold
// would make the log show in its memory. Send it no CONFIG SET or CONFIG RESETSTAT, because a node would then take a rewrite
// of the append-only file for the first one, and refuse writes until it ended.
func (sc *scope) redis(args ...string) (server *redistest.Server, err error) {
	args = append([]string{"--slowlog-log-slower-than", "5000", "--slowlog-max-len", "1000000"}, args...)
	err = sc.asTest(func(t testing.TB) { server = redistest.Start(t, args...) })
	return server, err
}

// postgres starts a PostgreSQL that syncs every commit, and returns its URL.
func (sc *scope) postgres() (url string, err error) {
	err = sc.asTest(func(t testing.TB) {
		url = pgtest.Start(t, "fsync=on", "synchronous_commit=on", "shared_buffers=1GB", "max_wal_size=4GB").URL()
	})
	return url, err
}

// mysql starts a MariaDB that syncs every commit, or the server in RANKCAST_TEST_MYSQLD, and returns its URL.
func (sc *scope) mysql() (url string, err error) {
	err = sc.asTest(func(t testing.TB) {
		url = mysqltest.Start(t, "--innodb-buffer-pool-size=1G", "--innodb-file-per-table=1",
			"--loose-innodb-log-file-size=1G", "--loose-innodb-redo-log-capacity=1G").NewDatabase(t)
	})
	return url, err
}

func (sc *scope) asTest(start func(testing.TB)) error {
	t := &fakeTB{scope: sc}
	var own sync.WaitGroup // a failure ends its goroutine, as in a test
	own.Go(func() { start(t) })
	own.Wait()
	return t.err
}

// A fakeTB implements the parts of testing.TB that the packages that start servers use.
type fakeTB struct {
	testing.TB
	scope *scope
	err   error
}

func (t *fakeTB) Helper()      {}
func (t *fakeTB) Name() string { return "bench" }
func (t *fakeTB) FailNow()     { runtime.Goexit() }

func (t *fakeTB) Context() context.Context { return context.Background() }

func (t *fakeTB) Errorf(format string, args ...any) {
	t.err = errors.Join(t.err, fmt.Errorf(format, args...))
}

func (t *fakeTB) Cleanup(cleanup func()) {
	t.scope.onCleanUp(func() error { cleanup(); return nil })
}

func (t *fakeTB) TempDir() string {
	dir, err := t.scope.folder()
	if err != nil {
		t.err = err
		t.FailNow()
	}
	return dir
}
