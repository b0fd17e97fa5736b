package sqlview_test

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

func TestTheStandings(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	for name, story := range map[string]func(*site){
		"have every table, with exact scores":       haveEveryTable,
		"keep text and numbers exact":               keepTextAndNumbersExact,
		"have the columns of the ranking rules":     haveTheColumnsOfTheRules,
		"lose what is deleted, erased or hidden":    loseWhatIsGone,
		"take a period as soon as it has settled":   takeAClosedPeriod,
		"lose the periods that are not kept":        loseUnkeptPeriods,
		"leave alone what has not changed":          leaveAloneWhatIsUnchanged,
		"are whole and in order while scores go on": areWholeUnderWrites,
		"catch up after a refresh has failed":       catchUpAfterAFailure,
		"refuse a node that another has replaced":   refuseAReplacedNode,
	} {
		t.Run(name+" in SQLite", func(t *testing.T) { t.Parallel(); story(onSQLite(t)) })
		t.Run(name+" in PostgreSQL", func(t *testing.T) { t.Parallel(); story(onPostgres(t, server.NewDatabase(t))) })
		t.Run(name+" in MySQL", func(t *testing.T) { t.Parallel(); story(onMySQL(t, mysqltest.NewDatabase(t))) })
	}
	t.Run("leave their name to a table that has it", func(t *testing.T) {
		t.Parallel()
		postgres, mysql := server.NewDatabase(t), mysqltest.NewDatabase(t)
		for url, db := range map[string]*sql.DB{postgres: connect(t, "pgx", postgres), mysql: mysqltest.Connect(t, mysql)} {
			_, err := db.Exec(`CREATE TABLE standings (team TEXT); INSERT INTO standings VALUES ('ours')`)
			require.NoError(t, err)
			s := onServer(t, url, db)
			s.put("game", `{}`)
			s.post("game", score("ann", 1))
			s.after(0, `SELECT team, player FROM standings, rankcast_standings`, "ours ann")
		}
	})
	t.Run("are kept through a pooler", func(t *testing.T) {
		t.Parallel()
		s := onPostgres(t, server.Pooler(2))
		s.put("game", `{}`)
		for _, want := range []string{"1 ann 1", "1 ann 2"} {
			s.post("game", score("ann", 1))
			s.after(time.Minute, ranking, want)
			s.restart(time.Minute)
		}
	})
}

func haveEveryTable(s *site) {
	s.put("game", `{"decimals":6,"ties":"dense","windows":[{"name":"all"},{"name":"daily","every":"day"}]}`)
	s.put("laps", `{"order":"asc","tiebreak":"asc","shards":4}`)
	s.put("news", `{"windows":[{"name":"hot","decay":0.5,"per":"1h"}]}`)
	s.post("game", score("ann", "9007199254.740991"), score("bo", 0.1), score("bo", 0.2),
		`{"player":"cy","score":0.3,"segments":["a/b"],"at":"2026-03-07T10:00:00Z"}`, score("di", -1))
	s.post("laps", `{"player":"007","score":9,"tiebreak":2,"name":"x'); DROP TABLE standings; -- \"é\\"}`, score("bo", 10), score("cy", 9))
	s.post("news", `{"player":"ann","score":8,"at":"2026-03-08T09:00:00Z"}`)
	s.after(0, everyRow, "game all - - 1 ann 9007199254.740991, game all - - 2 bo 0.3, game all - - 2 cy 0.3, game all - - 3 di -1, "+
		"game all - a/b 1 cy 0.3, game daily 2026-03-07 - 1 cy 0.3, game daily 2026-03-07 a/b 1 cy 0.3, "+
		"game daily 2026-03-08 - 1 ann 9007199254.740991, game daily 2026-03-08 - 2 bo 0.3, game daily 2026-03-08 - 3 di -1, "+
		"laps all - - 1 cy 9, laps all - - 2 007 9, laps all - - 3 bo 10, news hot - - 1 ann 4")
	require.Equal(s, `cy 0 -, 007 2 x'); DROP TABLE standings; -- "é\, bo 0 -`,
		s.ask(`SELECT player, tiebreak, name FROM standings WHERE board = 'laps' ORDER BY score, tiebreak`))
	require.Equal(s, "14", s.ask(`SELECT COUNT(*) FROM standings WHERE as_of = `+s.choose(`'2026-03-08T10:00:00.000Z'`, `'2026-03-08 10:00:00'`)))
}

