package main_test

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/cmd/server/servertest"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
	"github.com/rankcast/rankcast/web/webtest"
)

// storageModes names the ways to store data. The last two are Redis with that database.
var storageModes = []string{"folder", "redis", "postgres", "sqlite"}

// The dumps in a fixture, beside any data folder or SQLite file.
const (
	redisDump    = "redis.txt"
	postgresDump = "postgres.sql"
)

// An installation is the storage of one mode, which can be saved as a fixture and restored from one.
type installation struct {
	server // the one that was last started on it

	t        *testing.T
	mode     string
	dir      string
	redis    *redistest.Server // nil for a folder
	database string            // the path of a SQLite file, or a URL; empty for Redis alone
	flags    []string
}

func newInstallation(t *testing.T, mode string) *installation {
	t.Helper()
	in := &installation{t: t, mode: mode, dir: t.TempDir()}
	switch mode {
	case "folder":
		in.database = filepath.Join(in.dir, "rankcast-data", "rankcast.db")
	case "redis":
		in.redis = redistest.Start(t)
		in.flags = []string{"--redis", in.redis.URL()}
	default:
		if in.database = filepath.Join(in.dir, "journal.db"); mode == "postgres" {
			in.database = pgtest.Start(t).URL()
		}
		in.redis = redistest.Start(t, forgetful...)
		in.flags = []string{"--redis", in.redis.URL(), "--database", in.database}
	}
	return in
}

// run runs a program in the installation's folder, and returns what it printed.
func (in *installation) run(program string, args ...string) string {
	in.t.Helper()
	stdout, stderr, err := execute(in.t, in.dir, nil, program, args...)
	require.NoError(in.t, err, stderr)
	return stdout
}

