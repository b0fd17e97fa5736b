package main_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
	"github.com/rankcast/rankcast/web/webtest"
)

var forgetful = []string{"--appendonly", "no"}

// A faultRun is two nodes on a Redis and a database. Each has writers and a viewer for the whole test.
type faultRun struct {
	*writerGroup
	a, b    server
	screens []*recordingViewer
}

func startFaultRun(t *testing.T, redis, database, settings string) *faultRun {
	t.Helper()
	args := []string{"--redis", redis, "--database", database}
	d := &faultRun{a: serve(t, args...), b: serve(t, args...)}
	d.a.admin.OK("PUT", "game", settings)
	d.writerGroup = startWriters(t, d.a.admin, d.b.admin)
	d.screens = []*recordingViewer{watch(t, d.a), watch(t, d.b)}
	d.progress()
	return d
}

// finish stops the writers, and checks each score and each viewer. It returns the true board.
func (d *faultRun) finish() string {
	d.t.Helper()
	d.progress()
	d.stop()
	want, all := map[string]string{}, 0
	for w, total := range d.totals {
		if all += total; total > 0 {
			want[fmt.Sprint("p", w)] = fmt.Sprint(total)
		}
	}
	want["shared"] = fmt.Sprint(all)

	var page webtest.Frame
	d.await("a reply that is not stale", func() bool {
		reply := d.b.admin.Call("GET", "game/entries?limit=100&fresh=true", nil)
		page = webtest.Frame{}
		return reply.Status == http.StatusOK && json.Unmarshal([]byte(reply.Body), &page) == nil && !page.Stale
	})
	got := map[string]string{}
	for _, e := range page.Entries {
		got[e.Player] = string(e.Score)
	}
	require.Equal(d.t, want, got)
	d.shows(webtest.Rows(page.Entries), false)
	return webtest.Rows(page.Entries)
}

func (d *faultRun) shows(rows string, stale bool) {
	d.t.Helper()
	for _, s := range d.screens {
		require.EventuallyWithT(d.t, func(t *assert.CollectT) {
			frame := s.last.Load()
			assert.Equal(t, rows, webtest.Rows(frame.Entries))
			assert.Equal(t, stale, frame.Stale)
		}, webtest.Patience, 10*time.Millisecond)
	}
}

func (d *faultRun) await(what string, done func() bool) {
	d.t.Helper()
	require.Eventually(d.t, done, webtest.Patience, 10*time.Millisecond, "waiting for %s", what)
}

func (d *faultRun) logged(text string) int { return strings.Count(d.a.Logs()+d.b.Logs(), text) }

func command(t *testing.T, redis *redistest.Server, args ...any) {
	t.Helper()
	require.NoError(t, redis.Client().Do(t.Context(), args...).Err())
}

// replicated is how many bytes of writes a server has had.
func replicated(t *testing.T, redis *redistest.Server) int {
	t.Helper()
	offset, err := strconv.Atoi(redis.Client().InfoMap(t.Context(), "replication").Item("Replication", "master_repl_offset"))
	require.NoError(t, err)
	return offset
}

// lockJournal holds up every write to the database until unlock is called.
func lockJournal(t *testing.T, database string) (held func() bool, unlock func()) {
	t.Helper()
	var pool *sql.DB
	lock, count := `LOCK TABLE rankcast_shards IN EXCLUSIVE MODE`, `SELECT COUNT(*) > 1 FROM pg_locks
		WHERE NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`
	if strings.HasPrefix(database, "mysql:") {
		pool, lock = mysqltest.Connect(t, database), `SELECT id FROM rankcast_shards FOR UPDATE`
		count = `SELECT COUNT(*) > 1 FROM information_schema.processlist WHERE db = DATABASE() AND info REGEXP '^(START|INSERT|UPDATE).*rankcast_shards'`
	} else {
		var err error
		pool, err = sql.Open("pgx", database)
		require.NoError(t, err)
	}
	tx, err := pool.BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = tx.ExecContext(t.Context(), lock)
	require.NoError(t, err)
	return func() (waiting bool) {
			assert.NoError(t, tx.QueryRowContext(t.Context(), count).Scan(&waiting))
			return waiting
		}, func() {
			require.NoError(t, tx.Rollback())
			require.NoError(t, pool.Close())
		}
}

