package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

func TestNodesShareAPoolerAndLeaveNothingInItsSessions(t *testing.T) {
	t.Parallel()
	const connections = 2
	p, postgres := newDeployment(t), pgtest.Start(t, "synchronous_commit=off", "default_transaction_isolation=serializable")
	p.database = postgres.Pooler(connections)
	nodes := make([]*node, 4)
	var group errgroup.Group
	for i := range nodes {
		group.Go(func() (err error) {
			nodes[i], err = p.tryNode()
			return err
		})
	}
	p.NoError(group.Wait())

	// A deferred trigger sees the settings of the transaction as it commits.
	postgres.Exec(`CREATE TABLE seen (settings TEXT);
		CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			INSERT INTO seen VALUES (current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation'));
			RETURN NULL;
		END $$;
		CREATE CONSTRAINT TRIGGER note AFTER INSERT ON rankcast_journal INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note()`)
	nodes[0].commit(everyone(50, 1))
	want := scoresOf(50, 1)
	for i, n := range nodes {
		player := fmt.Sprint("node", i)
		want[player] = 10
		group.Go(func() (err error) {
			for score := int64(0); score < 10 && err == nil; score++ {
				err = n.try(change(player, score, score+1))
			}
			return err
		})
	}
	p.NoError(group.Wait())
	p.NoError(nodes[1].db.maintain(t.Context(), tiny, true))
	p.do("flushall")
	nodes[2].holds(want)

	other, err := sql.Open("pgx", p.database+"&default_query_exec_mode=simple_protocol")
	p.NoError(err)
	defer other.Close()
	for range connections {
		tx, err := other.BeginTx(t.Context(), nil) // keeps this session, so the next turn gets another
		p.NoError(err)
		defer tx.Rollback() //nolint:errcheck // it changed nothing
		var committedWith string
		var leftOver int
		p.NoError(tx.QueryRowContext(t.Context(), `SELECT (SELECT string_agg(DISTINCT settings, '; ') FROM seen),
			(SELECT COUNT(*) FROM pg_settings WHERE source = 'session') + (SELECT COUNT(*) FROM pg_prepared_statements) +
			(SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory')`).Scan(&committedWith, &leftOver))
		p.Equal("on, read committed", committedWith)
		p.Zero(leftOver)
	}
}

func TestADatabaseBehindAPoolerMovesOnlyOnceItsNodesHaveStopped(t *testing.T) {
	t.Parallel()
	p, next, postgres := newDeployment(t), newDeployment(t), pgtest.Start(t)
	p.database, next.database = postgres.Pooler(3), pgtest.Start(t).Pooler(2)
	move := func() error {
		return Copy(t.Context(), Place{Database: p.database}, Place{Database: next.database}, func(int, int) {})
	}
	n := p.node()
	n.commit(change("ann", 0, 1))
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { n.Run(ctx) })
	p.ErrorIs(move(), errSourceInUse)
	stop()
	running.Wait()
	p.NoError(n.Close())

	postgres.Exec(`INSERT INTO rankcast_nodes VALUES ('killed', ` + postgresNow + ` + 300)`)
	p.NoError(move())
	next.node().holds(map[string]int64{"ann": 1})
}

func TestAPoolerIsMadeToLeaveAReadOnlyServer(t *testing.T) {
	t.Parallel()
	p, primary := newDeployment(t), pgtest.Start(t)
	address := primary.Address()
	p.database = address.Pooler(2)
	n := p.node()
	standby := primary.Standby()
	n.commit(change("ann", 0, 1))

	address.PointAt(standby)
	primary.Restart()
	p.Eventually(func() bool { return errors.Is(n.try(put(score("bob", 2))), errReadOnlyServer) }, patience, poll)
	address.PointAt(primary)
	p.Eventually(func() bool { return n.try(put(score("bob", 2))) == nil }, patience, poll)
	n.journalHolds(map[string]int64{"ann": 1, "bob": 2})
}
