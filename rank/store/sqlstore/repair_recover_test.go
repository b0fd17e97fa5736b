package sqlstore

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
)

const recovered = "taken back from Redis"

var journalTables = []string{"rankcast_shards", "rankcast_journal", "rankcast_pages", "rankcast_destroyed"}

// snapshot returns a function that makes the database go back to what it has at this call.
func (n *node) snapshot() (rollBack func()) {
	suffix := "_" + strconv.FormatInt(newIncarnation(), 10)
	for _, table := range journalTables {
		n.exec(`CREATE TABLE ` + table + suffix + ` AS SELECT * FROM ` + table)
	}
	return func() {
		for _, table := range journalTables {
			n.exec(`DELETE FROM ` + table)
			n.exec(`INSERT INTO ` + table + ` SELECT * FROM ` + table + suffix)
		}
	}
}

func (n *node) commitTo(shard store.Shard, changes ...store.Change) {
	n.tb.Helper()
	_, err := n.Commit(n.tb.Context(), shard, newBatch(changes...))
	n.NoError(err)
}

func (n *node) shardsInJournal() (names []store.Shard) {
	n.tb.Helper()
	n.NoError(n.db.read(n.tb.Context(), func(t *Tx) error {
		states, err := t.shards(`name IS NOT NULL`)
		names = namesOf(states)
		return err
	}))
	return names
}

func TestAFailoverToAReplicaThatIsBehindLosesNothing(t *testing.T) {
	t.Parallel()
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		p, primary := newDeployment(t), pgtest.Start(t)
		address := primary.Address()
		p.database = address.URL()
		outlastsAFailover(t, p, func() func() {
			replica := primary.Standby()
			replica.Promote() // from here on it gets nothing
			return func() {
				address.PointAt(replica)
				primary.Stop()
			}
		})
	})
	t.Run("MySQL", func(t *testing.T) {
		t.Parallel()
		p, server := newDeployment(t), mysqltest.Start(t, "--log-bin=binlog", "--sync-binlog=1")
		p.database = server.NewDatabase(t)
		outlastsAFailover(t, p, server.Snapshot)
	})
}

func outlastsAFailover(t *testing.T, p *deployment, replicate func() (failOver func())) {
	nodes := []*node{p.node(), p.node(), p.node()}
	n := nodes[0]
	for _, shard := range []store.Shard{catalog, board, "quiet", "destroyed"} {
		n.commitTo(shard, change("ann", 0, 1), change("erased", 0, 9))
	}
	failOver := replicate()

	mixed, queries := cellsOfEveryKind()
	n.commitTo(catalog, change("erased", 9, 0))
	n.commitTo("made", mixed)
	n.commitTo("brief", change("ann", 0, 1))
	n.NoError(n.Destroy(t.Context(), "brief"))
	n.NoError(n.Destroy(t.Context(), "destroyed"))
	n.commit(everyone(2000, 1), change("erased", 9, 0))
	n.tick()
	n.commit(change("ann", 1, 2))
	made, head, err := n.Read(t.Context(), "made", queries)
	p.NoError(err)

	failOver()
	want := scoresOf(2000, 1)
	want["ann"] = 2
	var writers errgroup.Group
	for i, n := range nodes {
		player := fmt.Sprint("node", i)
		want[player] = 1
		writers.Go(func() error {
			for n.try(put(score(player, 1))) != nil && t.Context().Err() == nil {
				time.Sleep(poll)
			}
			return n.Repair(t.Context())
		})
	}
	p.NoError(writers.Wait())
	n.redisHolds(want)
	p.ElementsMatch([]store.Shard{catalog, board, "quiet", "made"}, n.shardsInJournal())
	for _, n := range nodes {
		p.Zero(n.logs.count(undid))
	}

	p.do("flushall")
	n.holds(want)
	p.Equal(map[string]int64{"ann": 1}, standings(t, n, catalog))
	got, gotHead, err := n.Read(t.Context(), "made", queries)
	p.NoError(err)
	p.Equal(made, got)
	p.Equal(head, gotHead)
}

