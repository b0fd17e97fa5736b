package sqlstore

import (
	"sync"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank/internal/wait"
)

func TestACopyHasThePagesAndTheJournalOfOneInstant(t *testing.T) {
	t.Parallel()
	f, p := open(t, t.TempDir()), newDeployment(t)
	f.limits = tiny
	f.commit(everyone(100, 1))
	f.checkpointAll()
	f.commit(everyone(50, 2))
	want := standings(t, f, board)

	var last [2]int
	backup, database := Place{Folder: t.TempDir()}, Place{Database: p.database}
	f.ErrorIs(Copy(t.Context(), Place{Folder: f.dir}, database, func(int, int) {}), errSourceInUse)
	f.NoError(Copy(t.Context(), Place{Folder: f.dir}, backup, func(done, total int) {
		if last[0] == 0 {
			f.commit(everyone(100, 3))
			f.checkpointAll()
		}
		last = [2]int{done, total}
	}))
	f.Equal(last[1], last[0])
	f.NoError(Copy(t.Context(), backup, database, func(int, int) {}))
	p.node().holds(want)
}

func TestACopyThatFailsLeavesNothing(t *testing.T) {
	t.Parallel()
	f, to := open(t, t.TempDir()), t.TempDir()
	f.limits = tiny
	f.commit(everyone(100, 1))
	f.checkpointAll()
	f.exec(`DELETE FROM rankcast_pages WHERE last_id = CAST('p00099' AS BLOB)`)
	f.ErrorIs(Copy(t.Context(), Place{Folder: f.dir}, Place{Folder: to}, func(int, int) {}), errDamaged)
	f.Zero(open(t, to).number(`SELECT COUNT(*) FROM rankcast_shards`))
}

// beat writes the node's heartbeat, as Run does, until the node is closed.
func (n *node) beat() {
	var beating sync.WaitGroup
	beating.Go(func() {
		for wait.For(n.tb.Context(), 100*time.Millisecond) {
			_ = n.db.heartbeat(n.tb.Context())
		}
	})
	n.tb.Cleanup(beating.Wait)
}

func TestADatabaseMovesOnlyOnceItsLastNodeHasStopped(t *testing.T) {
	t.Parallel()
	for name, database := range databases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, next := newDeployment(t), newDeployment(t)
			p.database = database(t)
			copyTo := func(to Place) error { return Copy(t.Context(), Place{Database: p.database}, to, func(int, int) {}) }
			start := func() *node {
				n := p.node()
				n.beat()
				return n
			}
			first, last := start(), start()
			first.commit(change("ann", 0, 1))
			p.NoError(first.Close())

			p.ErrorIs(copyTo(Place{Database: next.database}), errSourceInUse)
			p.NoFileExists(next.database)
			p.NoError(copyTo(Place{Folder: t.TempDir()}), "a backup needs no stop")

			last.commit(change("bob", 0, 2))
			p.NoError(last.Close())
			restart := sync.OnceValue(start)
			p.ErrorIs(Copy(t.Context(), Place{Database: p.database}, Place{Database: next.database}, func(int, int) { restart() }), errSourceInUse)
			p.NoError(restart().Close())

			p.NoError(copyTo(Place{Database: next.database}))
			next.node().holds(map[string]int64{"ann": 1, "bob": 2})
		})
	}
}
