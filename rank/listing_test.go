package rank_test

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/nearby"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/feature/votes"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/catalog"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/standings"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

// listen makes an idle node receive notices, from the moment that it returns.
func (n *node) listen() {
	listening := make(chan struct{})
	ranktest.Background(n.t, func(ctx context.Context) { n.Store().Listen(ctx, n.ChangeFeed().Hear, func() { close(listening) }) })
	<-listening
}

// An interceptedStore calls a hook before each read of a board. The hook can mark the answer as read from a stale copy.
type interceptedStore struct {
	store.Store
	before func([]store.Query) (stale bool)
}

func (s interceptedStore) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	stale := shard != catalog.Shard && s.before(queries)
	answers, head, err := s.Store.Read(ctx, shard, queries)
	head.Stale = stale
	return answers, head, err
}

func (n *node) meddled(before func([]store.Query) (stale bool)) *node {
	return idleNode(n.t, func() store.Store { return interceptedStore{n.site(), before} }, n.clock, n.name)
}

func (n *node) moveTo(lat float64) func(*ledger.PlayerTx) error {
	move, err := nearby.Move(jsontext.Value(fmt.Sprintf(`{"lat":%v,"lon":0}`, lat)))
	n.NoError(err)
	return move
}

// populate puts players in two segments, and on a line that runs north from 10°.
func (n *node) populate(players int) {
	ops := make([]*rank.PlayerOp, players)
	for i := range ops {
		move := n.moveTo(10 + float64(i)/1e4)
		ops[i] = &rank.PlayerOp{Player: fmt.Sprint("p", i), Run: func(p *ledger.PlayerTx) error {
			return cmp.Or(move(p), p.Add(&ledger.Points{Units: int64(i), Segments: []string{"a", "b"}}))
		}}
	}
	n.NoError(n.DoAll(ctx, n.board(), ops...))
}

func (n *node) search(s nearby.Search) *nearby.Page {
	s.RadiusKm = "100"
	page, err := use(n, nearby.New()).Page(n.t.Context(), n.name, s, standings.View{Limit: 1})
	n.NoError(err)
	return page
}

func isLaterPart(queries []store.Query) bool {
	for _, q := range queries {
		if q.Op == store.Range && q.ID != "" {
			return true
		}
	}
	return false
}

func TestWhoeverMovesDuringASearchIsFoundOrTheReplyIsSettling(t *testing.T) {
	t.Parallel()
	for _, hears := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			n, moves := newIdleBoard(t, inMemory(), `{}`), 0
			n.populate(crowded)
			reader := n.meddled(func(queries []store.Query) bool {
				if isLaterPart(queries) { // the ends of the line go to its middle, which has been read
					moves++
					for _, i := range []int{moves, crowded - moves} {
						n.NoError(n.Do(ctx, n.board(), &rank.PlayerOp{Player: fmt.Sprint("p", i), Run: n.moveTo(10.1)}))
					}
				}
				return false
			})
			if hears {
				reader.listen()
			}
			page := reader.search(nearby.Search{Near: "10.1,0"})
			n.Positive(moves)
			if n.Equal(!hears, page.Settling); hears {
				n.Equal(crowded, page.Total)
			}
		})
	}
}

func TestWhoeverLeavesAndReturnsDoesNotCoverForWhoeverRises(t *testing.T) {
	t.Parallel()
	n, leader, away := newIdleBoard(t, inMemory(), `{}`), fmt.Sprint("p", crowded-1), false
	n.populate(crowded)
	reader := n.meddled(func(queries []store.Query) bool {
		if isLaterPart(queries) {
			n.NoError(n.hide(leader, true))
			rise(n, 0)
			away = true
		} else if away {
			n.NoError(n.hide(leader, false))
			away = false
		}
		return false
	})
	reader.listen()
	page, err := reader.read(standings.View{Segments: []string{"a", "b"}, Limit: 1})
	n.NoError(err)
	n.False(page.Settling)
	n.Equal("1.p0:9999", formatEntries(page.Entries))
}

func TestAReplyIsStaleIfAnyOfItsReadsWas(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{"shards":2}`)
	n.populate(200)
	for name, isStale := range map[string]func(*node) bool{
		"far down": func(n *node) bool { return n.page(standings.View{Offset: 100}).Stale },
		"combined": func(n *node) bool { return n.page(standings.View{Segments: []string{"a", "b"}}).Stale },
		"nearby":   func(n *node) bool { return n.search(nearby.Search{Player: "p1"}).Stale },
	} {
		for nth := int64(1); ; nth++ {
			var left atomic.Int64
			reader := n.meddled(func([]store.Query) bool { return left.Add(-1) == 0 })
			left.Store(nth)
			stale := isStale(reader)
			if left.Load() > 0 {
				break
			}
			n.True(stale, "%s, read %d", name, nth)
		}
	}
}

func TestAReplyThatCannotSayStaleIsRefused(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{"history":5}`)
	n.populate(1)
	b, reader := n.board(), n.meddled(func([]store.Query) bool { return true })
	_, err := reader.History(ctx, b.Name, "p0")
	n.ErrorIs(err, batch.ErrOutOfDate)
	_, err = reader.Hidden(ctx, b.Name, "", 1)
	n.ErrorIs(err, batch.ErrOutOfDate)
	_, err = use(reader, votes.New()).Status(ctx, b.Name, votes.Vote{Item: "p0", Voter: "ann"})
	n.ErrorIs(err, batch.ErrOutOfDate)
	_, err = use(reader, votes.New()).Voters(ctx, b.Name, "p0", "", 1)
	n.ErrorIs(err, batch.ErrOutOfDate)
	quizzes := quiz.New()
	quizzes.Register(reader.Host)
	_, err = quizzes.List(ctx, b.Name)
	n.ErrorIs(err, batch.ErrOutOfDate)
}
