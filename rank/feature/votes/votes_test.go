package votes_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/votes"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const day = 24 * time.Hour

func rows(n *webtest.Node, query string) string {
	return webtest.Rows(n.Page("songs/entries?fresh=true&" + query).Entries)
}

func TestFortyCopiesOfAVoteOnTwoNodesCountOnce(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		nodes := []*webtest.Node{webtest.Start(t, site()), webtest.Start(t, site())}
		nodes[0].OK("PUT", "songs", `{"shards":4,"decimals":2}`)
		nodes[0].OK("PUT", "songs/players/hit/votes/bo", nil)
		viewer := nodes[1].Watch("songs/live")

		for _, step := range []struct{ method, want string }{{"PUT", "1 hit 2"}, {"DELETE", "1 hit 1"}} {
			var group sync.WaitGroup
			var counted atomic.Int32
			for i := range 40 {
				group.Go(func() {
					reply := nodes[i%2].Call(step.method, "songs/players/hit/votes/ann", nil)
					if assert.Equal(t, 200, reply.Status, reply.Body) && !strings.Contains(reply.Body, `"duplicate":true`) {
						counted.Add(1)
					}
				})
			}
			group.Wait()
			require.EqualValues(t, 1, counted.Load())
			require.Equal(t, step.want, rows(nodes[0], ""))
			viewer.Shows(step.want)
		}
	})
}

func TestTakingAVoteBackCancelsItInEveryWindowThatCountedIt(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock := ranktest.NewClock(t, "2026-03-08T10:00:00Z")
		n := webtest.Start(t, site(), webtest.At(clock))
		const windows = `{"name":"all"},{"name":"daily","every":"day"},{"name":"hot","last":"72h","step":"1h"},
			{"name":"trend","decay":0.5,"per":"24h"},{"name":"week","sum":"daily","periods":7}`
		n.OK("PUT", "songs", `{"windows":[`+windows+`]}`)
		n.OK("PUT", "songs/players/hit/votes/ann", nil)
		clock.Advance(day)
		n.OK("PUT", "songs", `{"windows":[{"name":"later"},`+windows+`]}`)
		n.OK("PUT", "songs/players/hit/votes/bo", nil)
		require.Equal(t, "1 hit 1.5", rows(n, "window=trend"))

		require.JSONEq(t, `{"player":"hit","score":1,"rank":1}`, n.OK("DELETE", "songs/players/hit/votes/ann", nil).Body)
		for _, window := range []string{"all", "daily", "hot", "trend", "later"} {
			require.Equal(t, "1 hit 1", rows(n, "window="+window), window)
		}
		require.Equal(t, "1 hit 0", rows(n, "window=daily&period=previous"))
		n.Watch("songs/live?window=week").Shows("1 hit 0")
	})
}

func TestAVoteInAResultStands(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock := ranktest.NewClock(t, "2026-03-08T10:00:00Z")
		n := webtest.Start(t, site(), webtest.At(clock))
		n.OK("PUT", "songs", `{"closes_at":"2026-03-09T12:00:00Z","windows":[{"name":"all"},{"name":"daily","every":"day","grace":"1h"}]}`)
		n.OK("PUT", "songs/players/hit/votes/ann", nil)
		clock.Advance(day)
		n.OK("PUT", "songs/players/hit/votes/bo", nil)
		n.Call("DELETE", "songs/players/hit/votes/ann", nil).Refused(409, rank.CodeClosed)

		clock.Advance(3 * time.Hour)
		n.Call("DELETE", "songs/players/hit/votes/bo", nil).Refused(409, rank.CodeClosed)
		n.Call("PUT", "songs/players/hit/votes/cy", nil).Refused(409, rank.CodeClosed)

		n.OK("DELETE", "songs/players/ann", nil)
		require.Equal(t, "1 hit 2", rows(n, ""), "the point stays without the id")
		require.JSONEq(t, `{"total":1,"voters":[{"voter":"bo","voted":true,"at":"2026-03-09T10:00:00Z"}]}`, n.OK("GET", "songs/players/hit/votes", nil).Body)
	})
}

