package rank_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

// A countingStore counts the reads of boards, and the queries in them.
type countingStore struct {
	store.Store
	reads, queries atomic.Int64
}

func (s *countingStore) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	if shard != rank.CatalogShard { // where the first score of a period also stores a wake-up
		s.reads.Add(1)
		s.queries.Add(int64(len(queries)))
	}
	return s.Store.Read(ctx, shard, queries)
}

// peerOn returns a peer with a store and a retry window of its own.
func (n *node) peerOn(s store.Store, window time.Duration) *node {
	peer := n.peer()
	peer.Node = ranktest.NewNode(s, rank.Options{Now: n.clock.Now, RetryWindow: window, Log: ranktest.Quiet})
	return peer
}

// cost returns how many reads and queries a score takes, once the node knows the board.
func (n *node) cost(window time.Duration, score *rank.Score) (reads, queries int64) {
	n.t.Helper()
	counter := &countingStore{Store: n.store}
	peer, b := n.peerOn(counter, window), n.board()
	op, err := peer.Prepare(b, score, rank.ScoreAndRank)
	n.NoError(err)
	n.NoError(peer.Do(ctx, b, op))
	return counter.reads.Load(), counter.queries.Load()
}

func TestAScoreWithAnIDTakesOneReadOnAnyDay(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		for _, window := range []time.Duration{day, time.Hour, 1500 * time.Millisecond, 7 * day} {
			n := newIdleBoard(t, site, `{"submit":"scores"}`)
			_, err := n.peerOn(n.store, window).submit(&rank.Score{Player: "A", Score: "1", ID: "row", Imported: true})
			n.NoError(err)
			n.goTo("2026-03-12T00:00:00Z") // each window's sets change here
			for i := range 16 {
				// The sweep comes second, so a set that has just expired is still there.
				for _, own := range []bool{false, true, false} {
					reads, _ := n.cost(window, &rank.Score{Player: input.ID(fmt.Sprint("p", i)), Score: "1", ID: "x", Own: own})
					n.EqualValues(1, reads, "window %s, at %s", window, n.clock.Now())
				}
				n.NoError(n.RunDueTasks(t.Context()))
				n.clock.Advance(window / 4)
			}
		}
	})
}

func TestNodesWithOtherRetryWindowsCountAScoreOnce(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		// The two tries fall in different periods and different sets, so they put no cell in common.
		n := newIdleBoard(t, site, `{"windows":[{"name":"daily","every":"day"}]}`)
		n.goTo("2026-03-10T23:59:59Z")
		slow := &ranktest.SlowStore{Store: n.store}
		first, second := n.peerOn(slow, day), n.peerOn(n.store, time.Hour)
		first.post("B", `"score":1,"id":"starts the first node's set"`)
		slow.AtCommit(1, func() {
			n.clock.Advance(2 * time.Second)
			n.False(second.post("A", `"score":5,"id":"x"`).Duplicate)
		})
		n.True(first.post("A", `"score":5,"id":"x"`).Duplicate)
		n.shows("1.A:5")
		n.shows("1.B:1", "daily", "previous")
	})
}

func (n *node) send(own bool, points input.Number, id input.ID) (duplicate bool, err error) {
	row, err := n.submit(&rank.Score{Player: "A", Score: points, ID: id, Own: own})
	return row.Duplicate, err
}

// repeats sends a score of player A, and reports whether it was a duplicate.
func (n *node) repeats(own bool, points input.Number, id input.ID) bool {
	n.t.Helper()
	duplicate, err := n.send(own, points, id)
	n.NoError(err)
	return duplicate
}

func TestAPlayersIDsAreApartFromAKeys(t *testing.T) {
	scenarios{
		"whoever is first, with the same score or another": {`{"submit":"scores"}`, func(n *node) {
			for i, own := range []bool{true, false} {
				same, other := input.ID(fmt.Sprint("same", i)), input.ID(fmt.Sprint("other", i))
				for _, again := range []bool{false, true} {
					n.Equal(again, n.repeats(own, "1", same))
					n.Equal(again, n.repeats(!own, "1", same))
					n.Equal(again, n.repeats(own, "10", other))
					n.Equal(again, n.repeats(!own, "100", other))
				}
				_, err := n.send(own, "100", other)
				n.fails(err, fault.IDConflict, "already used")
			}
			n.shows("1.A:224")
		}},
		"an imported row has a key's id": {`{"submit":"scores"}`, func(n *node) {
			n.False(n.repeats(true, "1", "x"))
			row, err := n.submit(&rank.Score{Player: "A", Score: "10", ID: "x", Imported: true})
			n.NoError(err)
			n.False(row.Duplicate)
			n.True(n.repeats(true, "1", "x"))
			n.True(n.repeats(false, "10", "x"))
			n.shows("1.A:11")
		}},
	}.run(t)
}

func TestIdempotencyKeysOfTheFirstReleaseHoldUntilTheyExpire(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newIdleBoard(t, site, `{"submit":"scores"}`)
		// What release 0.1.0 stores for a score of 5 with the id x at noon, whoever sent it.
		who, what := sha256.Sum256([]byte("A\x00x")), sha256.Sum256([]byte{0, 10, 0})
		who[0] &= 0x1f
		n.NoError(n.Shard(n.board(), 0).Update(ctx, func(tx *batch.Tx) error {
			tx.Put(store.Table{Name: "i1773273600"}, string(who[:3]), string(who[3:11])+string(what[:4]))
			return nil
		}))
		for range 2 {
			for _, own := range []bool{true, false} {
				n.True(n.repeats(own, "5", "x"))
				_, err := n.send(own, "6", "x")
				n.fails(err, fault.IDConflict, `"x"`)
			}
			n.clock.Advance(day)
			n.NoError(n.BeginUpgrade(t.Context()))
			n.NoError(n.RunDueTasks(t.Context()))
		}
		n.False(n.repeats(true, "5", "x"))
		n.False(n.repeats(false, "5", "x"))
	})
}
