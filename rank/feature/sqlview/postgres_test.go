package sqlview_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

func TestTheStandingsAreKeptThroughAPooler(t *testing.T) {
	t.Parallel()
	redis, database := redistest.Start(t), pgtest.Start(t).Pooler(2)
	node := func() *site {
		index, err := redisstore.Open(t.Context(), redis.URL(), redisstore.Options{Journalled: true, Log: ranktest.Quiet})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, index.Close()) })
		opened, err := sqlstore.Open(t.Context(), index, database, sqlstore.Options{First: rank.CatalogShard, Log: ranktest.Quiet})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, opened.Close()) })
		db, dialect := opened.SQL()
		return newSite(t, opened, db, dialect)
	}
	first, second := node(), node()
	first.put("game", `{}`)
	for i, s := range []*site{first, second} {
		s.post("game", score("ann", 1))
		stop := s.start(longLease)
		s.soon(ranking, []string{"1 ann 1", "1 ann 2"}[i])
		stop()
	}
}

func TestStandingsThatTheDatabaseLostAreCopiedAgain(t *testing.T) {
	t.Parallel()
	s := onSQLite(t)
	s.put("game", `{}`)
	s.post("game", score("ann", 1))
	s.start(600 * time.Millisecond)
	s.soon(ranking, "1 ann 1")
	s.idle()

	// This is the database as it was when the node had just taken the lease.
	_, err := s.db.Exec(`BEGIN; UPDATE rankcast_standings_lease SET expires = 1; DELETE FROM rankcast_standings_boards;
		DELETE FROM rankcast_standings_generations; DELETE FROM rankcast_standings_rows; COMMIT`)
	require.NoError(t, err)
	s.soon(ranking, "1 ann 1")
}
