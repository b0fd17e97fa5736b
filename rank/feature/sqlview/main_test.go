package sqlview_test

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/sqlview"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const patience = time.Minute

// A site is an engine, a clock, and the database that its standings go to.
type site struct {
	*testing.T
	clock   *ranktest.Clock
	store   *spy
	engine  ranktest.Node
	db      *sql.DB
	dialect sqlstore.Dialect
}

func (s *site) SQL() (*sql.DB, sqlstore.Dialect) { return s.db, s.dialect }

// A spy counts the pages read of a store, and can lose its notices or give one old profile.
type spy struct {
	store.Store
	pages atomic.Int64
	deaf  atomic.Bool
	stale atomic.Bool
}

func (s *spy) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	for _, q := range queries {
		if q.Op == store.Range && q.With == board.Profiles.Name {
			s.pages.Add(1)
		}
	}
	answers, head, err := s.Store.Read(ctx, shard, queries)
	for i := range answers {
		if queries[i].Op == store.Get && queries[i].Table == board.Profiles && s.stale.Swap(false) {
			answers[i].Value, head.Stale = "", true
		}
	}
	return answers, head, err
}

func (s *spy) Listen(ctx context.Context, heard func(store.Notice), missed func()) {
	s.Store.Listen(ctx, func(n store.Notice) {
		if !s.deaf.Load() {
			heard(n)
		}
	}, missed)
}

func newSite(t *testing.T, s store.Store, db *sql.DB, dialect sqlstore.Dialect) *site {
	clock, watched := ranktest.NewClock(t, "2026-03-08T10:00:00Z"), &spy{Store: s}
	engine := ranktest.NewNode(watched, rank.Options{Now: clock.Now, Log: ranktest.Quiet})
	ranktest.Background(t, engine.Run)
	return &site{t, clock, watched, engine, db, dialect}
}

func onSQLite(t *testing.T) *site {
	folder := ranktest.Embedded(t)()
	db, dialect := folder.(sqlview.Database).SQL()
	return newSite(t, folder, db, dialect)
}

func onPostgres(t *testing.T, server *pgtest.Server, first ...string) *site {
	db, err := sql.Open("pgx", server.NewDatabase(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	names, err := filepath.Glob("../../store/sqlstore/migrations/*_standings.sql")
	require.NoError(t, err)
	script, err := os.ReadFile(names[0])
	require.NoError(t, err)
	_, err = db.Exec(strings.Join(first, ";") + ";" + strings.ReplaceAll(string(script), "\n--postgres ", "\n"))
	require.NoError(t, err)
	return newSite(t, ranktest.Redis(t)(), db, sqlstore.PostgreSQL)
}

// start runs a node's mirror, which refreshes each minute of the site's clock.
func (s *site) start(lease time.Duration) (stop func()) {
	return ranktest.Background(s, sqlview.New(s.engine.Host, s, sqlview.Options{Lease: lease, Tick: 10 * time.Millisecond, Log: ranktest.Quiet}).Run)
}

func (s *site) put(name, settings string) {
	s.Helper()
	_, _, err := s.engine.PutBoard(ctx, name, ranktest.JSON(settings))
	require.NoError(s, err)
}

func (s *site) with(name string, do func(*rank.Board) error) {
	s.Helper()
	require.NoError(s, s.engine.WithBoard(ctx, name, do))
}

func (s *site) tryPost(name string, scores ...string) error {
	return s.engine.WithBoard(ctx, name, func(b *rank.Board) (err error) {
		acts := make([]*rank.PlayerOp, len(scores))
		for i, text := range scores {
			var score rank.Score
			if err = rank.DecodeJSON([]byte(text), &score); err != nil {
				return err
			}
			if acts[i], err = s.engine.Prepare(b, &score, rank.ScoreOnly); err != nil {
				return err
			}
		}
		return s.engine.DoAll(ctx, b, acts...)
	})
}

func (s *site) post(name string, scores ...string) {
	s.Helper()
	require.NoError(s, s.tryPost(name, scores...))
}

func score(player string, points any) string {
	return fmt.Sprintf(`{"player":%q,"score":%v}`, player, points)
}

// ask spells the answer to a query as "1 ann, 2 bo", with - for NULL and for empty text.
func (s *site) ask(query string) string {
	rows, err := s.db.Query(query)
	if err != nil {
		return err.Error()
	}
	defer rows.Close()
	columns, _ := rows.Columns()
	var lines []string
	for rows.Next() {
		cells, fields, line := make([]sql.NullString, len(columns)), []any{}, ""
		for i := range cells {
			fields = append(fields, &cells[i])
		}
		assert.NoError(s, rows.Scan(fields...))
		for _, cell := range cells {
			if cell.String == "" {
				cell.String = "-"
			}
			line += " " + cell.String
		}
		lines = append(lines, line[1:])
	}
	assert.NoError(s, rows.Err())
	return strings.Join(lines, ", ")
}

// await waits for a query's answer, moving the clock by a step between tries.
func (s *site) await(step time.Duration, query, want string) {
	s.Helper()
	require.EventuallyWithT(s, func(c *assert.CollectT) {
		if !assert.Equal(c, want, s.ask(query)) {
			s.clock.Advance(step)
		}
	}, patience, 20*time.Millisecond)
}

// soon is await for what the schedule brings.
func (s *site) soon(query, want string) {
	s.Helper()
	s.await(10*time.Second, query, want)
}

// idle waits until every board's copy is of one state.
func (s *site) idle() {
	s.Helper()
	s.soon(`SELECT COUNT(*) FROM rankcast_standings_boards WHERE stamp = ''`, "0")
}