func keepTextAndNumbersExact(s *site) {
	ids := []string{"ANN", "ann", "ann ", "ánn", "😀", "😁", `\'?$1`, strings.Repeat("😀", 32)}
	s.put("game", `{"order":"asc"}`)
	s.put("GAME", `{"decimals":6}`)
	s.put("news", `{"windows":[{"name":"hot","decay":0.5,"per":"1h"}]}`)
	var want []string
	for i, id := range ids {
		s.post("game", fmt.Sprintf(`{"player":%[1]q,"name":%[1]q,"segments":[%[1]q],"score":%d}`, id, i))
		want = append(want, strings.Join([]string{id, id, id}, " "))
	}
	s.post("GAME", score("ann", "-9007199254.740991"))
	s.post("news", `{"player":"ann","score":1,"at":"2026-03-07T22:00:00Z"}`, `{"player":"bo","score":1,"at":"2026-02-01T00:00:00Z"}`)
	s.after(0, `SELECT segment, player, name FROM standings WHERE board = 'game' AND segment <> '' ORDER BY score`, strings.Join(want, ", "))
	require.Equal(s, "1", s.ask(`SELECT score FROM standings WHERE board = 'game' AND segment = '' AND player = 'ann'`))
	require.Equal(s, "1", s.ask(`SELECT COUNT(*) FROM standings WHERE score = -9007199254.740991`))
	require.Equal(s, "ann 0.000244140625", s.ask(`SELECT player, score FROM standings WHERE board = 'news' AND score > 0.000001`))

	s.post("game", `{"player":"ann","score":0,"name":"ANN"}`)
	s.after(time.Minute, `SELECT DISTINCT player, name FROM standings WHERE board = 'game' AND score = 1`, "ann ANN")
}

func loseWhatIsGone(s *site) {
	s.put("game", `{"windows":[{"name":"all"},{"name":"daily","every":"day","keep":2},{"name":"spare"}]}`)
	s.put("other", `{}`)
	s.post("game", score("ann", 3), `{"player":"bo","score":2,"segments":["kr"]}`, score("cy", 1))
	s.post("other", score("ann", 1))
	s.after(0, `SELECT COUNT(*) FROM standings`, "13")

	require.NoError(s, s.engine.Erase(ctx, "game", "bo", ""))
	s.patch("game", "ann", rank.Patch{Hidden: new(true)})
	s.after(time.Minute, everyRow, "game all - - 1 cy 1, game daily 2026-03-08 - 1 cy 1, game spare - - 1 cy 1, other all - - 1 ann 1")

	require.NoError(s, s.engine.DeleteWindow(ctx, "game", "spare"))
	s.after(0, everyRow, "game all - - 1 cy 1, game daily 2026-03-08 - 1 cy 1, other all - - 1 ann 1")
	s.after(48*time.Hour, everyRow, "game all - - 1 cy 1, other all - - 1 ann 1")

	require.NoError(s, s.engine.DeleteBoard(ctx, "game"))
	s.after(0, everyRow, "other all - - 1 ann 1")
	require.NoError(s, s.engine.Reset(ctx, "other"))
	s.after(0, everyRow, "")
	require.NoError(s, s.engine.DeleteBoard(ctx, "other"))
	s.after(0, `SELECT (SELECT COUNT(*) FROM rankcast_standings_rows) + (SELECT COUNT(*) FROM rankcast_standings_generations)
		+ (SELECT COUNT(*) FROM rankcast_standings_boards WHERE board IN ('game', 'other'))`, "0")
}

func takeAClosedPeriod(s *site) {
	s.clock.Advance(14*time.Hour - time.Second)
	s.put("game", `{"windows":[{"name":"daily","every":"day","carry":0.5}]}`)
	s.post("game", score("ann", 10))
	s.after(0, everyRow, "game daily 2026-03-08 - 1 ann 10")
	s.post("game", score("ann", 10))
	s.pass(0)

	// The carry's own task and the interval are a minute away, so the refresh must hurry the carry. That needs Run.
	ranktest.Background(s, s.engine.Run)
	limit := s.clock.Now().Add(50 * time.Second)
	require.EventuallyWithT(s, func(c *assert.CollectT) {
		if s.clock.Now().Before(limit) {
			s.clock.Advance(250 * time.Millisecond)
		}
		assert.Equal(c, "game daily 2026-03-08 - 1 ann 20, game daily 2026-03-09 - 1 ann 10", s.ask(everyRow))
	}, time.Minute, 250*time.Millisecond)
}

