package standings_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/nearby"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/standings"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

// A fixture is an engine whose store counts the rows that are read, and takes a millisecond for each read.
type fixture struct {
	store.Store
	t      *testing.T
	engine ranktest.Node
	nearby *nearby.Feature
	rows   atomic.Int64
}

func (w *fixture) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	time.Sleep(time.Millisecond)
	answers, head, err := w.Store.Read(ctx, shard, queries)
	for _, answer := range answers {
		w.rows.Add(int64(len(answer.Rows)))
	}
	return answers, head, err
}

func withFixture(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &fixture{Store: memstore.New(), t: t, nearby: nearby.New()}
		w.engine = ranktest.NewNode(w, rank.Options{Log: ranktest.Quiet}, w.nearby)
		test(t, w)
	})
}

// board has players p0, p1 and so on, with scores 0, 1 and so on, all in segment eu and at one place.
func (w *fixture) board(name string, players int) *board.Board {
	b := w.engine.NewBoard(w.t, name, `{}`)
	move, err := nearby.Move(jsontext.Value(`{"lat":1,"lon":1}`))
	require.NoError(w.t, err)
	acts := make([]*rank.PlayerOp, players)
	for i := range acts {
		acts[i] = &rank.PlayerOp{Player: fmt.Sprint("p", i), Run: func(p *ledger.PlayerTx) error {
			return cmp.Or(move(p), p.Add(&ledger.Points{Units: int64(i), Segments: []string{"eu"}}))
		}}
	}
	require.NoError(w.t, w.engine.DoAll(ctx, b, acts...))
	return b
}

func tagged(offset int) *standings.View {
	return &standings.View{Segments: []string{"eu"}, Offset: offset, Limit: 1}
}

// hold starts a read of a group that claims a size. The read keeps its room in the limiter until release is closed.
func (w *fixture) hold(ctx context.Context, b *board.Board, key string, size int, rankListed *atomic.Int64, release <-chan struct{}) <-chan error {
	done := make(chan error, 1)
	go func() {
		_, _, err := w.engine.Standings().Among(ctx, b, &standings.View{Limit: 1}, func(*standings.Source) (standings.Group, error) {
			return standings.Group{Key: key, Size: size, List: func(*standings.Source) ([]store.Row, error) {
				rankListed.Add(1)
				<-release
				return []store.Row{{ID: "p0"}}, nil
			}}, nil
		})
		done <- err
	}()
	return done
}

// settle lets every read go as far as it can.
func settle() { time.Sleep(time.Second) }

const crowd = 4500

func TestEqualReadsThatWaitShareOneRanking(t *testing.T) {
	withFixture(t, func(t *testing.T, w *fixture) {
		b, release := w.board("game", crowd), make(chan struct{})
		w.hold(t.Context(), b, "", standings.MaxAmong, new(atomic.Int64), release)
		settle()
		w.rows.Store(0)
		var readers sync.WaitGroup
		for i := range 30 {
			want := fmt.Sprint("p", crowd-1-i)
			readers.Go(func() {
				if page, err := w.engine.Standings().Page(ctx, b, tagged(i)); assert.NoError(t, err) {
					assert.Equal(t, want, page.Entries[0].Player)
				}
			})
			readers.Go(func() {
				view := tagged(0)
				view.MinRank, view.MaxRank = i+1, i+1
				draw, err := w.engine.Standings().Draw(t.Context(), b, view, standings.Lottery{Count: 2, Random: rand.New(rand.NewPCG(1, 2))})
				if assert.NoError(t, err) && assert.Len(t, draw.Entries, 1) {
					assert.Equal(t, want, draw.Entries[0].Player)
				}
			})
			readers.Go(func() {
				page, err := w.nearby.Page(t.Context(), b.Name, nearby.Search{Near: "1,2", RadiusKm: "200"}, standings.View{Offset: i, Limit: 1})
				if assert.NoError(t, err) {
					assert.Equal(t, want, page.Entries[0].Player)
					assert.InDelta(t, 111.2, page.Entries[0].DistanceKm, 0.1)
				}
			})
		}
		settle()
		require.Zero(t, w.rows.Load())
		close(release)
		readers.Wait()
		require.EqualValues(t, 2*crowd, w.rows.Load(), "once for the tag and once for the area")
	})
}

