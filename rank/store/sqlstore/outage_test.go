package sqlstore

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

func (n *node) size() (rows int, stale bool, err error) {
	answers, head, err := n.Read(requestContext(n.tb), board, []store.Query{{Op: store.Size, Table: scores}})
	if err != nil {
		return 0, false, err
	}
	return answers[0].Count, head.Stale, nil
}

func (n *node) has(rows int, stale bool) {
	n.tb.Helper()
	gotRows, gotStale, err := n.size()
	n.NoError(err)
	n.Equal([]any{rows, stale}, []any{gotRows, gotStale})
}

func TestWhileRedisIsAwayReadsComeFromACopyThatGoesWhenItIsBack(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n := p.node()
	n.commit(everyone(10, 1))

	p.redis.Pause()
	n.has(10, true)
	p.redis.Kill()
	n.has(10, true)
	n.Error(n.try(change("ann", 0, 1)))

	p.redis.Restart()
	n.Eventually(func() bool { return n.check(t.Context()) == nil }, patience, poll)
	n.Eventually(func() bool { _, stale, err := n.size(); return err == nil && !stale }, patience, poll)
	n.has(10, false)
	copies, _ := n.local.Stats()
	n.Zero(copies)
}

func TestTheCopyOfANodeThatIsCutOffFollowsTheJournal(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	writer, cutOff := p.node(), p.node()
	writer.commit(everyone(10, 1))
	p.NoError(cutOff.hooked.Close())
	cutOff.has(10, true)

	writer.commit(everyone(20, 1))
	p.Eventually(func() bool {
		rows, _, err := cutOff.size()
		assert.NotEqual(t, 10, rows, "a copy that is behind may have a player who was erased")
		return err == nil
	}, patience, poll)
	cutOff.has(20, true)

	want, err := writer.Heads(t.Context(), []store.Shard{"none", board})
	p.NoError(err)
	heads, err := cutOff.JournalHeads(t.Context(), []store.Shard{"none", board})
	p.NoError(err)
	p.Equal(want, heads)

	p.NoError(writer.Destroy(t.Context(), board))
	cutOff.has(0, true)
}

// settingsWithin returns whether a transaction is synced, and how long it may be idle and a statement last.
func (n *node) settingsWithin(transaction func(context.Context, func(*Tx) error) error) (settings string) {
	n.tb.Helper()
	n.NoError(transaction(n.tb.Context(), func(t *Tx) error {
		_, err := t.first([]any{&settings}, `SELECT concat_ws(' ', current_setting('synchronous_commit'),
			current_setting('idle_in_transaction_session_timeout'), current_setting('statement_timeout'))`)
		return err
	}))
	return settings
}

func TestWhileTheJournalIsAwayNothingIsAcknowledgedAndReadsGoOn(t *testing.T) {
	t.Parallel()
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		p, server := newDeployment(t), pgtest.Start(t, "synchronous_commit=off", "statement_timeout=1min")
		p.database = server.URL()
		n := p.node()
		n.Equal("on 10s 1min", n.settingsWithin(n.db.Write))
		n.Equal("on 10min 0", n.settingsWithin(n.db.read))
		outlastsAnOutage(t, n, server.Stop, server.Restart)
	})
	t.Run("MySQL", func(t *testing.T) {
		t.Parallel()
		p, server := newDeployment(t), mysqltest.Start(t)
		p.database = server.NewDatabase(t)
		outlastsAnOutage(t, p.node(), server.Stop, server.Restart)
	})
}

func outlastsAnOutage(t *testing.T, n *node, stop, restart func()) {
	n.commit(change("ann", 0, 1))

	stop()
	first := newBatch(change("bob", 0, 2))
	for _, batch := range []store.Batch{first, first, newBatch(), newBatch(change("cy", 0, 3))} {
		_, err := n.Commit(t.Context(), board, batch)
		n.Error(err)
	}
	n.Error(n.Destroy(t.Context(), board))
	n.has(2, false) // only the write that found the journal away reached Redis

	restart()
	n.Eventually(func() bool { return n.check(t.Context()) == nil }, patience, poll)
	n.journalHolds(map[string]int64{"ann": 1, "bob": 2})
	n.Equal([]int{1, 1}, []int{n.logs.count("cannot be written"), n.logs.count("can be written again")})
}

func TestAServerCheckpointsRefusesAndClearsAsSQLiteDoes(t *testing.T) {
	t.Parallel()
	onEach(t, onServers, checkpointsRefusesAndClears)
}

func checkpointsRefusesAndClears(t *testing.T, p *deployment) {
	n := p.node()
	rows := func(table string) (count int) {
		n.NoError(n.db.maintain(t.Context(), tiny, true))
		n.NoError(n.db.pool.QueryRowContext(t.Context(), `SELECT COUNT(*) FROM `+table).Scan(&count))
		return count
	}
	for _, change := range []store.Change{everyone(60, 1), {Drop: []string{scores.Name}}, everyone(40, 2), everyone(40, 3)} {
		n.commit(change)
		n.Zero(rows("rankcast_journal"))
	}
	p.do("flushall")
	n.holds(scoresOf(40, 3))

	p.do("save")
	n.commit(everyone(40, 4))
	p.redis.Restart()
	n.statuses.Purge()
	n.ErrorIs(n.try(change("ann", 0, 1)), errDiverged)
	n.holds(scoresOf(40, 4))

	n.NoError(n.Destroy(t.Context(), board))
	n.Zero(rows("rankcast_pages"))
}

func TestAWriteDoesNotWaitForACheckpointInPostgreSQL(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	p.database = pgtest.Start(t).URL()
	n := p.node()
	n.commit(everyone(40, 1))
	obstacle, err := n.db.pool.BeginTx(t.Context(), nil)
	n.NoError(err)
	_, err = obstacle.ExecContext(t.Context(), postgresLongTimeouts+`; LOCK TABLE rankcast_pages IN EXCLUSIVE MODE`)
	n.NoError(err)

	folded := make(chan error, 1)
	go func() { folded <- n.db.maintain(t.Context(), tiny, true) }()
	n.Eventually(func() (waiting bool) {
		return obstacle.QueryRowContext(t.Context(), `SELECT COUNT(*) > 0 FROM pg_locks WHERE NOT granted`).Scan(&waiting) == nil && waiting
	}, patience, poll)
	n.commit(everyone(40, 2))

	n.NoError(obstacle.Rollback())
	n.NoError(<-folded)
	p.do("flushall")
	n.holds(scoresOf(40, 2))
}
