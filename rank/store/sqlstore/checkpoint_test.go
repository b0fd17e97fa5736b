package sqlstore

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
)

// everyone gives each of so many players the same score.
func everyone(players int, n int64) (change store.Change) {
	for i := range players {
		change.Put = append(change.Put, score(fmt.Sprintf("p%05d", i), n))
	}
	return change
}

func TestACheckpointMayStopAfterAnyTransaction(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.limits = tiny
	f.commit(everyone(40, 1))
	f.checkpointAll()
	f.commit(everyone(10, 2))
	f.commit(store.Change{Drop: []string{scores.Name}})
	f.commit(everyone(45, 3))
	f.commit(put(store.Cell{Table: scores, ID: "p00007"}, score("ann", 4)))
	want := standings(t, f, board)

	// Each attempt is allowed one more step than the last, and starts from what that left.
	f.exec(`CREATE TABLE steps (remaining INTEGER); INSERT INTO steps VALUES (0);
		CREATE TRIGGER stop AFTER UPDATE OF fold_until ON rankcast_shards BEGIN
			SELECT RAISE(ABORT, 'stopped') FROM steps WHERE remaining = 0;
			UPDATE steps SET remaining = remaining - 1;
		END`)
	attempts := 0
	for ; f.state().journalBytes > 0; attempts++ {
		f.exec(fmt.Sprint(`UPDATE steps SET remaining = `, attempts))
		if err := f.db.maintain(t.Context(), tiny, true); err != nil {
			f.ErrorContains(err, "stopped")
		}
		copied, err := Peek(t.Context(), Place{Folder: f.dir}, board)
		f.NoError(err)
		f.Equal(want, standings(t, copied, board), "after %d steps", attempts)
	}
	f.Greater(attempts, 10)
}

func TestPagesSplitAndJoinAsPlayersComeAndGo(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	f := open(t, t.TempDir())
	f.limits = limits{page: 512, step: 16 << 10, minCheckpoint: 1, maxCheckpoint: 1 << 20}
	want := map[string]int64{"stays": 0}
	f.commit(put(score("stays", 0)))

	for _, leaving := range []float64{0, 0.1, 0.5, 0.2, 0.9, 1, 1, 1, 0.99} {
		var change store.Change
		for range 1000 {
			cell := score(fmt.Sprint(random.IntN(800)), random.Int64N(99))
			want[cell.ID] = store.KeyInt(cell.Value)
			if random.Float64() < leaving {
				cell.Value = ""
				delete(want, cell.ID)
			}
			change.Put = append(change.Put, cell)
		}
		f.commit(change)
		f.checkpointAll()
		f.crash().holds(maps.Clone(want))
		f.Less(f.number(`SELECT MAX(length(checked_cells)) FROM rankcast_pages`), f.limits.page+32)
		f.LessOrEqual(f.number(`SELECT COUNT(*) FROM rankcast_pages`), f.state().pageBytes/(f.limits.page/8)+1)
	}
}

func TestACheckpointWaitsUntilItIsWorthIt(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.limits.minCheckpoint = 1
	f.commit(everyone(1000, 1))
	f.checkpointAll()
	for _, c := range []struct{ players, entriesLeft int }{{300, 1}, {300, 0}} {
		f.commit(everyone(c.players, 2))
		f.NoError(f.db.maintain(t.Context(), f.limits, false))
		f.Equal(c.entriesLeft, f.number(`SELECT COUNT(*) FROM rankcast_journal`))
	}
}

func TestAnOvertakenCheckpointWritesNothing(t *testing.T) {
	t.Parallel()
	for name, overtake := range map[string]func(*fixture){
		"by a later fold": (*fixture).checkpointAll,
		"by Destroy": func(f *fixture) {
			f.NoError(f.Destroy(f.tb.Context(), board))
			f.commit(put(score("ann", 2)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := open(t, t.TempDir())
			f.commit(put(score("ann", 1)))
			slow := checkpoint{db: f.db, limits: tiny, shard: f.state()}
			changes, _, err := slow.collect(t.Context())
			f.NoError(err)

			f.commit(put(score("ann", 2)))
			overtake(f)
			f.ErrorIs(slow.apply(t.Context(), changes), errConflict)
			f.ErrorIs(slow.run(t.Context()), errConflict)
			f.reopen().holds(map[string]int64{"ann": 2})
		})
	}
}

func TestDroppedTablesAndDestroyedShardsAreCleared(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.limits = tiny
	f.commit(everyone(100, 1))
	f.checkpointAll()
	f.commit(store.Change{Drop: []string{scores.Name}})
	f.checkpointAll()
	f.Zero(f.number(`SELECT COUNT(*) FROM rankcast_pages`))

	f.commit(everyone(100, 1))
	f.checkpointAll()
	f.commit(everyone(100, 2))
	f.NoError(f.Destroy(t.Context(), board))
	f.commit(put(score("ann", 1)))

	f.background()
	f.Eventually(func() bool {
		return f.number(`SELECT COUNT(*) FROM rankcast_shards`) == 1 && f.number(`SELECT COUNT(*) FROM rankcast_journal`) == 0
	}, patience, poll)
	f.Equal(1, f.number(`SELECT COUNT(*) FROM rankcast_pages`))
	copied, err := Peek(t.Context(), Place{Folder: f.dir}, board)
	f.NoError(err)
	f.Equal(map[string]int64{"ann": 1}, standings(t, copied, board))
}

func TestFilesStopGrowingUnderWritesToTheSamePlayers(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	write := func(rounds int64) (pages int) {
		for n := range rounds {
			f.commit(everyone(2000, n))
			f.NoError(f.db.maintain(t.Context(), f.limits, false))
		}
		return f.number(`PRAGMA page_count`)
	}
	settled := write(10)
	f.Equal(settled, write(60))
	f.Less(f.fileSize(databaseFile+"-wal"), int64(3<<20))
}

func TestTheEntriesOfACheckpointGoThoughItsNodeStoppedJustAfterIt(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.commit(put(score("ann", 1)))
	f.NoError((&checkpoint{db: f.db, limits: f.limits, shard: f.state()}).run(t.Context()))

	f = f.reopen()
	f.NoError(f.db.maintain(t.Context(), f.limits, true))
	f.Zero(f.number(`SELECT COUNT(*) FROM rankcast_journal`))
}

// This measures the whole heap, and so runs alone.
func TestTheCollectorNeedNotTraceTheChangesOfACheckpoint(t *testing.T) {
	traced := func() int {
		runtime.GC()
		sample := []metrics.Sample{{Name: "/gc/scan/heap:bytes"}}
		metrics.Read(sample)
		return int(sample[0].Value.Uint64())
	}
	const players = 100_000
	before, changes := traced(), delta{}
	for i := range players {
		changes.Put(score(fmt.Sprint(i), 1))
	}
	require.Less(t, traced()-before, 4*players)
	runtime.KeepAlive(changes)
}
