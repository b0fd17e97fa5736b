// Package sqlview keeps the SQL view "standings" in step with the boards, for
// users' own joins and filters. Nothing else reads it.
//
// A table that has changed is copied whole, a page at a time, into a generation
// that the view does not show. One short transaction then shows it in place of
// the last, so a query sees one copy of each table, with each player once.
//
// One node does the work, under a lease that every transaction checks. It rests
// between transactions, and the boards' notices tell it which tables to leave alone.
package sqlview

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

// A Database is a store that keeps its journal in SQL.
type Database interface {
	SQL() (*sql.DB, sqlstore.Dialect)
}

// DefaultEvery is the usual time between refreshes of a board.
const DefaultEvery = time.Minute

// Options have safe defaults.
type Options struct {
	Every time.Duration // between refreshes of a board
	Lease time.Duration // that a dead node goes unreplaced: 30 s
	Tick  time.Duration // between looks at what is due: 1 s
	Log   *slog.Logger
}

// A Mirror is one node's part in keeping the standings.
type Mirror struct {
	host     *rank.Host
	database Database
	options  Options
}

// New returns a mirror of an engine's boards.
func New(host *rank.Host, database Database, options Options) *Mirror {
	return &Mirror{host, database, Options{
		Every: cmp.Or(options.Every, DefaultEvery), Lease: cmp.Or(options.Lease, 30*time.Second),
		Tick: cmp.Or(options.Tick, time.Second), Log: cmp.Or(options.Log, slog.Default()),
	}}
}

// Run does the work whenever no other node does, until ctx ends.
func (m *Mirror) Run(ctx context.Context) {
	db := newTables(m.database, m.options.Lease)
	for {
		taken, err := db.takeLease(ctx)
		if taken {
			err = m.lead(ctx, db)
		}
		m.complain(ctx, err)
		if !wait.For(ctx, m.options.Lease/6) {
			break
		}
	}
	farewell, cancel := context.WithTimeout(context.WithoutCancel(ctx), batch.Timeout)
	defer cancel()
	_ = db.releaseLease(farewell) // or it runs out
}

// lead works until ctx ends or the lease is in doubt.
func (m *Mirror) lead(ctx context.Context, db *tables) error {
	stamps, err := db.stamps(ctx)
	if err != nil {
		return err
	}
	t := newTerm(m, db, stamps)
	defer t.trails.Stop()
	var group sync.WaitGroup
	defer group.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	group.Go(func() { t.run(ctx) })

	for err == nil && wait.For(ctx, m.options.Lease/3) {
		err = db.transact(ctx, nil)
	}
	return err
}

func (m *Mirror) complain(ctx context.Context, err error, about ...any) {
	if err != nil && ctx.Err() == nil && !errors.Is(err, errReplaced) {
		m.options.Log.Warn("the SQL standings were not refreshed; trying again soon", append(about, "error", err)...)
	}
}
