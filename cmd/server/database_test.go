package main_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
	"github.com/rankcast/rankcast/web/webtest"
)

// A sampleData is what a test expects to survive a copy: a generated key, two kinds of board, and a score's id.
type sampleData struct {
	t   *testing.T
	key string
}

const keptScore = `{"player":"ann","score":30,"id":"match-1","name":"Ann"}`

// succeed runs a command, and returns what it printed.
func succeed(t *testing.T, dir string, args ...string) string {
	t.Helper()
	stdout, stderr, err := execute(t, dir, nil, binary, args...)
	require.NoError(t, err, stderr)
	return stdout
}

// refusal runs a command that must fail, and returns why it did.
func refusal(t *testing.T, dir string, args ...string) string {
	t.Helper()
	stdout, stderr, err := execute(t, dir, nil, binary, args...)
	require.Error(t, err, stdout)
	return stdout + stderr
}

// createSampleData starts a server that generates its secrets, and gives it data.
func createSampleData(t *testing.T, dir string, flags ...string) (sampleData, server) {
	t.Helper()
	s := serveIn(t, dir, nil, flags...)
	_, keys, _ := strings.Cut(succeed(t, dir, append([]string{"keys"}, flags...)...), "RANKCAST_ADMIN_KEY=")
	k := sampleData{t, strings.Fields(keys)[0]}
	for board, settings := range map[string]string{"plain": `{"shards":2}`, "first": `{"ties":"first"}`} {
		s.admin.As(k.key).OK("PUT", board, settings)
		for _, score := range []string{`{"player":"bo","score":30}`, keptScore, `{"player":"cy","score":7}`} {
			s.admin.As(k.key).OK("POST", board+"/scores", score)
		}
	}
	return k, s
}

func (k sampleData) checkOn(s server) {
	k.t.Helper()
	admin := s.admin.As(k.key)
	require.Equal(k.t, "1 ann 30, 1 bo 30, 3 cy 7", webtest.Rows(admin.Page("plain/entries?fresh=true").Entries))
	require.Equal(k.t, "1 bo 30, 2 ann 30, 3 cy 7", webtest.Rows(admin.Page("first/entries?fresh=true").Entries))
	require.Contains(k.t, admin.OK("GET", "first/players/ann", nil).Body, `"rank":2`)
}

// checkOnNewServer starts a server with the flags, and checks that it has all the data.
func (k sampleData) checkOnNewServer(dir string, flags ...string) server {
	k.t.Helper()
	s := serveIn(k.t, dir, nil, flags...)
	require.Eventually(k.t, func() bool {
		return s.admin.As(k.key).Call("POST", "plain/scores", keptScore).Status == http.StatusOK
	}, webtest.Patience, 10*time.Millisecond)
	k.checkOn(s)
	return s
}

func withDatabase(t *testing.T, database string) []string {
	t.Helper()
	return []string{"--redis", redistest.Start(t, forgetful...).URL(), "--database", database}
}

