package rank_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/lists"
	"github.com/rankcast/rankcast/rank/feature/votes"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/ranktest"
)

// players follows the list of players to its end, and sorts it.
func (n *node) players(limit int) (players []string) {
	n.t.Helper()
	for after := ""; ; {
		page, err := n.Players(ctx, n.board().Name, after, limit)
		n.NoError(err)
		n.LessOrEqual(len(page.Entries), limit)
		for _, entry := range page.Entries {
			players = append(players, entry.Player)
		}
		if after = page.Next; after == "" {
			slices.Sort(players)
			return players
		}
	}
}

// use adds a feature to an idle node, and returns it.
func use[F rank.Feature](n *node, feature F) F {
	n.Use(feature)
	return feature
}

func (n *node) addToList(list lists.List, item string) error {
	_, err := use(n, lists.New()).Add(ctx, n.name, list, lists.Change{Item: input.ID(item)})
	return err
}

func TestEveryPlayerOfWhomTheBoardHoldsAnythingIsListedOnce(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		for seed, settings := range []string{`{}`, `{"shards":3,"ties":"first","windows":[{"name":"daily","every":"day"},{"name":"hot","last":"1h"}]}`} {
			n, random := newIdleBoard(t, site, settings), rand.New(rand.NewPCG(uint64(seed), 1))
			voting := use(n, votes.New())
			n.Empty(n.players(10))

			var want []string
			pick := func() string {
				want = append(want, fmt.Sprintf("p%d", random.IntN(700)))
				return want[len(want)-1]
			}
			for range 700 {
				var err error
				switch random.IntN(8) {
				case 0:
					err = n.hide(pick(), true)
				case 1:
					_, err = n.patch(pick(), rank.Patch{Description: rank.Description{Name: new("Somebody")}})
				case 2:
					err = n.addToList(lists.List{Player: pick(), Name: "recent"}, "tea")
				case 3:
					_, err = voting.Cast(ctx, n.name, votes.Vote{Item: pick(), Voter: pick()}, rank.Nothing)
				default:
					_, err = n.try(pick(), `"score":1,`+n.ago([]time.Duration{0, day, 2 * day}[random.IntN(3)]))
				}
				n.NoError(err)
			}
			slices.Sort(want)
			for _, limit := range []int{7, 1000} {
				n.Equal(slices.Compact(slices.Clone(want)), n.players(limit), "%s, %d a page", settings, limit)
			}
			_, err := n.Players(ctx, n.board().Name, "not a cursor", 10)
			n.True(fault.Is(err, fault.Invalid))
		}
	})
}

func TestAGuestWithNoScoreIsForgottenOnceTheirTokenHasEnded(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := newIdleBoard(t, site, `{"shards":2,"guests":true,"windows":[{"name":"daily","every":"day"}]}`)
		peer := n.peer() // if n had the feature, it would list a voter for their vote alone
		voting := use(peer, votes.New())
		n.NoError(peer.put(`{"votes":true}`))
		idle, scorer, voter, returning := ledger.NewGuestID(), ledger.NewGuestID(), ledger.NewGuestID(), ledger.NewGuestID()
		for _, player := range []string{idle, scorer, returning, "guest-of-honour"} {
			n.NoError(n.addToList(lists.List{Player: player, Name: "recent", Own: true}, "tea"))
		}
		n.post(scorer, `"score":0`)
		_, err := voting.Cast(ctx, n.name, votes.Vote{Item: scorer, Voter: voter, Own: true}, rank.Nothing)
		n.NoError(err)
		n.works()

		n.clock.Advance(ledger.GuestLife)
		n.works()
		n.ElementsMatch([]string{idle, scorer, voter, returning, "guest-of-honour"}, n.players(100))
		n.NoError(n.addToList(lists.List{Player: returning, Name: "recent", Own: true}, "cake"))

		n.clock.Advance(day)
		n.works()
		n.ElementsMatch([]string{scorer, returning, "guest-of-honour"}, n.players(100))
		ballot, err := voting.Status(ctx, n.name, votes.Vote{Item: scorer, Voter: voter})
		n.NoError(err)
		n.True(ballot.Voted)
	})
}
