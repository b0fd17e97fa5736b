package sqlstore

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

// A replicated deployment has a PostgreSQL with a synchronous standby.
type replicated struct {
	*deployment
	primary, standby *pgtest.Server
}

func newReplicated(t *testing.T) *replicated {
	// Neither of these settings may weaken a commit, or hide that it is not confirmed.
	p := &replicated{deployment: newDeployment(t), primary: pgtest.Start(t, "synchronous_commit=local", "client_min_messages=error")}
	p.standby, p.database = p.primary.Standby(), p.primary.URL()
	p.primary.Exec(`ALTER SYSTEM SET synchronous_standby_names = '*'`)
	p.primary.Restart()
	return p
}

// shortContext is the context of a call that cannot succeed.
func shortContext(tb testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(tb.Context(), 300*time.Millisecond)
	tb.Cleanup(cancel)
	return ctx
}

// cancelWait runs a write, and cancels its wait for the standby. That leaves it committed on the primary alone.
func (n *node) cancelWait(write func() error) error {
	n.tb.Helper()
	outcome := make(chan error, 1)
	go func() { outcome <- write() }()
	n.Eventually(func() (cancelled bool) {
		const cancel = `SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`
		return n.db.pool.QueryRowContext(n.tb.Context(), cancel).Scan(&cancelled) == nil && cancelled
	}, patience, poll)
	return <-outcome
}

func (n *node) confirmedInRedis() uint64 {
	n.tb.Helper()
	tail, err := n.index.Tail(n.tb.Context(), board)
	n.NoError(err)
	return tail.Confirmed
}

func TestNoAnswerRestsOnACommitThatTheStandbyLacks(t *testing.T) {
	t.Parallel()
	p := newReplicated(t)
	writer, others := p.node(), []*node{p.node(), p.node(), p.node(), p.node()}
	writer.commit(change("ann", 0, 1))
	p.standby.Stop()
	score := newBatch(change("bob", 0, 2))
	p.ErrorIs(writer.cancelWait(func() error {
		_, err := writer.Commit(t.Context(), board, score)
		return err
	}), errUnreplicated)
	writer.journalHolds(map[string]int64{"ann": 1, "bob": 2})
	p.Equal(1, writer.logs.count("synchronous standby are up"))

	duplicate, refusal := newBatch(store.Change{Expect: change("bob", 0, 2).Put}), newBatch(change("bob", 0, 3))
	for n, batch := range map[*node]store.Batch{writer: score, others[0]: duplicate, others[1]: refusal} {
		_, err := n.Commit(shortContext(t), board, batch)
		p.ErrorIs(err, errUnreplicated)
	}

	// After a restart no session remembers that the commit was waiting.
	p.primary.Restart()
	others[2].db.pool.SetMaxIdleConns(0)
	_, err := others[2].Commit(shortContext(t), board, duplicate)
	p.ErrorIs(err, errUnreplicated)
	others[3].db.pool.SetMaxIdleConns(0)
	repair := func() error { return others[3].repair(board).wait(t.Context(), 0) }
	p.ErrorIs(others[3].cancelWait(repair), errUnreplicated)
	p.EqualValues(1, writer.confirmedInRedis())
	p.do("flushall")
	p.ErrorIs(others[3].cancelWait(repair), errUnreplicated)
	p.Zero(writer.confirmedInRedis(), "a rebuild would confirm it")

	p.standby.Restart()
	p.Eventually(func() bool {
		_, err := others[0].Commit(t.Context(), board, duplicate)
		return err == nil
	}, patience, poll)
	p.primary.Stop()
	p.standby.Promote()
	p.database = p.standby.URL()
	p.node().journalHolds(map[string]int64{"ann": 1, "bob": 2})
}

func TestADestructionThatTheStandbyLacksIsNotAcknowledgedAndANodeStillStarts(t *testing.T) {
	t.Parallel()
	p := newReplicated(t)
	n := p.node()
	n.commit(change("ann", 0, 1))
	_, err := n.Commit(t.Context(), catalog, newBatch())
	p.NoError(err)
	n.tick()
	p.standby.Stop()

	p.ErrorIs(n.cancelWait(func() error { return n.Destroy(t.Context(), board) }), errUnreplicated)
	other := p.node()
	p.ErrorIs(other.Destroy(shortContext(t), board), errUnreplicated)
	n.redisHolds(map[string]int64{"ann": 1})
}

func TestANodeLeavesAReadOnlyServerAndSaysWhy(t *testing.T) {
	t.Parallel()
	p, primary := newDeployment(t), pgtest.Start(t)
	address := primary.Address()
	p.database = address.URL()
	n := p.node()
	standby := primary.Standby()
	n.commit(change("ann", 0, 1))

	address.PointAt(standby)
	primary.Restart()
	p.Eventually(func() bool { return n.check(t.Context()) != nil && n.logs.count("point it at the primary") == 1 }, patience, poll)
	p.ErrorIs(n.try(change("bob", 0, 2)), errReadOnlyServer)
	_, err := p.tryNode()
	p.ErrorIs(err, errReadOnlyServer)
	n.holds(map[string]int64{"ann": 1})
	p.NoError(readOnce(t.Context(), standby.URL(), func(*Tx) error { return nil }), "a backup may read a standby")

	address.PointAt(primary)
	p.Eventually(func() bool { return n.check(t.Context()) == nil }, patience, poll)
	n.commit(change("bob", 0, 2))

	// Of several hosts, the node takes the one that can be written.
	host, _, _ := strings.Cut(standby.URL(), "/postgres?")
	_, rest, _ := strings.Cut(primary.URL(), "@")
	p.database = host + "," + rest
	p.node().commit(change("cy", 0, 3))
}

func TestOpenConnectionsAreDroppedOnceTheirServerTurnsReadOnly(t *testing.T) {
	t.Parallel()
	p, old := newDeployment(t), pgtest.Start(t)
	address := old.Address()
	p.database = address.URL()
	lone, many := p.node(), p.node()
	lone.commit(change("ann", 0, 1))
	next := old.Standby()
	next.Promote()
	old.Exec(`ALTER SYSTEM SET default_transaction_read_only = on`)
	old.Exec(`SELECT pg_reload_conf()`)
	p.Eventually(func() (readOnly bool) {
		return lone.db.pool.QueryRowContext(t.Context(), `SELECT current_setting('transaction_read_only') = 'on'`).Scan(&readOnly) == nil && readOnly
	}, patience, poll)

	address.PointAt(next)
	lone.commit(change("bob", 0, 2)) // one statement
	many.commit(change("cy", 0, 3))  // a transaction, as it also carries bob's entry
	p.database = next.URL()
	p.node().journalHolds(map[string]int64{"ann": 1, "bob": 2, "cy": 3})
}
