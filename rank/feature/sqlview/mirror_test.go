package sqlview_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

const (
	longLease = time.Minute
	everyRow  = `SELECT board, "window", period, segment, rank, player, score_text FROM standings ORDER BY 1, 2, 3, 4, 5, 6`
	ranking   = `SELECT rank, player, score FROM standings ORDER BY rank, player`
	leftOver  = `SELECT (SELECT COUNT(*) FROM rankcast_standings_rows) - (SELECT COUNT(*) FROM standings)`
)

func TestTheStandings(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	for name, story := range map[string]func(*site){
		"have every table, with exact scores":       haveEveryTable,
		"lose what is deleted, erased or hidden":    loseWhatIsGone,
		"take a period as soon as it has settled":   takeAClosedPeriod,
		"lose the periods that are not kept":        loseUnkeptPeriods,
		"leave alone what has not changed":          leaveAloneWhatIsUnchanged,
		"catch up after lost notices":               catchUpAfterLostNotices,
		"take no name from a stale read":            takeNoStaleName,
		"are whole and in order while scores go on": areWholeUnderWrites,
		"pass from node to node":                    passFromNodeToNode,
	} {
		t.Run(name+" in SQLite", func(t *testing.T) { t.Parallel(); story(onSQLite(t)) })
		t.Run(name+" in PostgreSQL", func(t *testing.T) { t.Parallel(); story(onPostgres(t, server)) })
	}
	t.Run("leave their name to a table that has it", func(t *testing.T) {
		t.Parallel()
		s := onPostgres(t, server, `CREATE TABLE standings AS SELECT 'ours' AS team`)
		s.put("game", `{}`)
		s.post("game", score("ann", 1))
		s.start(longLease)
		s.soon(`SELECT team, player FROM standings, rankcast_standings`, "ours ann")
	})
}

func takeNoStaleName(s *site) {
	s.put("game", `{}`)
	s.post("game", score("ann", 1))
	s.start(longLease)
	s.soon(`SELECT player, name FROM standings`, "ann -")
	s.idle()
	s.with("game", func(b *rank.Board) error {
		_, err := s.engine.Patch(ctx, b.Name, "ann", rank.Patch{Description: rank.Description{Name: new("Ann")}})
		return err
	})
	s.store.stale.Store(true)
	s.soon(`SELECT player, name FROM standings`, "ann Ann")
}

func haveEveryTable(s *site) {
	s.put("game", `{"decimals":6,"ties":"dense","windows":[{"name":"all"},{"name":"daily","every":"day"}]}`)
	s.put("laps", `{"order":"asc","tiebreak":"asc","shards":4}`)
	s.put("news", `{"windows":[{"name":"hot","decay":0.5,"per":"1h"}]}`)
	s.post("game", score("ann", "9007199254.740991"), score("bo", 0.1), score("bo", 0.2),
		`{"player":"cy","score":0.3,"segments":["a/b"],"at":"2026-03-07T10:00:00Z"}`, score("di", -1))
	s.post("laps", `{"player":"007","score":9,"tiebreak":2,"name":"x'); DROP TABLE standings; -- \"é\\"}`, score("bo", 10), score("cy", 9))
	s.post("news", `{"player":"ann","score":8,"at":"2026-03-08T09:00:00Z"}`)
	s.start(longLease)
	s.await(0, everyRow, "game all - - 1 ann 9007199254.740991, game all - - 2 bo 0.3, game all - - 2 cy 0.3, game all - - 3 di -1, "+
		"game all - a/b 1 cy 0.3, game daily 2026-03-07 - 1 cy 0.3, game daily 2026-03-07 a/b 1 cy 0.3, "+
		"game daily 2026-03-08 - 1 ann 9007199254.740991, game daily 2026-03-08 - 2 bo 0.3, game daily 2026-03-08 - 3 di -1, "+
		"laps all - - 1 cy 9, laps all - - 2 007 9, laps all - - 3 bo 10, news hot - - 1 ann 4")
	require.Equal(s, `cy 0 -, 007 2 x'); DROP TABLE standings; -- "é\, bo 0 -`,
		s.ask(`SELECT player, tiebreak, name FROM standings WHERE board = 'laps' ORDER BY score, tiebreak`))
	require.Equal(s, "14", s.ask(`SELECT COUNT(*) FROM standings WHERE as_of = '2026-03-08T10:00:00.000Z'`))
}

