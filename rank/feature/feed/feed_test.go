package feed_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

const day = 24 * time.Hour

// A node is an engine with the feed, on a board called "game".
type node struct {
	ranktest.Node
	t     *testing.T
	feed  *feed.Feature
	clock *ranktest.Clock
}

func newNode(t *testing.T, s store.Store, options feed.Options, settings string) node {
	t.Helper()
	n := join(t, s, ranktest.NewClock(t, "2026-03-02T12:00:00Z"), options)
	n.NewBoard(t, "game", settings)
	return n
}

func join(t *testing.T, s store.Store, clock *ranktest.Clock, options feed.Options) node {
	t.Helper()
	f := feed.New(options)
	return node{ranktest.NewNode(s, rank.Options{Now: clock.Now, Log: ranktest.Quiet}, f), t, f, clock}
}

func (n node) appendWith(t feed.Type, key string, data func() (any, error)) error {
	return n.WithBoard(n.t.Context(), "game", func(b *rank.Board) error { return n.feed.Append(n.t.Context(), b, t, key, data) })
}

func (n node) append(t feed.Type, key, data string) {
	n.t.Helper()
	assert.NoError(n.t, n.appendWith(t, key, func() (any, error) { return jsontext.Value(data), nil }))
}

func (n node) read(after string, limit int) *feed.Page {
	n.t.Helper()
	page, err := n.feed.Read(n.t.Context(), "game", after, limit)
	require.NoError(n.t, err)
	return page
}

// wait moves the clock, and runs the tasks that fall due.
func (n node) wait(d time.Duration) {
	n.t.Helper()
	n.clock.Advance(d)
	require.NoError(n.t, n.RunDueTasks(n.t.Context()))
}

// tables lists the feed's tables in a board's lasting shard.
func (n node) tables() []string {
	n.t.Helper()
	names, err := rank.WithBoard(n.t.Context(), n.Host, "game", func(b *rank.Board) ([]string, error) {
		return n.Lasting(b).Tables(n.t.Context(), "feed/")
	})
	require.NoError(n.t, err)
	return names
}

func dataOf(page *feed.Page) (data []string) {
	for _, event := range page.Events {
		data = append(data, string(event.Data))
	}
	return data
}

func TestEachKeyIsAppendedOnceWhicheverNodesRepeatIt(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		first := newNode(t, site(), feed.Options{}, `{}`)
		start := first.read("", 0)
		assert.Empty(t, start.Events)

		var group sync.WaitGroup
		for _, n := range []node{first, join(t, site(), first.clock, feed.Options{})} {
			group.Go(func() {
				for i := range 5 {
					n.append(feed.PeriodFinal, fmt.Sprint(i), fmt.Sprintf(`{"n":%d}`, i))
				}
			})
		}
		group.Wait()

		page := first.read(start.Next, 3)
		assert.Equal(t, []string{`{"n":0}`, `{"n":1}`, `{"n":2}`}, dataOf(page))
		assert.Equal(t, page.Events[2].ID, page.Next)
		assert.True(t, page.Events[0].Timestamp.Equal(first.clock.Now()))
		page = first.read(page.Next, 3)
		assert.Equal(t, []string{`{"n":3}`, `{"n":4}`}, dataOf(page))
		assert.Equal(t, &feed.Page{Next: page.Next}, first.read(page.Next, 3))
	})
}