func TestAReadNeverSharesARankingThatHasBegun(t *testing.T) {
	withFixture(t, func(t *testing.T, w *fixture) {
		b, release, rankListed := w.board("game", 1), make(chan struct{}), new(atomic.Int64)
		first := w.hold(t.Context(), b, "", standings.MaxAmong, rankListed, release)
		settle()
		second := w.hold(t.Context(), b, "", standings.MaxAmong, rankListed, release)
		settle()
		close(release)
		require.NoError(t, cmp.Or(<-first, <-second))
		require.EqualValues(t, 2, rankListed.Load())
	})
}

func TestAFloodOfLargeReadsDelaysOnlyItsOwnKindOnItsOwnBoard(t *testing.T) {
	withFixture(t, func(t *testing.T, w *fixture) {
		flooded, other := w.board("flooded", 300), w.board("other", crowd)
		release, rankListed := make(chan struct{}), new(atomic.Int64)
		var flood []<-chan error
		for i := range 2100 {
			flood = append(flood, w.hold(t.Context(), flooded, fmt.Sprint(i), 90_000, rankListed, release))
		}
		settle()
		require.EqualValues(t, 1, rankListed.Load())
		answered := func() (n int) {
			for _, done := range flood {
				n += len(done)
			}
			return n
		}
		require.Equal(t, 100, answered(), "past the queue's length, reads are refused at once")

		for b, views := range map[*board.Board][]*standings.View{flooded: {{Limit: 10}, {Limit: 1000}, tagged(0)}, other: {tagged(0)}} {
			for _, view := range views {
				_, err := w.engine.Standings().Page(ctx, b, view)
				require.NoError(t, err)
			}
		}
		time.Sleep(10 * time.Second)
		require.Equal(t, len(flood)-1, answered())
		close(release)
		refused := slices.DeleteFunc(flood, func(done <-chan error) bool { return !fault.Is(<-done, fault.Overloaded) })
		require.Len(t, refused, 2099)
	})
}

func TestLargeReadsOfManyBoardsAreBoundedTogether(t *testing.T) {
	withFixture(t, func(t *testing.T, w *fixture) {
		release, rankListed := make(chan struct{}), new(atomic.Int64)
		var reads []<-chan error
		for i := range 10 {
			reads = append(reads, w.hold(t.Context(), w.board(fmt.Sprint("b", i), 1), "", standings.MaxAmong, rankListed, release))
		}
		settle()
		require.EqualValues(t, 3, rankListed.Load())
		close(release)
		for _, done := range reads {
			require.NoError(t, <-done)
		}
	})
}

func TestASharedReadGoesOnUntilItsLastClientLeaves(t *testing.T) {
	withFixture(t, func(t *testing.T, w *fixture) {
		b, release, rankListed := w.board("game", 1), make(chan struct{}), new(atomic.Int64)
		leaving, leave := context.WithCancel(t.Context())
		start := func(ctx context.Context, key string) <-chan error {
			defer settle()
			return w.hold(ctx, b, key, standings.MaxAmong, rankListed, release)
		}
		running := start(t.Context(), "running")
		leader, follower, alone := start(leaving, "shared"), start(t.Context(), "shared"), start(leaving, "alone")
		leave()
		require.ErrorIs(t, <-alone, context.Canceled)
		close(release)
		require.NoError(t, cmp.Or(<-running, <-follower))
		<-leader
		require.EqualValues(t, 2, rankListed.Load())
	})
}

func TestAReadStopsWhenItsClientLeaves(t *testing.T) {
	withFixture(t, func(t *testing.T, w *fixture) {
		b := w.board("game", crowd)
		w.rows.Store(0)
		ctx, cancel := context.WithTimeout(t.Context(), 1500*time.Microsecond) // during the first part of the listing
		defer cancel()
		_, err := w.engine.Standings().Page(ctx, b, tagged(0))
		require.Error(t, err)
		settle()
		require.EqualValues(t, 2*standings.MaxLimit, w.rows.Load())
	})
}

func TestLongListsOfFriendsLeaveRoomInTheStoresQueue(t *testing.T) {
	withFixture(t, func(t *testing.T, w *fixture) {
		b, friends := w.board("game", 10), &standings.View{Limit: 1}
		for i := range standings.MaxLimit {
			friends.Players = append(friends.Players, fmt.Sprint("p", i))
		}
		var readers sync.WaitGroup
		for range 40 {
			readers.Go(func() {
				_, err := w.engine.Standings().Page(ctx, b, friends)
				assert.NoError(t, err)
			})
		}
		synctest.Wait()
		_, err := w.engine.Standings().Player(ctx, b, standings.Table{}, "p1", -1)
		readers.Wait()
		require.NoError(t, err)
	})
}