func loseUnkeptPeriods(s *site) {
	const periods = `SELECT "window", period FROM standings ORDER BY 1, 2`
	s.put("game", `{"windows":[{"name":"carried","every":"day","carry":0.5,"keep":2},{"name":"fixed","every":"day","keep":2}]}`)
	s.post("game", score("ann", 64))
	s.after(0, periods, "carried 2026-03-08, fixed 2026-03-08")
	for _, want := range []string{"carried 2026-03-08, carried 2026-03-09, fixed 2026-03-08", "carried 2026-03-09, carried 2026-03-10"} {
		s.pass(24 * time.Hour)
		s.after(time.Second, periods, want)
	}
}

func leaveAloneWhatIsUnchanged(s *site) {
	const old = `SELECT generation FROM rankcast_standings_generations WHERE period = '2026-03-01'`
	const rows = `SELECT period, score, name FROM standings ORDER BY period`
	s.put("game", `{"windows":[{"name":"daily","every":"day"}]}`)
	s.post("game", `{"player":"ann","score":1,"at":"2026-03-01T10:00:00Z"}`, score("ann", 1))
	s.after(0, rows, "2026-03-01 1 -, 2026-03-08 1 -")

	generation, pages := s.ask(old), s.store.pages.Load()
	s.put("game", `{"title":"Game"}`)
	s.after(0, old, generation)
	require.Equal(s, pages+2, s.store.pages.Load(), "new settings have every table read, but not written")

	s.post("game", `{"player":"ann","score":1,"name":"Ann"}`)
	s.after(time.Minute, rows, "2026-03-01 1 Ann, 2026-03-08 2 Ann")
	require.Equal(s, generation, s.ask(old))
	require.Equal(s, pages+3, s.store.pages.Load(), "only today's table is read")

	s.restart(time.Minute)
	s.put("new", `{}`)
	s.post("new", score("bo", 1))
	s.after(time.Hour, `SELECT player FROM standings WHERE board = 'new'`, "bo")
	require.Equal(s, pages+4, s.store.pages.Load(), "the next node reads only the new board")
}

func areWholeUnderWrites(s *site) {
	const players = 1100 // more than a page, and several transactions
	s.put("game", `{"shards":2}`)
	var scores []string
	for i := range players {
		scores = append(scores, score(fmt.Sprint("p", i), i/3))
	}
	s.post("game", scores...)
	s.after(0, `SELECT COUNT(*) FROM standings`, fmt.Sprint(players))

	// The clock moves no faster than real time, so that no refresh loses its lease.
	s.restart(time.Second)
	ranktest.Background(s, s.engine.Run)
	await := func(done func() bool) {
		for began := time.Now(); !done(); time.Sleep(100 * time.Millisecond) {
			require.Less(s, time.Since(began), 2*time.Minute)
			s.clock.Advance(100 * time.Millisecond)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	stop := ranktest.Background(s, func(ctx context.Context) {
		for ctx.Err() == nil {
			assert.NoError(s, postTo(s.engine, "game", score(fmt.Sprint("p", random.IntN(players)), random.IntN(2000)-1000)))
			time.Sleep(time.Millisecond)
		}
	})
	seen := map[string]bool{}
	await(func() bool {
		require.Equal(s, fmt.Sprint(players, " ", players, " 1 0"), s.ask(`
			SELECT COUNT(*), COUNT(DISTINCT player), COUNT(DISTINCT as_of), SUM(CASE WHEN "rank" = due THEN 0 ELSE 1 END)
			FROM (SELECT *, RANK() OVER (ORDER BY score DESC) AS due FROM standings) AS ranked`))
		seen[s.ask(`SELECT generation FROM rankcast_standings_generations WHERE shown`)] = true
		return len(seen) == 3
	})
	stop()
	s.post("game", score("p0", 1_000_000))
	await(func() bool {
		return s.ask(`SELECT player FROM standings WHERE "rank" = 1`) == "p0" && s.ask(leftOver) == "0"
	})
}
