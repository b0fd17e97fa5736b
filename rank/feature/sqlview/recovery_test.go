package sqlview_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/sqlview"
)

// withAnn returns a site whose view shows the board "game", where ann has 1 point.
func withAnn(s *site) *site {
	s.put("game", `{}`)
	s.post("game", score("ann", 1))
	s.after(0, ranking, "1 ann 1")
	return s
}

func catchUpAfterAFailure(s *site) {
	const other = `SELECT generation FROM rankcast_standings_generations WHERE segment = 'fr'`
	s.put("game", `{}`)
	s.post("game", `{"player":"ann","score":1,"segments":["kr"]}`, `{"player":"bo","score":1,"segments":["fr"]}`)
	s.after(0, `SELECT COUNT(*) FROM standings`, "4")
	generation := s.ask(other)

	s.post("game", `{"player":"ann","score":1,"segments":["kr"]}`)
	s.store.afterNextPage(func() error { return errors.New("the node has died") }) // after it cleared the marks
	s.clock.Advance(time.Minute)
	require.Error(s, s.engine.RunDueTasks(ctx))
	s.restart(time.Minute)
	s.after(5*time.Second, `SELECT segment, score FROM standings WHERE player = 'ann' ORDER BY 1`, "- 2, kr 2")
	require.Equal(s, generation, s.ask(other), "a table that is read again is not written again")
}

func refuseAReplacedNode(s *site) {
	withAnn(s).post("game", score("ann", 1))

	// This node stalls with a page in hand. Its lease runs out, and another node copies a later score.
	stalled, resume, done := make(chan struct{}), make(chan struct{}), make(chan error)
	s.store.afterNextPage(func() error { close(stalled); <-resume; return nil })
	s.clock.Advance(time.Minute)
	first := s.engine
	go func() { done <- first.RunDueTasks(ctx) }()
	<-stalled
	s.restart(time.Minute)
	s.post("game", score("ann", 1))
	s.exec(`INSERT INTO rankcast_standings_generations VALUES (7, 'game', 'all', '', '', '2026-03-08T10:00:00Z', '', FALSE);
		INSERT INTO rankcast_standings_rows (generation, "rank", player, score, tiebreak, name) VALUES (7, 1, 'half a copy', '1', NULL, '')`)
	s.after(time.Minute, ranking, "1 ann 3")
	generation := s.ask(`SELECT generation FROM rankcast_standings_generations`)
	close(resume)
	<-done // with an error only if the node has noticed that its lease is gone
	require.Equal(s, generation, s.ask(`SELECT generation FROM rankcast_standings_generations`))
	require.Equal(s, "0", s.ask(leftOver))
}

func TestNoNameIsTakenFromAStaleRead(t *testing.T) {
	t.Parallel()
	s := withAnn(onSQLite(t))
	s.patch("game", "ann", rank.Patch{Description: rank.Description{Name: new("Ann")}})
	s.store.staleProfile.Store(true)
	s.clock.Advance(time.Minute)
	require.Error(t, s.engine.RunDueTasks(ctx))
	s.after(5*time.Second, `SELECT player, name FROM standings`, "ann Ann")
}

func TestBoardsThatWereThereBeforeTheViewAreCopied(t *testing.T) {
	t.Parallel()
	s := withAnn(onSQLite(t))
	s.put("gone", `{}`)
	s.post("gone", score("di", 1))
	s.pass(0)

	// Release 0.1.0 made no marks, and kept something else in place of the tokens.
	s.engine = s.newNode()
	s.post("game", score("ann", 2))
	s.put("new", `{}`)
	s.post("new", score("bo", 1))
	require.NoError(t, s.engine.DeleteBoard(ctx, "gone"))
	s.exec(`DELETE FROM rankcast_standings_boards; INSERT INTO rankcast_standings_boards VALUES ('game', ''), ('gone', 'abc 1 [{1 2}]')`)
	s.restart(time.Minute)
	s.after(0, everyRow, "game all - - 1 ann 3, new all - - 1 bo 1")

	s.pass(time.Hour)
	require.NoError(t, sqlview.Clear(ctx, s.viewDB))
	s.restart(time.Minute)
	s.after(0, everyRow, "game all - - 1 ann 3, new all - - 1 bo 1")
}

func TestStandingsThatTheDatabaseLostAreCopiedAgain(t *testing.T) {
	t.Parallel()
	for name, story := range map[string]struct {
		lostFor       time.Duration
		change, wants string
	}{
		"a refresh, since the last heartbeat":  {0, "score", "1 ann 2"},
		"a refresh, and later heartbeats":      {time.Hour, "score", "1 ann 2"},
		"a deletion, since the last heartbeat": {0, "delete", ""},
		"a deletion, and later heartbeats":     {time.Hour, "delete", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := withAnn(onSQLite(t))
			s.pass(time.Hour)
			tables := []string{"boards", "generations", "rows"}
			for _, table := range tables {
				s.exec(`CREATE TABLE saved_` + table + ` AS SELECT * FROM rankcast_standings_` + table)
			}
			if story.change == "score" {
				s.post("game", score("ann", 1))
			} else {
				require.NoError(t, s.engine.DeleteBoard(ctx, "game"))
			}
			s.after(0, ranking, story.wants)
			s.pass(story.lostFor)
			for _, table := range tables {
				s.exec(`DELETE FROM rankcast_standings_` + table + `; INSERT INTO rankcast_standings_` + table + ` SELECT * FROM saved_` + table)
			}
			require.Equal(t, "1 ann 1", s.ask(ranking))
			s.after(90*time.Second, ranking, story.wants)
		})
	}
}

func TestANodeThatNeverRefreshesLeavesItsChangesToOthers(t *testing.T) {
	t.Parallel()
	s := withAnn(onSQLite(t))
	refresher := s.engine
	s.restart(0)
	s.post("game", score("ann", 1))
	s.after(time.Minute, ranking, "1 ann 1")
	s.engine = refresher
	s.after(time.Second, ranking, "1 ann 2")

	// With no other node, the view is off, and a changed board has no task.
	s.restart(0)
	s.post("game", score("ann", 1))
	s.after(time.Hour, ranking, "1 ann 2")
	require.NotContains(t, s.contents(s.engine.Catalog()), "sqlview-refresh")
	s.restart(time.Minute)
	s.after(0, ranking, "1 ann 3")
}