// query returns the rows of a query that selects one column of text.
func (in *installation) query(query string) (lines []string, err error) {
	driver, source := "sqlite", "file:"+in.database+"?mode=ro&_pragma=busy_timeout(10000)"
	if in.mode == "postgres" {
		driver, source = "pgx", in.database
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	rows, err := db.QueryContext(in.t.Context(), query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var line string
		if err := rows.Scan(&line); err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return lines, rows.Err()
}

// start runs a binary on the installation, in place of any that was running. The client keeps its credential.
func (in *installation) start(program, retryWindow string) {
	in.t.Helper()
	args := append([]string{"--retry-window", retryWindow}, in.flags...)
	if in.database != "" {
		args = append(args, "--standings-every", "1s")
	}
	node, err := servertest.Start(in.t.Context(), servertest.Config{Binary: program, Dir: in.dir, Args: args})
	require.NoError(in.t, err)
	in.t.Cleanup(node.Kill)
	in.server = server{node, webtest.NewClient(in.t, node.URL(), in.admin.Credential)}
}

// secrets returns what a binary's keys command prints, by variable.
func (in *installation) secrets(program string) map[string]string {
	secrets := map[string]string{}
	for line := range strings.FieldsSeq(in.run(program, append([]string{"keys"}, in.flags...)...)) {
		name, value, _ := strings.Cut(line, "=")
		secrets[name] = value
	}
	return secrets
}

// awaitRows polls a query until its rows are as wanted.
func (in *installation) awaitRows(query string, wanted func([]string) bool) {
	in.t.Helper()
	in.eventually(func() error {
		rows, err := in.query(query)
		if err == nil && !wanted(rows) {
			err = fmt.Errorf("%s gives %q", query, rows)
		}
		return err
	})
}

// eventually polls until a check passes, and fails with its last error if it never does.
func (in *installation) eventually(check func() error) {
	in.t.Helper()
	deadline := time.Now().Add(webtest.Patience)
	for err := check(); err != nil; err = check() {
		require.True(in.t, time.Now().Before(deadline), "%v\n%s", err, in.Logs())
		time.Sleep(100 * time.Millisecond)
	}
}

// psqlGuard matches the lines of a dump that only a recent psql knows.
var psqlGuard = regexp.MustCompile(`(?m)^\\(un)?restrict .*\n`)

// save writes the folder's files, with dumps of Redis and PostgreSQL, to a zip file. No server may be running.
func (in *installation) save(path string) {
	t := in.t
	if in.redis != nil {
		require.NoError(t, os.WriteFile(filepath.Join(in.dir, redisDump), []byte(dumpRedis(t, in.redis.Client())), 0o600))
	}
	if in.mode == "postgres" {
		dump := in.run(pgtest.Program(t, "pg_dump"), "--no-owner", in.database)
		require.NoError(t, os.WriteFile(filepath.Join(in.dir, postgresDump), []byte(psqlGuard.ReplaceAllString(dump, "")), 0o600))
	}
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	require.NoError(t, w.AddFS(os.DirFS(in.dir)))
	require.NoError(t, w.Close())
	require.NoError(t, os.WriteFile(path, packed.Bytes(), 0o644))
}

// restore fills an empty installation from a file that save wrote. It can leave Redis empty.
func (in *installation) restore(path string, withRedis bool) {
	t := in.t
	r, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer r.Close()
	require.NoError(t, os.CopyFS(in.dir, r))
	if in.mode == "postgres" {
		in.run(pgtest.Program(t, "psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file="+postgresDump, in.database)
	}
	if in.redis != nil && withRedis {
		dump, err := os.ReadFile(filepath.Join(in.dir, redisDump))
		require.NoError(t, err)
		loadRedis(t, in.redis.Client(), string(dump))
	}
}

// contents returns all that is stored, as text to search. A journal keeps deleted data until it is
// folded, so a journal's data is read from a backup, by way of a Redis that the backup is copied to.
func (in *installation) contents(scratch *redistest.Server) (text string) {
	t := in.t
	if in.redis != nil {
		text = dumpRedis(t, in.redis.Client())
	}
	if in.database == "" {
		return text
	}
	backup, database := filepath.Join(t.TempDir(), "backup"), filepath.Join(t.TempDir(), "copy.db")
	require.NoError(t, scratch.Client().FlushAll(t.Context()).Err())
	in.run(binary, append([]string{"copy", "--to-data", backup}, in.flags...)...)
	in.run(binary, "copy", "--data", backup, "--to-redis", scratch.URL(), "--to-database", database)
	return text + dumpRedis(t, scratch.Client())
}

// dumpRedis returns the commands that make every key again: one a line, with its quoted words
// separated by tabs. Unlike an RDB file, that loads into an older Redis than the one that wrote it.
func dumpRedis(t *testing.T, client *redis.Client) string {
	t.Helper()
	ctx := t.Context()
	var dump strings.Builder
	keys, err := client.Keys(ctx, "*").Result()
	require.NoError(t, err)
	for _, key := range keys {
		kind, err := client.Type(ctx, key).Result()
		require.NoError(t, err)
		switch kind {
		case "none": // a running server has just deleted it
		case "string":
			fmt.Fprintf(&dump, "%q\t%q\t%q\n", "SET", key, client.Get(ctx, key).Val())
		case "hash":
			fields, err := client.HGetAll(ctx, key).Result()
			require.NoError(t, err)
			for field, value := range fields {
				fmt.Fprintf(&dump, "%q\t%q\t%q\t%q\n", "HSET", key, field, value)
			}
		case "zset":
			members, err := client.ZRangeWithScores(ctx, key, 0, -1).Result()
			require.NoError(t, err)
			for _, z := range members {
				fmt.Fprintf(&dump, "%q\t%q\t%q\t%q\n", "ZADD", key, strconv.FormatFloat(z.Score, 'f', -1, 64), z.Member)
			}
		default:
			t.Fatalf("key %q is a %s, which dumpRedis cannot write", key, kind)
		}
	}
	return dump.String()
}

func loadRedis(t *testing.T, client *redis.Client, dump string) {
	t.Helper()
	load := client.TxPipeline() // one transaction, so that Redis syncs once
	for line := range strings.Lines(dump) {
		var words []any
		for quoted := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), "\t") {
			word, err := strconv.Unquote(quoted)
			require.NoError(t, err, line)
			words = append(words, word)
		}
		load.Do(t.Context(), words...)
	}
	_, err := load.Exec(t.Context())
	require.NoError(t, err)
}
