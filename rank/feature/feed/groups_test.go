package feed_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// byInitial puts the players whose ids start alike in a group for each day, such as "a/02".
func byInitial(t *testing.T) *follower {
	t.Helper()
	n := newNode(t, memstore.New(), feed.Options{}, `{"announce":2,"windows":[{"name":"daily","every":"day"}]}`)
	groupOf := func(player string, at time.Time) string { return player[:1] + at.UTC().Format("/02") }
	n.OnRowChange(func(p *rank.PlayerTx, change rank.RowChange) {
		feed.GroupChanged(p, groupOf(p.ID, time.Unix(change.Slot.Period, 0)))
	})
	n.feed.AnnounceGroups(feed.Groups{
		Enabled: func(b *rank.Board) bool { return b.Title != "no groups" },
		Places: func(ctx context.Context, b *rank.Board, _ int, group string, _ int) (places feed.Places, _ error) {
			page, err := n.Standings().Page(ctx, b, &rank.View{Limit: 100})
			if err != nil {
				return places, err
			}
			for _, e := range page.Entries {
				if groupOf(e.Player, page.StartsAt) == group {
					places.Rows = append(places.Rows, feed.Place{Player: e.Player, Rank: len(places.Rows) + 1})
				}
			}
			places.Until = page.EndsAt
			return places, nil
		},
	})
	return &follower{node: n}
}

func TestEachGroupIsAnnouncedUntilItsPeriodEnds(t *testing.T) {
	t.Parallel()
	f := byInitial(t)
	f.score("bo", 1)
	f.hears(time.Second, "bo 0>1 b/02")
	for i, player := range []string{"al", "amy", "ann"} {
		f.score(player, 10+i)
	}
	f.hears(time.Second, "ann 0>1 a/02, amy 0>2 a/02")
	f.hide("ann", true)
	f.hears(time.Second, "amy 2>1 a/02, al 0>2 a/02, ann 1>0 a/02")
	assert.ElementsMatch(t, []string{"amy 1>0 a/02", "al 2>0 a/02", "bo 1>0 b/02"}, strings.Split(format(f.changes(day)), ", "))
}

func TestAPlayersRanksChainFromOneGroupToTheNext(t *testing.T) {
	t.Parallel()
	f := byInitial(t)
	f.score("ann", 2)
	f.score("al", 1)
	f.hears(time.Second, "ann 0>1 a/02, al 0>2 a/02")
	f.clock.Advance(day)
	f.score("al", 1)

	// The old group's end and the new group's start may come in either order.
	assert.Contains(t, []string{
		"ann 1>0 a/02, al 2>0 a/02, al 0>1 a/03",
		"al 2>1 a/03, ann 1>0 a/02",
	}, format(f.changes(time.Second)))
}

func TestGroupsEndWithAResetOrTheirSetting(t *testing.T) {
	t.Parallel()
	f := byInitial(t)
	f.score("ann", 1)
	f.hears(time.Second, "ann 0>1 a/02")
	require.NoError(t, f.Reset(t.Context(), "game"))
	f.hears(0, "ann 1>0 a/02")

	f.score("bo", 2)
	f.hears(time.Second, "bo 0>1 b/02")
	f.score("cy", 3)
	f.hears(time.Second, "cy 0>1 c/02")
	f.NewBoard(t, "game", `{"title":"no groups"}`)
	f.hears(0, "cy 1>1, bo 1>2")
	f.hears(day, "cy 1>0, bo 2>0")
	f.wait(8 * day)
	assert.Equal(t, []string{"feed/log"}, f.tables())
}