func loseWhatIsGone(s *site) {
	s.put("game", `{"windows":[{"name":"all"},{"name":"daily","every":"day","keep":2},{"name":"spare"}]}`)
	s.put("other", `{}`)
	s.post("game", score("ann", 3), `{"player":"bo","score":2,"segments":["kr"]}`, score("cy", 1))
	s.post("other", score("ann", 1))
	stop := s.start(longLease)
	s.soon(`SELECT COUNT(*) FROM standings`, "13")

	s.with("game", func(b *rank.Board) error { return s.engine.Erase(ctx, b.Name, "bo", "") })
	s.with("game", func(b *rank.Board) error {
		_, err := s.engine.Patch(ctx, b.Name, "ann", rank.Patch{Hidden: new(true)})
		return err
	})
	s.soon(everyRow, "game all - - 1 cy 1, game daily 2026-03-08 - 1 cy 1, game spare - - 1 cy 1, other all - - 1 ann 1")

	s.clock.Advance(48 * time.Hour)
	require.NoError(s, s.engine.DeleteWindow(ctx, "game", "spare"))
	s.soon(everyRow, "game all - - 1 cy 1, other all - - 1 ann 1")

	require.NoError(s, s.engine.DeleteBoard(ctx, "game"))
	s.await(0, everyRow, "other all - - 1 ann 1")
	stop()
	require.NoError(s, s.engine.DeleteBoard(ctx, "other")) // with no node to see it
	s.start(3 * time.Second)
	s.await(0, `SELECT (SELECT COUNT(*) FROM rankcast_standings_rows) + (SELECT COUNT(*) FROM rankcast_standings_generations)
		+ (SELECT COUNT(*) FROM rankcast_standings_boards)`, "0")
}

func takeAClosedPeriod(s *site) {
	s.clock.Advance(14*time.Hour - time.Second)
	s.put("game", `{"windows":[{"name":"daily","every":"day","carry":0.5}]}`)
	s.post("game", score("ann", 10))
	s.start(longLease)
	s.await(0, everyRow, "game daily 2026-03-08 - 1 ann 10")
	s.post("game", score("ann", 10))
	s.clock.Advance(time.Second) // far short of the schedule
	s.await(0, everyRow, "game daily 2026-03-08 - 1 ann 20, game daily 2026-03-09 - 1 ann 10")
}

func loseUnkeptPeriods(s *site) {
	const periods = `SELECT "window", period FROM standings ORDER BY 1, 2`
	s.put("game", `{"windows":[{"name":"carried","every":"day","carry":0.5,"keep":2},{"name":"fixed","every":"day","keep":2}]}`)
	s.post("game", score("ann", 64))
	s.start(longLease)
	s.soon(periods, "carried 2026-03-08, fixed 2026-03-08")
	for _, want := range []string{"carried 2026-03-08, carried 2026-03-09, fixed 2026-03-08", "carried 2026-03-09, carried 2026-03-10"} {
		s.idle()
		s.clock.Advance(24 * time.Hour)
		require.NoError(s, s.engine.RunDueTasks(s.Context()))
		s.await(time.Second, periods, want)
	}
}

func leaveAloneWhatIsUnchanged(s *site) {
	const old = `SELECT generation FROM rankcast_standings_generations WHERE period = '2026-03-01'`
	const rows = `SELECT period, score, name FROM standings ORDER BY period`
	s.put("game", `{"windows":[{"name":"daily","every":"day"}]}`)
	s.post("game", `{"player":"ann","score":1,"at":"2026-03-01T10:00:00Z"}`, score("ann", 1))
	stop := s.start(longLease)
	s.soon(rows, "2026-03-01 1 -, 2026-03-08 1 -")
	s.post("game", score("ann", 1)) // by now the node is listening
	s.soon(rows, "2026-03-01 1 -, 2026-03-08 2 -")
	s.idle()

	generation, pages := s.ask(old), s.store.pages.Load()
	s.post("game", `{"player":"ann","score":1,"name":"Ann"}`)
	s.soon(rows, "2026-03-01 1 Ann, 2026-03-08 3 Ann")
	s.idle()
	require.Equal(s, generation, s.ask(old))
	require.Equal(s, pages+1, s.store.pages.Load(), "only today's table is read")

	stop()
	s.put("new", `{}`)
	s.post("new", score("bo", 1))
	s.start(3 * time.Second)
	s.soon(`SELECT player FROM standings WHERE board = 'new'`, "bo")
	s.idle()
	require.Equal(s, pages+2, s.store.pages.Load(), "the next node reads only the new board")
}

