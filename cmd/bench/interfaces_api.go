package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/golang-jwt/jwt/v5"
)

// calls times the HTTP API: reads of the board, then one new player's calls from their first score until they are
// erased.
func (t *interfaceTimer) calls(ctx context.Context, r *runner) error {
	c, err := dial(ctx, t.node.Addr())
	if err != nil {
		return err
	}
	defer c.close()
	n, f := len(t.standings), fmt.Sprintf
	middle, next := t.halfway(ctx)
	placed := f(`"rank":%d,"player":"%s","score":%d\b`, middle.Rank, middle.Player, middle.Score)
	rows := func(rows int) string { return f(`\[({"rank":[^}]*},?){%d}\]`, rows) }
	var gains, refunds []entry
	for i := range minPlayers {
		player := playerID(i * n / minPlayers)
		gains, refunds = append(gains, entry{Player: player, Score: 1}), append(refunds, entry{Player: player, Score: -1})
	}
	friends := strings.Join(each(gains, func(e entry) string { return "player=" + e.Player }), "&")
	const me, question = "/players/visitor", "/questions/tour"
	token := sign(tokenSecret, jwt.MapClaims{"boards": []string{"*"}, "sub": "visitor"})
	cases := []struct{ what, request, body, want string }{
		{"Change the settings", "PUT ", `{"public":true,"guests":true,"history":10}`, `"history":10`},
		{"Read the settings", "GET ", "", `"public":true`},
		{"List the boards", "GET /v1/boards", "", `"name":"arcade"`},
		{"Make a token", "POST /v1/tokens", `{"boards":["arcade"]}`, `"token":"ey`},
		{"Join as a guest", "POST /guests", `{"name":"Ann"}`, `"player":"guest-`},
		{"Metrics", "GET /metrics", "", `rankcast_`},
		{"Top 10", "GET /entries", "", t.pageFrom(0)},
		{"Top 100, fresh", "GET /entries?limit=100&fresh=true", "", rows(100)},
		{"A page half-way down", f("GET /entries?offset=%d", n/2), "", t.pageFrom(n / 2)},
		{"The next, by after", "GET /entries?after=" + next, "", t.pageFrom(n/2 + 1)},
		{"The last page", f("GET /entries?offset=%d", n-10), "", t.pageFrom(n - 10)},
		{"From a rank", f("GET /entries?min_rank=%d", middle.Rank), "", t.pageFrom(middle.Rank - 1)},
		{"From a score", f("GET /entries?max_score=%d", middle.Score), "", t.pageFrom(middle.Rank - 1)},
		{"100 friends", "GET /entries?" + friends, "", rows(100)},
		{"A rank and percentile", "GET /players/" + middle.Player, "", placed + `.*"percentile":\d`},
		{"Around me", "GET /players/" + middle.Player + "?around=5", "", placed + ".*" + rows(11)},
		{"Distribution", "GET /distribution", "", f(`"total":%d,"buckets":\[{`, n)},
		{"A draw of 10", "GET /draw?count=10", "", rows(10)},
		{"A draw from the lower half", f("GET /draw?count=10&max_score=%d", middle.Score), "", f(`"pool":%d\b`, n-middle.Rank+1)},
		{"A batch of 100 scores", "POST /scores/batch", t.board.encode(gains), `("rank":\d+.*){100}"failed":0`},
		{"A batch of 100 refunds, no ranks", "POST /scores/batch?rank=false", t.board.encode(refunds), `"failed":0`},
		{"A new player's score", "POST /scores", f(`{"player":"visitor","score":%d,"segments":["kr","red"]}`, middle.Score), f(`"rank":%d\b`, middle.Rank)},
		{"List the segments", "GET /segments", "", `"kr".*"red"`},
		{"A segment", "GET /entries?segment=kr", "", `"total":1,.*"visitor"`},
		{"Two tags", "GET /entries?tag=kr&tag=red", "", `"rank":1,"player":"visitor"`},
		{"Leave a segment", "DELETE " + me + "?segment=kr", "", ""},
		{"Change a profile", "PATCH " + me, `{"name":"Vi","meta":{"level":3}}`, `"name":"Vi"`},
		{"Hide", "PATCH " + me, `{"hidden":true}`, `"hidden":true`},
		{"List the hidden", "GET /hidden", "", `"total":1,.*"visitor"`},
		{"Unhide", "PATCH " + me, `{"hidden":false}`, `"hidden":false`},
		{"Correct a score", "PUT " + me + "/score", `{"score":-5}`, ""},
		{"History", "GET " + me + "/history", "", `-5\b`},
		{"Vote", "PUT " + me + "/votes/ann", "", f(`"score":-4,"rank":%d\b`, n+1)},
		{"Read a vote", "GET " + me + "/votes/ann", "", `"voted":true`},
		{"List the voters", "GET " + me + "/votes", "", `"total":1,.*"ann"`},
		{"Take a vote back", "DELETE " + me + "/votes/ann", "", `"score":-5\b`},
		{"Set a location", "PATCH " + me, `{"location":{"lat":51.5,"lon":-0.12}}`, `"visitor"`},
		{"Read a location", "GET " + me + "/location", "", `"lat":51.5\b`},
		{"Nearby", "GET /entries?near_player=visitor&radius_km=10", "", `"total":1,.*"visitor"`},
		{"In a box", "GET /entries?box=51,-1,52,1", "", `"total":1,.*"visitor"`},
		{"Add to a list", "POST " + me + "/lists/unread", `{"item":"news"}`, `"news","score":1\b`},
		{"Read a list", "GET " + me + "/lists/unread", "", `"news","score":1\b`},
		{"Delete a list", "DELETE " + me + "/lists/unread", "", `"total":0\b`},
		{"Write a question", "PUT " + question, `{"prompt":"Even?","choices":["2","3"],"answer":0,"points":1,"hosted":true}`, `"state":"hidden"`},
		{"Open it", "POST " + question + "/open", "", `"state":"open"`},
		{"Answer it", "POST " + question + "/answers", `{"choice":0}`, `"choice":0`},
		{"Close it", "POST " + question + "/close", "", `"counts":\[1,0\]`},
		{"Delete it", "DELETE " + question, "", ""},
		{"Erase a player", "DELETE " + me, "", ""},
		{"Top 10 after that", "GET /entries", "", t.pageFrom(0)},
		{"Turn guests and history off", "PUT ", `{"guests":false,"history":0}`, `"public":true`},
	}
	return t.repeat(r.Rounds, func() {
		for _, use := range cases {
			bearer := adminKey
			method, path, _ := strings.Cut(use.request, " ")
			if strings.HasSuffix(path, "/answers") {
				bearer = token
			}
			if !strings.HasPrefix(path, "/v1/") && path != "/metrics" {
				path = t.board.path + path
			}
			t.time("HTTP", use.what, use.want, func() ([]byte, error) { return c.send(bearer, method, path, use.body) })
		}
	})
}

