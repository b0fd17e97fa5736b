package sqlstore

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

var players = flag.Int("players", 1_000_000, "the size of the board in benchmarks")

func randomScore(player int) store.Change {
	return put(score("player"+strconv.Itoa(player), rand.Int64N(1e6)))
}

func randomScores(n int) (changes []store.Change) {
	for range n {
		changes = append(changes, randomScore(rand.IntN(*players)))
	}
	return changes
}

// crowded returns a folder whose board is full, and all in the journal.
func crowded(b *testing.B) *fixture {
	f := open(b, b.TempDir())
	for ids := range slices.Chunk(rand.Perm(*players), 400) {
		var changes []store.Change
		for _, id := range ids {
			changes = append(changes, randomScore(id))
		}
		f.commit(changes...)
	}
	return f
}

// backlog writes until a checkpoint is due, and returns how many writes that took.
func (f *fixture) backlog() (writes int) {
	for ; f.state().journalBytes < f.limits.checkpointThreshold(f.state()); writes += 400 {
		f.commit(randomScores(400)...)
	}
	return writes
}

func reportPerWrite(b *testing.B, writes int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(writes), "ns/write")
}

// BenchmarkCommit has one writer, so each batch waits for a sync of its own.
// What the journal costs is the difference from memory alone.
func BenchmarkCommit(b *testing.B) {
	for _, size := range []int{1, 10, 60} {
		for _, journalled := range []bool{false, true} {
			b.Run(fmt.Sprintf("%d changes/journal=%t", size, journalled), func(b *testing.B) {
				f := crowded(b)
				f.checkpointAll()
				s := store.Store(f.memory)
				if journalled {
					s = f
				}
				batch := newBatch()
				for b.Loop() {
					batch.ID.Seq++
					batch.Changes = randomScores(size)
					_, err := s.Commit(b.Context(), board, batch)
					f.NoError(err)
				}
				reportPerWrite(b, b.N*size)
			})
		}
	}
}

func BenchmarkCheckpoint(b *testing.B) {
	f := crowded(b)
	f.checkpointAll()
	writes := 0
	for b.Loop() {
		b.StopTimer()
		writes += f.backlog()
		b.StartTimer()
		f.NoError(f.db.maintain(b.Context(), f.limits, false))
	}
	reportPerWrite(b, writes)
}

// BenchmarkCommitDuringCheckpoint reports how long a checkpoint holds commits up.
func BenchmarkCommitDuringCheckpoint(b *testing.B) {
	f := crowded(b)
	f.checkpointAll()
	var waits []time.Duration
	for b.Loop() {
		f.backlog()
		folded := make(chan error, 1)
		go func() { folded <- f.db.maintain(b.Context(), f.limits, false) }()
		for len(folded) == 0 {
			began := time.Now()
			f.commit(randomScores(30)...)
			waits = append(waits, time.Since(began))
		}
		f.NoError(<-folded)
	}
	slices.Sort(waits)
	b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "p99-ms")
	b.ReportMetric(waits[len(waits)-1].Seconds()*1000, "max-ms")
}

func BenchmarkOpen(b *testing.B) {
	for name, prepare := range map[string]func(*fixture){
		"unfolded": func(*fixture) {},
		"folded":   (*fixture).checkpointAll,
		"fold due": func(f *fixture) { f.checkpointAll(); f.backlog() },
	} {
		b.Run(name, func(b *testing.B) {
			f := crowded(b)
			prepare(f)
			f.NoError(f.Close())
			f.memory, f.reader = nil, nil // or the collector would have two boards to walk
			for b.Loop() {
				folder, err := OpenFolder(b.Context(), f.dir, quiet)
				f.NoError(err)
				f.NoError(folder.Close())
			}
			b.ReportMetric(float64(f.fileSize(databaseFile))/1e6, "file-MB")
		})
	}
}
