package sqlstore

import (
	"context"
	"database/sql/driver"
	"errors"
)

// A driverConn has the methods of a driver's connections that package sql looks for.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

var errReadOnlyServer = errors.New("the server is read-only: it is a standby or a replica, or has " +
	"default_transaction_read_only or read_only on; give the address of a primary that takes writes")

// A readOnlyConnError matches errReadOnlyServer, and makes database/sql try another connection.
type readOnlyConnError struct{}

func (readOnlyConnError) Error() string   { return errReadOnlyServer.Error() }
func (readOnlyConnError) Unwrap() []error { return []error{errReadOnlyServer, driver.ErrBadConn} }

type barrierKey struct{}

// withBarrier makes a write transaction wait until all that it has read is durable, even if it changes nothing. PostgreSQL
// shows a commit that its standby lacks after a cancelled wait or a restart, and InnoDB shows one before it is synced.
func withBarrier(ctx context.Context) context.Context {
	return context.WithValue(ctx, barrierKey{}, true)
}

func needsBarrier(ctx context.Context) bool { return ctx.Value(barrierKey{}) != nil }