func catchUpAfterLostNotices(s *site) {
	const other = `SELECT generation FROM rankcast_standings_generations WHERE segment = 'fr'`
	const korea = `SELECT score FROM standings WHERE segment = 'kr'`
	s.put("game", `{}`)
	s.post("game", `{"player":"ann","score":1,"segments":["kr"]}`, `{"player":"bo","score":1,"segments":["fr"]}`)
	s.start(longLease)
	s.soon(`SELECT COUNT(*) FROM standings`, "4")
	generation := s.ask(other)

	s.store.deaf.Store(true)
	s.post("game", `{"player":"ann","score":1,"segments":["kr"]}`)
	s.soon(korea, "2") // the last notice was lost
	s.idle()
	s.post("game", `{"player":"ann","score":1,"segments":["kr"]}`)
	s.store.deaf.Store(false)
	s.post("game", score("cy", 1))
	s.soon(korea, "3") // one in the middle was
	require.Equal(s, generation, s.ask(other), "a table that is read again is not written again")
}

func areWholeUnderWrites(s *site) {
	const players = 1100 // more than a page, and several steps
	s.put("game", `{"shards":2}`)
	var scores []string
	for i := range players {
		scores = append(scores, score(fmt.Sprint("p", i), i/3))
	}
	s.post("game", scores...)
	s.start(longLease)
	s.soon(`SELECT COUNT(*) FROM standings`, fmt.Sprint(players))

	random := rand.New(rand.NewPCG(1, 2))
	stop := ranktest.Background(s, func(ctx context.Context) {
		for ctx.Err() == nil {
			assert.NoError(s, s.tryPost("game", score(fmt.Sprint("p", random.IntN(players)), random.IntN(2000)-1000)))
			time.Sleep(time.Millisecond)
		}
	})
	for seen, began := map[string]bool{}, time.Now(); len(seen) < 3; time.Sleep(50 * time.Millisecond) {
		require.Less(s, time.Since(began), patience)
		require.Equal(s, fmt.Sprint(players, " ", players, " 1 0"), s.ask(`
			SELECT COUNT(*), COUNT(DISTINCT player), COUNT(DISTINCT as_of), SUM(ABS(rank - due))
			FROM (SELECT *, RANK() OVER (ORDER BY score DESC) AS due FROM standings) AS ranked`))
		seen[s.ask(`SELECT generation FROM rankcast_standings_generations WHERE shown`)] = true
		s.clock.Advance(time.Minute)
	}
	stop()
	s.post("game", score("p0", 1_000_000))
	s.await(time.Hour, `SELECT player FROM standings WHERE rank = 1`, "p0")
	s.await(0, leftOver, "0")
}

func passFromNodeToNode(s *site) {
	s.put("game", `{}`)
	s.post("game", score("ann", 1))
	s.start(600 * time.Millisecond)
	s.soon(ranking, "1 ann 1")
	s.idle()

	// Another node takes over, leaves half a copy, and dies.
	_, err := s.db.Exec(`UPDATE rankcast_standings_lease SET holder = 'other', expires = 9e15;
		INSERT INTO rankcast_standings_generations VALUES (7, 'game', 'all', '', '', '2026-03-08T10:00:00Z', '', FALSE);
		INSERT INTO rankcast_standings_rows VALUES (7, 1, 'half', '1', NULL, '')`)
	require.NoError(s, err)
	s.post("game", score("bo", 2))
	for range 10 {
		s.clock.Advance(time.Minute)
		time.Sleep(50 * time.Millisecond)
		require.Equal(s, "1 ann 1", s.ask(ranking), "only the holder writes")
	}
	_, err = s.db.Exec(`UPDATE rankcast_standings_lease SET expires = 1`)
	require.NoError(s, err)
	s.soon(ranking, "1 bo 2, 2 ann 1")
	s.await(0, leftOver, "0")
}