// withJournalBehind returns a node whose database has ann at 1, while Redis has confirmed her at 3.
func withJournalBehind(p *deployment) *node {
	n := p.node()
	n.commit(change("ann", 0, 1))
	rollBack := n.snapshot()
	n.commit(change("ann", 1, 2))
	n.commit(change("ann", 2, 3))
	n.tick()
	rollBack()
	return n
}

// A watchedIndex lets a test act once, when a dump has been read.
type watchedIndex struct {
	store.Index
	afterDump func() error
}

func (w *watchedIndex) Dump(ctx context.Context, shard store.Shard, put func(store.Cell) error) error {
	act := w.afterDump
	w.afterDump = nil
	if err := w.Index.Dump(ctx, shard, put); err != nil || act == nil {
		return err
	}
	return act()
}

func TestWhatHappensWhileAShardIsTakenBack(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		happen func(*deployment, *node)
		want   map[string]int64
	}{
		"it is read":          {func(_ *deployment, other *node) { other.holds(map[string]int64{"ann": 3}) }, map[string]int64{"ann": 3}},
		"it is written":       {func(_ *deployment, other *node) { other.applyUnsaved(newBatch(change("ann", 3, 4))) }, map[string]int64{"ann": 4}},
		"it is destroyed":     {func(p *deployment, other *node) { p.NoError(other.Destroy(p.tb.Context(), board)) }, map[string]int64{}},
		"Redis loses it, too": {func(p *deployment, _ *node) { p.do("flushall") }, map[string]int64{"ann": 1}},
		"the database is backed up": {func(p *deployment, _ *node) {
			backup := p.tb.TempDir()
			p.NoError(Copy(p.tb.Context(), Place{Database: p.database}, Place{Folder: backup}, func(int, int) {}))
			f := open(p.tb, backup)
			f.holds(map[string]int64{"ann": 1})
			p.Equal(1, f.number(`SELECT COUNT(*) FROM rankcast_shards`), "the draft is left out")
		}, map[string]int64{"ann": 3}},
		"another node takes over": {func(_ *deployment, other *node) {
			other.exec(`UPDATE rankcast_shards SET fold_until = 0`)
			other.NoError(other.Repair(other.tb.Context()))
			other.commit(change("ann", 3, 4))
		}, map[string]int64{"ann": 4}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newDeployment(t)
			n, other := withJournalBehind(p), p.node()
			n.limits.maxCheckpoint, other.limits.repairWait = 1, poll // the draft has pages before the dump ends
			n.index = &watchedIndex{n.index, func() error {
				c.happen(p, other)
				return nil
			}}
			p.NoError(n.repair(board).wait(t.Context(), 0))
			n.journalHolds(c.want)
			n.holds(c.want)
			p.NoError(other.repair(board).wait(t.Context(), 0)) // its own try may still have a draft
			p.NotContains(n.shardsInJournal(), draftOf(board))
		})
	}
}

func TestTakingAShardBackNeitherRebuildsRedisNorLeavesADraft(t *testing.T) {
	t.Parallel()
	onEach(t, databases, leavesNoDraft)
}

func leavesNoDraft(t *testing.T, p *deployment) {
	n := withJournalBehind(p)
	n.index = &watchedIndex{n.index, func() error { return errLost }}
	p.ErrorIs(n.repair(board).wait(t.Context(), 0), errLost)
	n.journalHolds(map[string]int64{"ann": 1})

	before := n.logs.count(rebuilt)
	n.commit(change("ann", 3, 4))
	n.journalHolds(map[string]int64{"ann": 4})
	p.Equal([]int{1, before}, []int{n.logs.count(recovered), n.logs.count(rebuilt)})

	// A node that is killed leaves its draft until the lease runs out.
	begin := func(t *Tx) error {
		return t.beginDraft(shardRow{id: newIncarnation(), name: draftOf(board)}, time.Hour)
	}
	p.NoError(n.db.Write(t.Context(), begin))
	p.ErrorIs(n.db.Write(t.Context(), begin), errConflict)
	p.NoError(n.db.maintain(t.Context(), n.limits, false))
	p.Contains(n.shardsInJournal(), draftOf(board))
	n.exec(`UPDATE rankcast_shards SET fold_until = 1`)
	p.NoError(n.db.maintain(t.Context(), n.limits, false))
	p.Equal([]store.Shard{board}, n.shardsInJournal())
}