func TestATokenVotesAsItselfAtTheBoardsRate(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site(), webtest.At(ranktest.NewClock(t, "2026-03-08T10:00:00Z")))
		n.OK("PUT", "songs", `{"shards":2,"rate":8}`)
		ann := n.AsPlayer("ann", "songs")
		require.Contains(t, ann.Call("PUT", "songs/players/s0/votes/ann", nil).Refused(403, rank.CodeForbidden), "votes setting")

		n.OK("PUT", "songs", `{"votes":true}`)
		for i := range 8 {
			n.OK("POST", "songs/scores", fmt.Sprintf(`{"player":"s%d","score":0}`, i))
			ann.OK("PUT", fmt.Sprintf("songs/players/s%d/votes/ann", i), nil)
		}
		for i := range 8 { // in her own shard and in the other
			ann.Call("DELETE", fmt.Sprintf("songs/players/s%d/votes/ann", i), nil).Refused(429, rank.CodeRateLimited)
		}
		n.AsPlayer("bo", "songs").OK("PUT", "songs/players/s0/votes/bo", nil)
		require.Contains(t, ann.OK("GET", "songs/players/s0/votes/ann", nil).Body, `"voted":true`)
		require.JSONEq(t, `{"voter":"ann","voted":false}`, ann.OK("GET", "songs/players/s9/votes/ann", nil).Body)
	})
}

func TestATokenVotesOnlyForWhatIsOnTheBoard(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock := ranktest.NewClock(t, "2026-03-08T10:00:00Z")
		n := webtest.Start(t, site(), webtest.At(clock))
		n.OK("PUT", "songs", `{"votes":true,"shards":2,"windows":[{"name":"daily","every":"day"}]}`)
		n.OK("POST", "songs/scores/batch", `{"scores":[{"player":"named","score":0,"name":"Naima"},{"player":"erased","score":0,"name":"Gone"}]}`)
		n.OK("PUT", "songs/players/liked/votes/bo", nil)
		n.OK("DELETE", "songs/players/erased", nil)
		clock.Advance(2 * day)
		n.OK("POST", "songs/scores", `{"player":"scored","score":0}`)

		ann := n.AsPlayer("ann", "songs")
		for _, item := range []string{"rude", "erased", "ann"} {
			ann.Call("PUT", "songs/players/"+item+"/votes/ann", nil).Refused(404, rank.CodeNoPlayer)
			ann.OK("DELETE", "songs/players/"+item+"/votes/ann", nil)
			require.Contains(t, n.OK("GET", "songs/players/"+item+"/votes", nil).Body, `"total":0`)
		}
		for _, item := range []string{"named", "liked", "scored"} {
			ann.OK("PUT", "songs/players/"+item+"/votes/ann", nil)
		}
		require.Equal(t, "1 liked 1, 1 named 1, 1 scored 1", rows(n, ""))
	})
}

func TestVotersAreListedNewestFirstInPages(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		n.OK("PUT", "songs", `{}`)
		for _, voter := range []string{"b", "a%2Fb", "%E6%B5%B7", "a", "c"} {
			n.OK("PUT", "songs/players/hit/votes/"+voter, nil)
		}
		var got []string
		for after := ""; ; {
			var part votes.Voters
			n.OK("GET", "songs/players/hit/votes?limit=2"+after, nil).Into(&part)
			require.Equal(t, 5, part.Total)
			for _, ballot := range part.Voters {
				got = append(got, ballot.Voter)
			}
			if after = "&after=" + part.Next; part.Next == "" {
				break
			}
		}
		require.Equal(t, []string{"c", "a", "海", "a/b", "b"}, got)

		n.Call("GET", "songs/players/hit/votes?after=abc", nil).Refused(400, rank.CodeInvalid)
		require.Contains(t, n.Call("PUT", "songs/players/hit/votes/a%00b", nil).Refused(400, rank.CodeInvalid), "voter")
		n.OK("PUT", "laps", `{"operator":"best"}`)
		require.Contains(t, n.Call("PUT", "laps/players/hit/votes/a", nil).Refused(400, rank.CodeInvalid), "operator")
	})
}

func TestErasingAPlayerLeavesNoVoteByThemOrForThem(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		n.OK("PUT", "songs", `{"shards":2}`)
		var group sync.WaitGroup
		for i := range 250 {
			group.Go(func() {
				assert.Equal(t, 200, n.Call("PUT", fmt.Sprintf("songs/players/s%d/votes/ann", i), nil).Status)
				assert.Equal(t, 200, n.Call("PUT", fmt.Sprintf("songs/players/hit/votes/v%d", i), nil).Status)
			})
		}
		group.Wait()
		n.OK("PUT", "songs/players/s7/votes/anna", nil)

		n.OK("DELETE", "songs/players/ann", nil)
		n.Call("DELETE", "songs/players/ann", nil).Refused(404, rank.CodeNoPlayer)
		n.OK("DELETE", "songs/players/hit", nil)
		require.Equal(t, "1 s7 1, 2 s0 0", rows(n, "limit=2"))

		n.OK("DELETE", "songs/players/anna", nil)
		require.Empty(t, voteTables(t, n))
	})
}

