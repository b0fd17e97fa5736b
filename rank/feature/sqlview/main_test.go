package sqlview_test

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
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
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) { goleak.VerifyTestMain(mysqltest.WithShared{M: m}) }

const (
	everyRow = `SELECT board, "window", period, segment, "rank", player, score_text FROM standings ORDER BY 1, 2, 3, 4, 5, 6`
	ranking  = `SELECT "rank", player, score FROM standings ORDER BY "rank", player`
	leftOver = `SELECT (SELECT COUNT(*) FROM rankcast_standings_rows) - (SELECT COUNT(*) FROM standings)`
)

// A site is a store, a clock, the node that is in use, and a user's connection to the database.
type site struct {
	*testing.T
	clock  *ranktest.Clock
	store  *spy
	viewDB *sqlstore.DB
	engine ranktest.Node
	db     *sql.DB
}

// A spy watches the calls to a store, and can change what they return.
type spy struct {
	store.Store
	pages      atomic.Int64 // of rows with their profiles
	cells      atomic.Int64 // that were read by id
	boardCalls atomic.Int64 // reads and commits outside the catalog

	fullOfMarks  atomic.Bool                  // the tables of marks seem huge
	staleProfile atomic.Bool                  // the next read of a profile is stale
	afterPage    atomic.Pointer[func() error] // called once, when the next page has been read
}

func (s *spy) afterNextPage(hook func() error) { s.afterPage.Store(&hook) }

func (s *spy) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	if shard != rank.CatalogShard {
		s.boardCalls.Add(1)
	}
	answers, head, err := s.Store.Read(ctx, shard, queries)
	for i := range answers {
		switch q := queries[i]; {
		case q.Op == store.Range && q.With == board.Profiles.Name:
			s.pages.Add(1)
			if hook := s.afterPage.Swap(nil); hook != nil {
				err = (*hook)()
			}
		case q.Op == store.Size && strings.HasSuffix(q.Table.Name, "sqlview") && s.fullOfMarks.Load():
			answers[i].Count = 1e9
		case q.Op == store.Get:
			s.cells.Add(1)
			if q.Table == board.Profiles && s.staleProfile.Swap(false) {
				answers[i].Value, head.Stale = "", true
			}
		}
	}
	return answers, head, err
}

func (s *spy) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if shard != rank.CatalogShard {
		s.boardCalls.Add(1)
	}
	return s.Store.Commit(ctx, shard, batch)
}

func connect(t *testing.T, driver, address string) *sql.DB {
	db, err := sql.Open(driver, address)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func newSite(t *testing.T, data store.Store, viewDB *sqlstore.DB, db *sql.DB) *site {
	s := &site{T: t, clock: ranktest.NewClock(t, "2026-03-08T10:00:00Z"), store: &spy{Store: data}, viewDB: viewDB, db: db}
	s.restart(time.Minute)
	return s
}

func onSQLite(t *testing.T) *site {
	dir := t.TempDir()
	folder, err := sqlstore.OpenFolder(ctx, dir, ranktest.Quiet)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, folder.Close()) })
	return newSite(t, folder, folder.DB(), connect(t, "sqlite", filepath.Join(dir, "rankcast.db")+"?_pragma=busy_timeout(60000)"))
}

func onPostgres(t *testing.T, url string) *site {
	return onServer(t, url, connect(t, "pgx", url+"&default_query_exec_mode=simple_protocol"))
}

func onMySQL(t *testing.T, url string) *site { return onServer(t, url, mysqltest.Connect(t, url)) }

func onServer(t *testing.T, url string, db *sql.DB) *site {
	index, err := redisstore.Open(ctx, redistest.Start(t).URL(), redisstore.Options{Journalled: true, Log: ranktest.Quiet})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, index.Close()) })
	opened, err := sqlstore.Open(ctx, index, url, sqlstore.Options{First: rank.CatalogShard, Log: ranktest.Quiet})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, opened.Close()) })
	return newSite(t, opened, opened.DB(), db)
}

func (s *site) newNode(features ...rank.Feature) ranktest.Node {
	return ranktest.NewNode(s.store, rank.Options{Now: s.clock.Now, Log: ranktest.Quiet}, features...)
}

// restart replaces the site's node with one that refreshes at an interval.
func (s *site) restart(every time.Duration) {
	mirror := sqlview.New(s.viewDB, every)
	s.engine = s.newNode(mirror)
	require.NoError(s, mirror.Start(ctx))
}

// pass moves the clock, and runs the tasks that are then due.
func (s *site) pass(d time.Duration) {
	s.Helper()
	s.clock.Advance(d)
	require.NoError(s, s.engine.RunDueTasks(ctx))
}

// after checks a query's answer once some time has passed.
func (s *site) after(d time.Duration, query, want string) {
	s.Helper()
	s.pass(d)
	require.Equal(s, want, s.ask(query))
}

func (s *site) exec(statements string) {
	s.Helper()
	_, err := s.db.Exec(statements)
	require.NoError(s, err)
}

// choose returns the SQL for the site's database.
func (s *site) choose(usual, inMySQL string) string {
	if s.viewDB.Dialect() == sqlstore.MySQL {
		return inMySQL
	}
	return usual
}

func (s *site) put(name, settings string) {
	s.Helper()
	_, _, err := s.engine.PutBoard(ctx, name, ranktest.JSON(settings))
	require.NoError(s, err)
}

func (s *site) patch(name, player string, patch rank.Patch) {
	s.Helper()
	_, err := s.engine.Patch(ctx, name, player, patch)
	require.NoError(s, err)
}

func postTo(node ranktest.Node, name string, texts ...string) error {
	scores := make([]rank.Score, len(texts))
	for i, text := range texts {
		if err := rank.DecodeJSON([]byte(text), &scores[i]); err != nil {
			return err
		}
	}
	outcomes, err := node.SubmitAll(ctx, name, scores)
	for _, outcome := range outcomes {
		err = cmp.Or(err, outcome.Err)
	}
	return err
}

func (s *site) post(name string, scores ...string) {
	s.Helper()
	require.NoError(s, postTo(s.engine, name, scores...))
}

func score(player string, points any) string {
	return fmt.Sprintf(`{"player":%q,"score":%v}`, player, points)
}

// ask spells the answer to a query as "1 ann, 2 bo", with - for NULL and for empty text, and no zeros after a fraction.
func (s *site) ask(query string) string {
	rows, err := s.db.Query(query)
	if err != nil {
		return err.Error()
	}
	defer rows.Close()
	columns, _ := rows.ColumnTypes()
	var lines []string
	for rows.Next() {
		cells, fields, line := make([]sql.NullString, len(columns)), []any{}, ""
		for i := range cells {
			fields = append(fields, &cells[i])
		}
		assert.NoError(s, rows.Scan(fields...))
		for i, cell := range cells {
			if columns[i].DatabaseTypeName() == "DECIMAL" && strings.Contains(cell.String, ".") {
				cell.String = strings.TrimSuffix(strings.TrimRight(cell.String, "0"), ".")
			}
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
