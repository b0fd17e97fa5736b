package rank_test

import (
	"context"
	"iter"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// A lossyStore can drop its notices.
type lossyStore struct {
	store.Store
	drop atomic.Bool
}

func (s *lossyStore) Listen(ctx context.Context, receive func(store.Notice), missed func()) {
	s.Store.Listen(ctx, func(n store.Notice) {
		if !s.drop.Load() {
			receive(n)
		}
	}, missed)
}

// A subscriber follows the top two of a board called game, which another node writes.
type subscriber struct {
	*require.Assertions
	t      *testing.T
	writer ranktest.Node
	store  *lossyStore
	next   func() (*rank.Page, error, bool)
	cancel func()
}

func newSubscriber(t *testing.T, site ranktest.Site, settings string) *subscriber {
	t.Helper()
	s := &subscriber{Assertions: require.New(t), t: t, store: &lossyStore{Store: site()}}
	s.writer = ranktest.NewNode(site(), rank.Options{Log: ranktest.Quiet})
	s.writer.NewBoard(t, "game", settings)
	reader := rank.New(s.store, rank.Options{Log: ranktest.Quiet})
	ranktest.Background(t, reader.Run)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	next, stop := iter.Pull2(reader.Subscribe(ctx, "game", rank.View{Limit: 2}))
	s.next, s.cancel = next, cancel
	t.Cleanup(stop)
	return s
}

func (s *subscriber) post(player rank.ID, score rank.Number) {
	s.t.Helper()
	_, err := s.writer.Submit(s.t.Context(), "game", rank.Score{Player: player, Score: score})
	s.NoError(err)
}

// gets checks the next page, and returns how long it took to come.
func (s *subscriber) gets(rows string) time.Duration {
	s.t.Helper()
	began := time.Now()
	page, err, ok := s.next()
	s.True(ok, "the subscription ended")
	s.NoError(err)
	s.Equal(rows, formatEntries(page.Entries))
	return time.Since(began)
}

func (s *subscriber) fails(code rank.Code) time.Duration {
	s.t.Helper()
	began := time.Now()
	_, err, _ := s.next()
	s.True(rank.HasCode(err, code), err)
	return time.Since(began)
}

func TestASubscriberFollowsAnotherNodesWrites(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		s := newSubscriber(t, site, `{"shards":4}`)
		s.gets("")
		s.post("ann", "5")
		s.gets("1.ann:5")
		s.post("bob", "9")
		s.post("ann", "1")
		s.gets("1.bob:9 2.ann:6")

		s.NoError(s.writer.Reset(t.Context(), "game"))
		s.gets("")
		s.store.drop.Store(true)
		s.post("cat", "1")
		s.gets("1.cat:1")

		s.cancel()
		_, _, ok := s.next()
		s.False(ok)
	})
}

// inFakeTime runs a test in which time passes only while every goroutine waits, so delays are exact.
func inFakeTime(t *testing.T, test func(*subscriber)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		memory := memstore.New()
		s := newSubscriber(t, func() store.Store { return memory }, `{}`)
		s.gets("")
		test(s)
	})
}

func TestANoticeWakesASubscriberAndALostOneCostsASecond(t *testing.T) {
	inFakeTime(t, func(s *subscriber) {
		const delay = 300 * time.Millisecond
		postLater := func(score rank.Number) { time.AfterFunc(delay, func() { s.post("ann", score) }) }
		postLater("5")
		s.Equal(delay, s.gets("1.ann:5").Round(100*time.Millisecond))

		s.NoError(s.writer.Reset(s.t.Context(), "game"))
		s.gets("")
		postLater("1")
		s.Equal(delay, s.gets("1.ann:1").Round(100*time.Millisecond), "it follows the board's new shards")

		s.store.drop.Store(true)
		postLater("1")
		s.Equal(time.Second, s.gets("1.ann:2").Round(100*time.Millisecond))
	})
}

func TestASubscriberGetsNoPageThatIsUnchanged(t *testing.T) {
	inFakeTime(t, func(s *subscriber) {
		s.post("ann", "9")
		s.post("bob", "5")
		s.post("cat", "1")
		s.gets("1.ann:9 2.bob:5")
		s.post("cat", "1")
		time.AfterFunc(5*time.Second, s.cancel)
		began := time.Now()
		_, _, ok := s.next()
		s.False(ok)
		s.Equal(5*time.Second, time.Since(began), "it ends as soon as its context does")
	})
}

func TestASubscriberRetriesOnceASecondUntilADeletedBoardIsBack(t *testing.T) {
	inFakeTime(t, func(s *subscriber) {
		s.NoError(s.writer.DeleteBoard(s.t.Context(), "game"))
		s.fails(rank.CodeNoBoard)
		s.writer.NewBoard(s.t, "other", `{}`)
		s.Equal(time.Second, s.fails(rank.CodeNoBoard).Round(100*time.Millisecond))

		s.writer.NewBoard(s.t, "game", `{}`)
		s.gets("")
	})
}