func TestEveryAcknowledgedScoreCountsOnceAndReachesEveryViewerAfter(t *testing.T) {
	t.Parallel()
	postgres := pgtest.Start(t)
	for name, story := range map[string]func(t *testing.T, database string){
		"a node is killed between Redis and SQL": func(t *testing.T, database string) {
			d := startFaultRun(t, redistest.Start(t, forgetful...).URL(), database, `{}`)
			held, unlock := lockJournal(t, database)
			d.await("both nodes to be between the two", held)
			d.a.Kill()
			unlock()
			d.screens = d.screens[1:]
			d.finish()
			require.Positive(t, d.retried.Load())
		},

		"Redis restarts from an old snapshot": func(t *testing.T, database string) {
			redis := redistest.Start(t, forgetful...)
			d := startFaultRun(t, redis.URL(), database, `{}`)
			command(t, redis, "save")
			d.progress()
			redis.Restart()
			board := d.finish()

			replays := d.logged("replayed the journal")
			redis.Kill()
			d.shows(board, true)
			redis.Restart()
			d.await("a replay with no write", func() bool { return d.logged("replayed the journal") > replays })
			d.shows(board, false)
			require.Zero(t, d.logged("rebuilt Redis"))
		},

		"Redis is flushed, and again while it is rebuilt": func(t *testing.T, database string) {
			redis := redistest.Start(t, forgetful...)
			d := startFaultRun(t, redis.URL(), database, `{}`)
			const players = 20_000
			d.a.admin.OK("PUT", "big", `{}`)
			for first := 0; first < players; first += 1000 {
				scores := make([]map[string]any, 1000)
				for i := range scores {
					scores[i] = map[string]any{"player": fmt.Sprint("p", first+i), "score": i}
				}
				d.await("a batch to count", func() bool {
					return strings.Contains(d.a.admin.Call("POST", "big/scores/batch", map[string]any{"scores": scores}).Body, `"failed":0`)
				})
			}

			// The script flushes only at an instant when a rebuild is under way.
			const flushMidway = `for _, key in ipairs(redis.call('KEYS', '*}:state')) do
				if tonumber(string.match(redis.call('HGET', key, 'rebuild') or '', '%d+$') or 0) > 3 then return redis.call('FLUSHALL') end end`
			d.await("a flush in the middle of a rebuild", func() bool {
				command(t, redis, "flushall")
				for rebuilds := d.logged("rebuilt Redis"); d.logged("rebuilt Redis") < rebuilds+3 && t.Context().Err() == nil; {
					if redis.Client().Eval(t.Context(), flushMidway, nil).Err() == nil {
						return true
					}
				}
				return false
			})
			board := d.finish()

			rebuilds := d.logged("rebuilt Redis")
			command(t, redis, "flushall")
			d.await("all three shards to be rebuilt with no write", func() bool { return d.logged("rebuilt Redis") >= rebuilds+3 })
			d.shows(board, false)
			require.Equal(t, players, d.b.admin.Page("big/entries?fresh=true").Total)
		},

		"a failover to a replica that lags": func(t *testing.T, database string) {
			set := redistest.StartSentinel(t)
			d := startFaultRun(t, set.URL(), database, `{}`)
			// A new replica may get nothing for a second, and one that never had the shards needs a rebuild.
			begun := replicated(t, set.Master)
			d.await("the replica to have the board", func() bool { return replicated(t, set.Replica) >= begun })
			// The replica cannot log in again, so it gets nothing more.
			command(t, set.Replica, "config", "set", "masteruser", "nobody", "masterauth", "wrong")
			command(t, set.Master, "client", "kill", "type", "replica")
			d.progress()
			require.Less(t, replicated(t, set.Replica), replicated(t, set.Master))
			set.Failover()
			d.finish()
			require.Positive(t, d.logged("replayed the journal"))
			require.Zero(t, d.logged("rebuilt Redis"))
		},

		"slots move under a sharded board": func(t *testing.T, database string) {
			cluster := redistest.StartCluster(t, forgetful...)
			d := startFaultRun(t, cluster.URL(), database, `{"shards":4}`)
			for _, tag := range append(boardShards(t, cluster)[:2], "catalog") {
				cluster.MoveSlot(tag, func() { time.Sleep(20 * time.Millisecond) })
				d.progress()
			}
			d.finish()
			require.Zero(t, d.logged("rebuilt Redis"))
		},

		"a node of a cluster freezes, and then dies": func(t *testing.T, database string) {
			cluster := redistest.StartCluster(t, forgetful...)
			d := startFaultRun(t, cluster.URL(), database, `{"shards":4}`)
			node := cluster.Owner(boardShards(t, cluster)[0])
			node.Restart()
			board := d.finish()

			for _, harm := range []func(){node.Pause, node.Kill} {
				harm()
				d.await("a stale reply", func() bool {
					reply := d.b.admin.Call("GET", "game/entries?limit=100&fresh=true", nil)
					if reply.Status != http.StatusOK {
						assert.Equal(t, http.StatusServiceUnavailable, reply.Status, reply.Body)
						return false
					}
					var page webtest.Frame
					assert.NoError(t, json.Unmarshal([]byte(reply.Body), &page))
					assert.Equal(t, board, webtest.Rows(page.Entries))
					return assert.True(t, page.Stale)
				})
			}
			d.shows(board, true)
			node.Restart()
			d.shows(board, false)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			story(t, postgres.NewDatabase(t))
		})
		t.Run(name+", with MySQL", func(t *testing.T) {
			t.Parallel()
			story(t, mysqltest.NewDatabase(t))
		})
	}

	t.Run("PostgreSQL stops", func(t *testing.T) {
		t.Parallel()
		server := pgtest.Start(t)
		outlastAnOutage(t, server.URL(), server.Stop, server.Restart)
	})
	t.Run("MySQL stops", func(t *testing.T) {
		t.Parallel()
		server := mysqltest.Start(t)
		outlastAnOutage(t, server.NewDatabase(t), server.Stop, server.Restart)
	})
}