// voteTables lists the tables of voters and the indexes by voter that have any row.
func voteTables(t *testing.T, n *webtest.Node) (tables []store.Row) {
	t.Helper()
	engine := n.Parts.Host
	b, err := engine.LoadBoard(ctx, "songs")
	require.NoError(t, err)
	for shard := range b.Shards {
		for _, prefix := range []string{board.FeaturePrefix, board.OwnedBy("")[:1]} {
			answers, _, err := engine.Shard(b, shard).ReadOrStale(ctx, store.Query{Op: store.List, Limit: 9, Table: store.Table{Name: prefix}})
			require.NoError(t, err)
			tables = append(tables, answers[0].Rows...)
		}
	}
	return tables
}

func TestVotesCastWhileTheirItemIsErasedGoWithIt(t *testing.T) {
	t.Parallel()
	for _, voters := range []int{1, 101} { // more than a step removes
		slow := &ranktest.SlowStore{Store: memstore.New()}
		eraser, other := webtest.Start(t, slow, webtest.Idle), webtest.Start(t, slow.Store)
		other.OK("PUT", "songs", `{}`)
		slow.AtEveryCommit(func() {
			for i := range voters {
				assert.Equal(t, 200, other.Call("PUT", fmt.Sprint("songs/players/hit/votes/v", i), nil).Status)
			}
		}, func(arm func()) {
			other.OK("PUT", "songs/players/hit/votes/ann", nil)
			arm()
			eraser.OK("DELETE", "songs/players/hit", nil)
			if left := rows(other, ""); left != "" { // they came after the erase, and stand
				require.Equal(t, fmt.Sprint("1 hit ", voters), left)
				require.Contains(t, other.OK("GET", "songs/players/hit/votes", nil).Body, fmt.Sprintf(`"total":%d,`, voters))
				other.OK("DELETE", "songs/players/hit", nil)
			}
			require.Empty(t, voteTables(t, other))
		})
	}
}

func TestVotesCastWhileTheirVoterIsErasedGoWithThem(t *testing.T) {
	t.Parallel()
	slow := &ranktest.SlowStore{Store: memstore.New()}
	eraser, other := webtest.Start(t, slow, webtest.Idle), webtest.Start(t, slow.Store)
	other.OK("PUT", "songs", `{"shards":2}`)
	slow.AtEveryCommit(func() {
		for i := range 4 { // in her own shard and in the other
			assert.Equal(t, 200, other.Call("PUT", fmt.Sprintf("songs/players/s%d/votes/ann", i), nil).Status)
		}
		assert.Equal(t, 200, other.Call("POST", "songs/scores", `{"player":"ann","score":5}`).Status)
	}, func(arm func()) {
		other.OK("PUT", "songs/players/s0/votes/ann", nil)
		arm()
		eraser.OK("DELETE", "songs/players/ann", nil)
		if rows(other, "player=ann") != "" { // her score came after the erase, so the votes may have too
			other.OK("DELETE", "songs/players/ann", nil)
		}
		require.Empty(t, voteTables(t, other))
		require.Empty(t, rows(other, "min_score=1"))
	})
}

func TestATagRanksItemsByTheirVotes(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		n.OK("PUT", "songs", `{"shards":3}`)
		n.OK("POST", "songs/scores/batch", `{"scores":[{"player":"a","score":0,"segments":["jazz"]},{"player":"b","score":0,"segments":["jazz","live"]}]}`)
		for _, vote := range []string{"b/votes/ann", "c/votes/ann", "c/votes/bo"} {
			n.OK("PUT", "songs/players/"+vote, nil)
		}
		require.Equal(t, "1 b 1, 2 a 0", webtest.Rows(n.Page("songs/entries?tag=jazz").Entries))
		require.Equal(t, "1 b 1", rows(n, "tag=jazz&tag=live"))
		n.OK("DELETE", "songs/players/b?segment=jazz", nil)
		require.Equal(t, "1 a 0", rows(n, "tag=jazz"))
		require.Equal(t, "1 c 2, 2 b 1, 3 a 0", rows(n, ""))
	})
}