func TestACheckpointStopsIfAFailoverLosesOneOfItsSteps(t *testing.T) {
	t.Parallel()
	n := newDeployment(t).node()
	n.commit(change("ann", 0, 1))
	state, err := n.db.shard(t.Context(), board)
	n.NoError(err)
	f := &checkpoint{db: n.db, limits: n.limits, shard: state}
	step := func() error { return f.step(t.Context(), func(*Tx) error { return nil }) }
	n.NoError(step())
	rollBack := n.snapshot()
	n.NoError(step())
	rollBack()
	n.ErrorIs(step(), errConflict)
}

func TestATombstoneGoesOnceItIsOld(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	n := p.node()
	n.commit(change("ann", 0, 1))
	p.NoError(n.Destroy(t.Context(), board))
	n.tick()
	p.hasOnlyATombstone()

	p.do("hset", "rankcast:1:{board}:state", "rebuild", fmt.Sprint(tombstonePrefix, time.Now().Add(-tombstoneTTL).Unix()))
	n.pending.checkAll.Store(false)
	n.pending.checkedAll = time.Now().Add(-tombstoneTTL)
	n.tick()
	p.Empty(p.redis.Client().Keys(t.Context(), "*board*").Val())
}

// The model is a map of shards. Either side may go back, once the other has been repaired.
func TestNoHistoryOfFailoversLosesAScoreOrRevivesAShard(t *testing.T) {
	t.Parallel()
	p := newDeployment(t)
	nodes := []*node{p.node(), p.node()}
	for _, n := range nodes {
		n.exec(`PRAGMA synchronous = OFF`)
	}
	model := map[store.Shard]map[string]int64{}
	for seed := range *seeds {
		t.Log("seed", seed)
		random, rollBack := rand.New(rand.NewPCG(seed, 2)), nodes[0].snapshot()
		live := []store.Shard{}
		for shard := range model {
			live = append(live, shard)
		}
		slices.Sort(live)
		for step := range 20 {
			n := nodes[random.IntN(len(nodes))]
			switch roll, i := random.IntN(20), random.IntN(max(1, len(live))); {
			case roll < 3 || len(live) == 0:
				shard := store.Shard(fmt.Sprintf("s%d.%d", seed, step))
				n.commitTo(shard, change("first", 0, 1))
				live, model[shard] = append(live, shard), map[string]int64{"first": 1}
			case roll < 6:
				p.NoError(n.Destroy(t.Context(), live[i]))
				delete(model, live[i])
				live = slices.Delete(live, i, i+1)
			case roll < 7:
				p.NoError(n.db.maintain(t.Context(), n.limits, true))
			case roll < 9:
				rollBack()
				p.NoError(n.Repair(t.Context()))
			default:
				player := fmt.Sprint("p", random.IntN(3))
				n.commitTo(live[i], change(player, model[live[i]][player], int64(step+1)))
				model[live[i]][player] = int64(step + 1)
			}
		}
		rollBack()
		p.NoError(nodes[0].Repair(t.Context()))
		p.do("flushall")
		p.ElementsMatch(live, nodes[1].shardsInJournal())
		for shard, want := range model {
			p.Equal(want, standings(t, nodes[1], shard), shard)
		}
	}
	p.Positive(nodes[0].logs.count(recovered))
}