func outlastAnOutage(t *testing.T, database string, stop, restart func()) {
	redis := redistest.Start(t, forgetful...)
	d := startFaultRun(t, redis.URL(), database, `{}`)
	d.a.admin.OK("PUT", "other", `{}`)
	d.a.admin.OK("POST", "other/scores", `{"player":"ann","score":1}`)
	const score = `{"player":"ann","score":5,"id":"once"}`

	stop()
	for range 2 {
		d.a.admin.Call("POST", "other/scores", score).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable)
	}
	require.NotEmpty(t, d.b.admin.Page("game/entries?fresh=true").Entries)
	command(t, redis, "flushall")
	d.a.admin.Call("GET", "other/entries?fresh=true", nil).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable)

	restart()
	d.finish()
	d.await("the score to count", func() bool { return d.a.admin.Call("POST", "other/scores", score).Status == http.StatusOK })
	require.Equal(t, "1 ann 6", webtest.Rows(d.b.admin.Page("other/entries?fresh=true").Entries))
}

// boardShards returns the hash tags of every shard but the catalog.
func boardShards(t *testing.T, cluster *redistest.Cluster) (tags []string) {
	t.Helper()
	for _, node := range cluster.Nodes {
		for _, key := range node.Client().Keys(t.Context(), "*}:state").Val() {
			tags = append(tags, key[strings.Index(key, "{")+1:strings.Index(key, "}")])
		}
	}
	return slices.DeleteFunc(tags, func(tag string) bool { return tag == "catalog" })
}