func TestDataMovesUpAndIsBackedUpAndRestored(t *testing.T) {
	t.Parallel()
	postgres := pgtest.Start(t)

	t.Run("a running folder, by copy", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		k, _ := createSampleData(t, dir)
		succeed(t, dir, "copy", "--to-data", "backup")
		require.Contains(t, refusal(t, dir, "copy", "--to-data", "backup"), "has data already")
		require.Contains(t, refusal(t, dir, "copy", "--data", "backup", "--to-data", "rankcast-data"), "another server is using it")
		succeed(t, dir, "copy", "--data", "backup", "--to-data", "restored")
		k.checkOnNewServer(dir, "--data", "restored")
	})

	for name, newDatabase := range map[string]func(testing.TB) string{"PostgreSQL": postgres.NewDatabase, "MySQL": mysqltest.NewDatabase} {
		t.Run("a folder to Redis and "+name+", and back", func(t *testing.T) {
			t.Parallel()
			dir, flags := t.TempDir(), withDatabase(t, newDatabase(t))
			k, old := createSampleData(t, dir)
			require.Contains(t, refusal(t, dir, "copy", "--to-redis", flags[1], "--to-database", flags[3]), "stop it first")
			require.NoError(t, old.Stop())
			succeed(t, dir, "copy", "--to-redis", flags[1], "--to-database", flags[3])
			require.NotContains(t, k.checkOnNewServer(dir, flags...).Logs(), "rebuilt", "the copy filled Redis")
			require.Contains(t, refusal(t, dir, "copy", "--to-database", flags[3]), "has data already")
			require.Contains(t, refusal(t, dir, "copy", "--to-redis", flags[1], "--to-database", "new.db"), "has data already")
			require.NoFileExists(t, filepath.Join(dir, "new.db"))

			succeed(t, dir, append([]string{"copy", "--to-data", "backup"}, flags...)...)
			k.checkOnNewServer(dir, "--data", "backup")
		})
	}

	t.Run("PostgreSQL, by its own tools, with an empty Redis and with one that has moved on", func(t *testing.T) {
		t.Parallel()
		dir, flags := t.TempDir(), withDatabase(t, postgres.NewDatabase(t))
		k, s := createSampleData(t, dir, flags...)
		_, stderr, err := execute(t, dir, nil, pgtest.Program(t, "pg_dump"), "--format=custom", "--file=rankcast.dump", flags[3])
		require.NoError(t, err, stderr)
		admin := s.admin.As(k.key)
		for _, score := range []string{"90", "9"} { // the second confirms the first, which Redis then keeps only as standings
			admin.OK("POST", "plain/scores", `{"player":"late","score":`+score+`}`)
		}
		admin.OK("PUT", "new", `{"shards":2}`)
		admin.OK("POST", "new/scores", `{"player":"di","score":5}`)
		require.NoError(t, s.Stop())
		restore := func() string {
			database := postgres.NewDatabase(t)
			_, stderr, err := execute(t, dir, nil, pgtest.Program(t, "pg_restore"), "--dbname", database, "rankcast.dump")
			require.NoError(t, err, stderr)
			return database
		}

		// With an empty Redis it is a restore.
		k.checkOnNewServer(dir, withDatabase(t, restore())...).admin.As(k.key).Call("GET", "new", nil).Refused(http.StatusNotFound, rank.CodeNoBoard)

		// With the old one it is a failover, and the database takes back what it lacks.
		flags[3] = restore()
		s = serveIn(t, dir, nil, flags...)
		require.Eventually(t, func() bool { return strings.Count(s.Logs(), "taken back from Redis") >= 4 }, webtest.Patience, 10*time.Millisecond)
		require.NoError(t, s.Stop())
		admin = serveIn(t, dir, nil, withDatabase(t, flags[3])...).admin.As(k.key)
		require.Equal(t, "1 late 99, 2 ann 30, 2 bo 30, 4 cy 7", webtest.Rows(admin.Page("plain/entries?fresh=true").Entries))
		require.Equal(t, "1 di 5", webtest.Rows(admin.Page("new/entries?fresh=true").Entries))
	})

	t.Run("Redis alone, by its snapshot", func(t *testing.T) {
		t.Parallel()
		dir, redis := t.TempDir(), redistest.Start(t)
		k, _ := createSampleData(t, dir, "--redis", redis.URL())
		_, stderr, err := execute(t, dir, nil, "redis-cli", "-u", redis.URL(), "--rdb", "dump.rdb")
		require.NoError(t, err, stderr)

		restored := redistest.Start(t, "--dir", dir, "--appendonly", "no")
		command(t, restored, "config", "set", "appendonly", "yes", "appendfsync", "always")
		k.checkOnNewServer(dir, "--redis", restored.URL())
	})

	t.Run("Redis alone gains a database", func(t *testing.T) {
		t.Parallel()
		dir, redis := t.TempDir(), redistest.Start(t)
		k, old := createSampleData(t, dir, "--redis", redis.URL())
		flags := []string{"--redis", redis.URL(), "--database", postgres.NewDatabase(t)}
		require.Contains(t, refusal(t, dir, "copy", "--redis", redis.URL(), "--to-data", "backup"), "give --database")
		s := k.checkOnNewServer(dir, flags...)

		old.admin.As(k.key).Call("POST", "plain/scores", `{"player":"lost","score":1}`).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable)
		old.Kill()
		require.Contains(t, refusal(t, dir, flags[:2]...), "the same --database")
		require.Contains(t, refusal(t, dir, "--redis", redis.URL(), "--database", "other.db"), "belongs to another database")

		redis.Kill()
		k.checkOn(s)
		require.True(t, s.admin.As(k.key).Page("plain/entries?fresh=true").Stale)
		s.admin.As(k.key).Call("POST", "plain/scores", keptScore).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable)
		require.Contains(t, refusal(t, dir, flags...), "cannot use Redis at")
		s.Kill()

		redis.Restart()
		command(t, redis, "flushall")
		k.checkOnNewServer(dir, flags...)
	})
}

func TestCopyingNothingMakesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.Contains(t, refusal(t, dir, "copy", "--to-data", "backup"), "cannot read the source")
	require.Contains(t, refusal(t, dir, "copy"), "say where to")
	require.Contains(t, refusal(t, dir, "--database", "scores.db"), "give --redis too")
	made, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, made)
}

func TestAnUnsafeRedisIsOfferedADatabaseAndNoPasswordIsShown(t *testing.T) {
	t.Parallel()
	dir, postgres := t.TempDir(), pgtest.Start(t)
	link, err := url.Parse(postgres.URL())
	require.NoError(t, err)
	link.User = url.UserPassword(link.User.Username(), "hunter2")
	flags := withDatabase(t, link.String())
	require.Contains(t, refusal(t, dir, flags[:2]...), "--database")

	s := serveIn(t, dir, nil, flags...)
	require.Contains(t, s.Stdout(), `--database "$RANKCAST_DATABASE"`)
	postgres.Stop()
	require.Eventually(t, func() bool { return strings.Contains(s.Logs(), "cannot be written") }, webtest.Patience, 10*time.Millisecond)
	require.NotContains(t, s.Stdout()+s.Logs(), "hunter2")

	for _, database := range []string{
		link.String(),
		link.String() + "&sslmode=wrong&connect_timeout=never",
		"postgres://rankcast:1/hunter2@" + link.Host + "/postgres",
		"postgres://rankcast:x@hunter2@" + link.Host + "/postgres",
		"mysql://rankcast:hunter2@" + link.Host + "/postgres",
		"host=127.0.0.1 password=hunter2",
	} {
		for _, args := range [][]string{nil, {"keys"}, {"copy", "--to-data", "backup"}} {
			require.NotContains(t, refusal(t, dir, slices.Concat(args, flags[:3], []string{database})...), "hunter2")
		}
	}
}
