package web_test

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// FuzzQuery checks that any query for entries is refused as the client's fault,
// or gets true rows in order: with plain filters, just those that a loop picks.
func FuzzQuery(f *testing.F) {
	node := webtest.Start(f, memstore.New())
	node.OK("PUT", "game", `{"shards":3,"windows":[{"name":"all"},{"name":"daily","every":"day"}]}`)
	var all []rank.Entry
	for i := range 15 {
		e := rank.Entry{Rank: 1 + i/2*2, Player: string(rune('a' + i)), Score: rank.Number(fmt.Sprint(4 - i/2))}
		node.OK("POST", "game/scores", map[string]any{"player": e.Player, "score": e.Score, "segments": []string{"eu", "us"}})
		all = append(all, e)
	}
	for _, seed := range []string{
		"", "limit=3&offset=2", "min_rank=2&max_rank=9&offset=1", "min_score=-1.5&max_score=3e0&fresh=true", "min_score=2&max_score=1",
		"player=c&player=%6f&player=c&player=nobody&min_rank=4", "segment=eu&segment=us&limit=2", "tag=eu&max_rank=5",
		"window=daily&period=2026-03-08", "after=" + node.Page("game/entries?limit=3").Next, "limit=0", "limit=1&limit=2", "a;b=%zz",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		request, reply := httptest.NewRequest(http.MethodGet, "/v1/boards/game/entries", nil), httptest.NewRecorder()
		request.URL.RawQuery = query
		request.Header.Set("Authorization", "Bearer "+webtest.AdminKey)
		node.Parts.ServeHTTP(reply, request)
		var got struct {
			rank.Page
			Error rank.Error `json:"error"`
		}
		require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &got))
		if reply.Code != http.StatusOK {
			require.Equal(t, 4, reply.Code/100, reply.Body.String())
			require.NotEmpty(t, got.Error.Message)
			return
		}

		values, err := url.ParseQuery(query)
		require.NoError(t, err)
		if want, ok := picked(all, values); ok {
			require.Equal(t, webtest.Rows(want), webtest.Rows(got.Entries))
		} else if !values.Has("window") {
			shown := slices.DeleteFunc(slices.Clone(all), func(e rank.Entry) bool {
				return !slices.ContainsFunc(got.Entries, func(g rank.Entry) bool { return g.Player == e.Player })
			})
			require.Equal(t, webtest.Rows(shown), webtest.Rows(got.Entries))
		}
	})
}

// picked filters rows by a query, if it has only the parameters that need no board.
func picked(all []rank.Entry, values url.Values) (rows []rank.Entry, ok bool) {
	players := slices.Compact(slices.Sorted(slices.Values(values["player"])))
	n := map[string]float64{
		"limit": float64(cmp.Or(len(players), 10)), "offset": 0, "min_rank": 1, "max_rank": math.Inf(1), "min_score": math.Inf(-1), "max_score": math.Inf(1),
	}
	for name := range values {
		if name == "player" || name == "fresh" {
			continue
		}
		// A longer number, or one that small, is not the same as a double.
		number, err := strconv.ParseFloat(values.Get(name), 64)
		if _, known := n[name]; !known || err != nil || len(values.Get(name)) > 15 || number == 0 && len(values.Get(name)) > 5 {
			return nil, false
		}
		n[name] = number
	}
	for _, e := range all {
		score, _ := strconv.ParseFloat(string(e.Score), 64)
		if rank := float64(e.Rank); n["min_rank"] <= rank && rank <= n["max_rank"] && n["min_score"] <= score && score <= n["max_score"] &&
			(len(players) == 0 || slices.Contains(players, e.Player)) {
			rows = append(rows, e)
		}
	}
	rows = rows[min(int(n["offset"]), len(rows)):]
	return rows[:min(int(n["limit"]), len(rows))], true
}