// sockets times each view until its first frame, and then from a new leader's score until the frame that shows it.
func (t *interfaceTimer) sockets(ctx context.Context, r *runner) error {
	c, err := dial(ctx, t.node.Addr())
	if err != nil {
		return err
	}
	defer c.close()
	half, f := len(t.standings)/2, fmt.Sprintf
	middle, _ := t.halfway(ctx)
	best, _ := t.at(0)
	views := []struct{ what, query, first, wantFirst, second, wantSecond string }{
		{"Top 10", "delta=true", "snapshot", t.pageFrom(0), "delta", `"rank":1,"player":"visitor"`},
		{"Half-way down", f("delta=true&offset=%d", half), "snapshot", t.pageFrom(half), "delta", f(`"rank":%d,"player":"%s"`, middle.Rank+1, middle.Player)},
		{"Own rank", "gap=true&me=" + middle.Player, "me", f(`"rank":%d,`, middle.Rank), "me", f(`"rank":%d,`, middle.Rank+1)},
	}
	return t.repeat(r.Rounds, func() {
		for _, view := range views {
			var v *viewer
			t.time("Socket", view.what+": connect", view.wantFirst, func() (_ []byte, err error) {
				if v, err = upgrade(ctx, t.node.Addr(), t.board.path+"/live?"+view.query); err != nil {
					return nil, err
				}
				return v.nextOfType(view.first)
			})
			t.time("Socket", view.what+": a write to its frame", view.wantSecond, func() ([]byte, error) {
				if _, err := c.send(writeKey, http.MethodPost, t.board.path+"/scores", f(`{"player":"visitor","score":%d}`, best+1)); err != nil {
					return nil, err
				}
				return v.nextOfType(view.second)
			})
			if v != nil {
				v.close()
			}
			t.do(func() error {
				return adminCall(ctx, t.node, http.MethodDelete, t.board.path+"/players/visitor", "", nil)
			})
		}
	})
}