func TestTheLogOutlivesAResetAndGoesWithTheBoard(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		s, ctx := site(), t.Context()
		n := newNode(t, s, feed.Options{}, `{}`)
		n.append(feed.PeriodFinal, "week", `{"n":1}`)
		next := n.read("", 0).Next
		require.NoError(t, n.Reset(ctx, "game"))
		n.append(feed.PeriodFinal, "week", `{"n":2}`)
		assert.Equal(t, []string{`{"n":2}`}, dataOf(n.read(next, 0)), "new standings can end the same period again")

		old, err := n.LoadBoard(ctx, "game")
		require.NoError(t, err)
		require.NoError(t, n.DeleteBoard(ctx, "game"))
		err = n.feed.Append(ctx, old, feed.PeriodFinal, "late", func() (any, error) { return 0, nil })
		require.ErrorIs(t, err, store.ErrStale)
		heads, err := s.Heads(ctx, []store.Shard{n.Lasting(old).Shard})
		require.NoError(t, err)
		assert.Zero(t, heads[0].Rev)

		n.NewBoard(t, "game", `{}`)
		for _, cursor := range []string{next, "1", "evt__", n.read("", 0).Next + "1", n.read("", 0).Next[:21] + "7"} {
			_, err = n.feed.Read(ctx, "game", cursor, 0)
			require.ErrorContains(t, err, "not from this board's feed", cursor)
		}
	})
}

func TestAReaderIsToldHowManyEventsWereDropped(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), feed.Options{MaxRankChanges: 2}, `{}`)
	n.append(feed.PeriodFinal, "week", `{"top":[{"player":"ann"}]}`)
	for i := range 200 {
		n.append(feed.RankChanged, fmt.Sprint(i), fmt.Sprintf(`{"player":"p%d"}`, i))
	}
	n.wait(time.Second)
	page := n.read("", 1)
	assert.Equal(t, []string{`{"top":[{"player":"ann"}]}`}, dataOf(page))
	assert.Zero(t, page.Missed)
	page = n.read(page.Next, 0)
	assert.Equal(t, []string{`{"player":"p198"}`, `{"player":"p199"}`}, dataOf(page))
	assert.EqualValues(t, 198, page.Missed)

	n.wait(7*day - time.Minute)
	assert.Len(t, n.read("", 0).Events, 3)
	n.wait(time.Minute)
	assert.Equal(t, &feed.Page{Missed: 201, Next: page.Next}, n.read("", 0))
	assert.Zero(t, n.read(page.Next, 0).Missed)
	n.wait(30 * day)
	assert.Equal(t, []string{"feed/log"}, n.tables(), "only the counters are left")
}

func TestAnEraseReachesEveryEvent(t *testing.T) {
	t.Parallel()
	n, ctx := newNode(t, memstore.New(), feed.Options{}, `{}`), t.Context()
	const final = `{"top":[{"rank":1,"player":"ann","score":9007199254740991.5,"name":"Ann","meta":{"player":"x"}},{"player":"b\"o","name":"Bo"},{"player":null}]}`
	n.append(feed.PeriodFinal, "week", final)
	n.append(feed.RankChanged, "1", `{"player":"ann","rank":1}`)
	assert.Equal(t, []string{final, `{"player":"ann","rank":1}`}, dataOf(n.read("", 0)))

	require.NoError(t, n.Erase(ctx, "game", "ann", ""), "a player who is only in the log exists")
	require.ErrorContains(t, n.Erase(ctx, "game", "ann", ""), "no player")
	n.append(feed.RankChanged, "2", `{"player":"ann","rank":2}`)
	assert.Equal(t, []string{
		`{"top":[{"rank":1,"player":null,"score":9007199254740991.5},{"player":"b\"o","name":"Bo"},{"player":null}]}`,
		`{"player":null,"rank":1}`, `{"player":"ann","rank":2}`,
	}, dataOf(n.read("", 0)))
}

func TestAnEraseDuringAnAppendStopsOnlyAnEventAboutThatPlayer(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), feed.Options{}, `{}`)
	appendWhileErasing := func(erased string) error {
		_, err := n.Patch(t.Context(), "game", erased, rank.Patch{Hidden: new(true)})
		require.NoError(t, err)
		return n.appendWith(feed.PeriodFinal, "week", func() (any, error) {
			return map[string]string{"player": "ann"}, n.Erase(t.Context(), "game", erased, "")
		})
	}
	require.ErrorIs(t, appendWhileErasing("ann"), rank.ErrContended)
	assert.Empty(t, n.read("", 0).Events)
	require.NoError(t, appendWhileErasing("bo"))
	assert.Len(t, n.read("", 0).Events, 1)
}
