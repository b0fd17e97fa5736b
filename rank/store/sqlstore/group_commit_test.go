package sqlstore

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rankcast/rankcast/rank/store"
)

// fillDisk makes SQLite report a full disk, and leaves unsaved a batch that sets ann to 2.
func (f *fixture) fillDisk() (unsaved store.Batch) {
	f.tb.Helper()
	f.exec(`PRAGMA max_page_count = 1`) // that is, no more than now
	bulk := store.Cell{Table: store.Table{Name: "bulk"}, ID: "x", Value: strings.Repeat("x", 1<<16)}
	unsaved = newBatch(put(score("ann", 2), bulk))
	_, err := f.Commit(f.tb.Context(), board, unsaved)
	f.ErrorContains(err, "disk is full")
	return unsaved
}

func (f *fixture) freeDisk() { f.exec(`PRAGMA max_page_count = 1000000`) }

func (f *fixture) waiting() int {
	waiting, _ := f.queue.state()
	return len(waiting)
}

func TestAFullDiskRefusesWritesUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	f := open(t, t.TempDir())
	f.queue.log = slog.New(slog.NewTextHandler(&log, nil))
	f.commit(put(score("ann", 1)))
	unsaved := f.fillDisk()

	for _, batch := range []store.Batch{unsaved, newBatch(), newBatch(put(score("bob", 3)))} {
		_, err := f.Commit(t.Context(), board, batch)
		f.ErrorContains(err, "disk is full")
	}
	f.ErrorContains(f.Destroy(t.Context(), board), "disk is full")
	f.holds(map[string]int64{"ann": 2})
	f.crash().holds(map[string]int64{"ann": 1})

	f.freeDisk()
	receipt, err := f.Commit(t.Context(), board, unsaved)
	f.NoError(err)
	f.EqualValues(2, receipt.Notice.Head.Position.Version)
	f.commit(put(score("cy", 4)))
	f.crash().holds(map[string]int64{"ann": 2, "cy": 4})
	f.Equal(1, strings.Count(log.String(), "cannot be written"))
	f.Equal(1, strings.Count(log.String(), "can be written again"))
}

func TestTheJournalCatchesUpWithNoFurtherWrite(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	f.fillDisk()
	f.background()
	f.freeDisk()
	f.Eventually(func() bool { return f.waiting() == 0 }, patience, poll)
	f.EqualValues(1, f.state().head.Position.Version)
}

func TestEveryAnswerWaitsForWhatItRestsOn(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	first := newBatch(put(score("ann", 1)))
	first.Rev = 2
	unchanged, refused, stale := newBatch(), newBatch(store.Change{Expect: []store.Cell{score("ann", 9)}}), newBatch()
	unchanged.Rev, refused.Rev = 2, 2

	f.queue.leader <- struct{}{} // a sync that does not end
	var writer errgroup.Group
	writer.Go(func() error {
		_, err := f.Commit(t.Context(), board, first)
		return err
	})
	f.Eventually(func() bool { return f.waiting() == 1 }, patience, poll)
	for _, batch := range []store.Batch{first, unchanged, refused, stale} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*poll)
		_, err := f.Commit(ctx, board, batch)
		cancel()
		f.ErrorIs(err, context.DeadlineExceeded)
	}
	<-f.queue.leader

	f.NoError(writer.Wait())
	f.crash().holds(map[string]int64{"ann": 1})
}

func TestCommitsThatQueueShareOneSync(t *testing.T) {
	t.Parallel()
	const shards = 50
	f := open(t, t.TempDir())
	f.exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
	f.queue.leader <- struct{}{}
	var writers errgroup.Group
	for i := range shards {
		writers.Go(func() error {
			_, err := f.try(store.Shard(fmt.Sprint("s", i)), put(score("ann", 1)))
			return err
		})
	}
	f.Eventually(func() bool { return f.waiting() == shards }, patience, poll)
	<-f.queue.leader
	f.NoError(writers.Wait())

	// Each transaction adds at least a page to the log.
	f.Less(int(f.fileSize(databaseFile+"-wal"))/f.number(`PRAGMA page_size`), shards)
	f.Equal(shards, f.crash().number(`SELECT COUNT(*) FROM rankcast_journal`))
}

func TestRacingWritersAndDestroyersLeaveWhatMemoryHolds(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	var writers errgroup.Group
	for w := range 8 {
		writers.Go(func() (err error) {
			for i := int64(0); i < 30 && err == nil; i++ {
				if w == 0 && i%5 == 0 {
					err = f.Destroy(t.Context(), board)
				} else {
					_, err = f.try(board, put(score("shared", i), score(fmt.Sprint(w), i)))
				}
			}
			return err
		})
	}
	f.NoError(writers.Wait())
	f.crash().holds(standings(t, f, board))
}

// chain returns entries that follow one another from a shard's beginning, each with a new player.
func chain(players ...string) (entries []entry) {
	var from store.Position
	for _, player := range players {
		batch := newBatch(put(score(player, 1)))
		notice := store.Notice{Shard: board, Previous: from, Head: store.Head{Position: from.Next(batch.ID), Rev: 1}}
		entries = append(entries, newEntry(batch, store.Receipt{Notice: notice, Results: make([]store.Result, 1)}))
		from = notice.Head.Position
	}
	return entries
}

// append saves each entry as the folder would, the zero one as the shard's end, and judges the last.
func (f *fixture) append(entries ...entry) error {
	var requests []*saveRequest
	for _, e := range entries {
		requests = append(requests, &saveRequest{shard: board, head: e.head, entries: []entry{e}, create: e.previous.Version == 0, destroy: e.head.Rev == 0})
	}
	f.NoError(f.db.save(f.tb.Context(), requests))
	if !requests[len(requests)-1].result.saved {
		return errDiverged
	}
	return nil
}

func TestTheJournalTakesOnlyWhatContinuesTheChain(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	entries := chain("ann", "bob", "cy")
	f.ErrorIs(f.append(entries[1]), errDiverged, "a shard that never began")
	f.NoError(f.append(entries[0]))

	fork := chain("di", "ed")
	f.ErrorIs(f.append(entries[2]), errDiverged, "a gap")
	f.ErrorIs(f.append(fork[0]), errDiverged, "a second beginning")
	f.ErrorIs(f.append(fork[1]), errDiverged, "the right version by another road")
	f.reopen().holds(map[string]int64{"ann": 1})
}

func TestEntriesMayBeSavedAgainWhenTheOutcomeWasLost(t *testing.T) {
	t.Parallel()
	f := open(t, t.TempDir())
	entries := append(chain("ann", "bob", "cy"), entry{})
	entries = append(entries, chain("di", "ed")...)
	for n := range entries {
		f.NoError(f.append(entries[:n+1]...))
		f.NoError(f.append(entries[:n+1]...))
	}
	f.reopen().holds(map[string]int64{"di": 1, "ed": 1})
}
