package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// startContest runs a node whose board has two songs. If withHidden is set, the board
// also has a hidden one, which is first, has ann's vote, and has a segment and a day to itself.
func startContest(t *testing.T, clock *ranktest.Clock, shards int, withHidden bool) *webtest.Node {
	n := webtest.Start(t, memstore.New(), webtest.At(clock))
	n.OK("PUT", "contest", fmt.Sprintf(`{"public":true,"votes":true,"shards":%d,"tiebreak":"asc","history":5,"closes_at":"2026-03-10T12:10:00Z",
		"windows":[{"name":"all"},{"name":"daily","every":"day"}]}`, shards))
	n.OK("POST", "contest/scores", `{"player":"one","score":5,"segments":["pop"]}`)
	n.OK("POST", "contest/scores", `{"player":"two","score":3,"segments":["pop"]}`)
	if withHidden {
		n.OK("POST", "contest/scores", `{"player":"secret","score":70,"tiebreak":4,"name":"Secret","segments":["pop","jazz"]}`)
		n.OK("POST", "contest/scores", `{"player":"secret","score":7,"at":"2026-03-08T12:00:00Z"}`)
		n.OK("PUT", "contest/players/secret/votes/ann", nil)
		n.OK("PATCH", "contest/players/secret", `{"hidden":true,"location":{"lat":1,"lon":2}}`)
	}
	return n
}

func TestWithoutAKeyAHiddenPlayerLooksUnknown(t *testing.T) {
	t.Parallel()
	calls := []string{
		"GET entries", "GET entries?player=secret&player=one", "GET entries?segment=jazz", "GET entries?tag=jazz",
		"GET entries?segment=pop&segment=jazz", "GET entries?min_score=50", "GET entries?window=daily&period=2026-03-08",
		"GET entries?near_player=secret&radius_km=5", "GET periods?window=daily", "GET segments", "GET hidden",
		"GET draw?count=3&seed=1", "GET draw?player=secret&seed=1", "GET activity?window=daily", "GET distribution",
		"GET players/one?around=2", "GET players/secret", "GET players/secret?around=2", "GET players/secret?segment=jazz",
		"GET players/secret/history", "GET players/secret/location", "GET players/secret/lists", "GET players/secret/answers",
		"GET players/secret/votes", "GET players/secret/votes/ann", "GET players/secret/votes/bo",
		"PUT players/secret/votes/ann", "PUT players/secret/votes/bo", "PUT players/secret/votes/bo?rank=false",
		"DELETE players/secret/votes/ann", "DELETE players/secret/votes/bo",
	}
	for _, shards := range []int{1, 3} {
		for _, wait := range []time.Duration{0, 20 * time.Minute} { // the board is open, or has closed
			clock := ranktest.NewClock(t, "2026-03-10T12:00:00Z")
			with, without := startContest(t, clock, shards, true), startContest(t, clock, shards, false)
			clock.Advance(wait)
			for _, player := range []string{"", "ann", "bo"} {
				as := func(n *webtest.Node) webtest.Client {
					if player == "" {
						return n.As("")
					}
					return n.AsPlayer(player, "contest")
				}
				hidden, unknown := as(with), as(without)
				for _, call := range calls {
					method, path, _ := strings.Cut(call, " ")
					want, got := unknown.Call(method, "contest/"+path, nil), hidden.Call(method, "contest/"+path, nil)
					assert.Equal(t, fmt.Sprint(want.Status, want.Body), fmt.Sprint(got.Status, got.Body), "%s as %q, %d shards, after %s", call, player, shards, wait)
				}
				isMe := func(f webtest.Frame) bool { return f.Type == "me" }
				const live = "contest/live?me=secret"
				assert.Equal(t, unknown.Watch(live).Until(isMe).Text, hidden.Watch(live).Until(isMe).Text)
			}

			// No token's vote was counted, and ann's was taken back unless the board had closed.
			want := map[bool]string{true: "1 secret 77", false: "1 secret 78"}[wait == 0]
			with.OK("PATCH", "contest/players/secret", `{"hidden":false}`)
			require.Equal(t, want, webtest.Rows(with.Page("contest/entries?limit=1").Entries))
		}
	}
}

func TestAKeyVotesForAHiddenPlayer(t *testing.T) {
	t.Parallel()
	n := startContest(t, ranktest.NewClock(t, "2026-03-10T12:00:00Z"), 1, true)
	require.JSONEq(t, `{"player":"secret","score":79,"tiebreak":4,"rank":null}`, n.OK("PUT", "contest/players/secret/votes/bo", nil).Body)
	require.Contains(t, n.OK("GET", "contest/players/secret/votes/bo", nil).Body, `"voted":true`)
	require.JSONEq(t, `{"player":"secret","score":78,"tiebreak":4,"rank":null}`, n.OK("DELETE", "contest/players/secret/votes/bo", nil).Body)
}
