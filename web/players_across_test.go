package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

var _ = accessRules(
	accessRule{route: "GET /v1/players/:player", to: everyone, path: "/v1/players/ann?boards=:board"}, // each sees only the boards that they may read
	accessRule{route: "PATCH /v1/players/:player", to: moderators, path: "/v1/players/ann?boards=:board", body: `{"hidden":true}`},
	accessRule{route: "DELETE /v1/players/:player", to: moderators, path: "/v1/players/ann?boards=:board&block=true"},
	accessRule{route: "DELETE /v1/players/:player/block", to: moderators, path: "/v1/players/ann/block?boards=:board", prepare: func(admin webtest.Client, board string) {
		admin.OK("DELETE", "/v1/players/ann?block=true&boards="+board, nil)
	}},
	accessRule{route: "GET /v1/players/:player/export", to: moderators, path: "/v1/players/ann/export?boards=:board"},
)

// boardsOf formats the boards of a reply as "a b", followed by any cursor as "> b".
func boardsOf(reply webtest.Reply) string {
	var page struct {
		Boards []struct {
			Board string `json:"board"`
		} `json:"boards"`
		Next string `json:"next"`
	}
	reply.Into(&page)
	var words []string
	for _, b := range page.Boards {
		words = append(words, b.Board)
	}
	if page.Next != "" {
		words = append(words, ">", page.Next)
	}
	return strings.Join(words, " ")
}

func auditOf(node *webtest.Node, board string) string {
	var log struct {
		Entries []struct {
			Action      string `json:"action"`
			Player      string `json:"player"`
			Unconfirmed bool   `json:"unconfirmed"`
		} `json:"entries"`
	}
	node.OK("GET", "/v1/audit?board="+board, nil).Into(&log)
	var entries []string
	for _, e := range log.Entries {
		if entry := strings.TrimSpace(e.Action + " " + e.Player); e.Unconfirmed {
			entries = append(entries, entry+"?")
		} else if strings.HasPrefix(entry, "player.") {
			entries = append(entries, entry)
		}
	}
	return strings.Join(entries, ", ")
}

func TestAPlayerIsShownRenamedAndErasedAcrossBoards(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		node := webtest.Start(t, site())
		for _, board := range []string{"g-1", "g-2", "g-3", "g-list", "g-gone", "g-empty", "other"} {
			node.OK("PUT", board, `{"shards":2}`)
		}
		node.OK("PUT", "g-past", `{"windows":[{"name":"daily","every":"day"}]}`)
		node.OK("POST", "/v1/scores", `{"scores":[{"board":"g-2","player":"bo","score":9},{"board":"g-2","player":"ann","score":5},
			{"board":"g-1","player":"ann","score":7,"segments":["kr"]},{"board":"g-3","player":"bo","score":1},{"board":"other","player":"ann","score":1},
			{"board":"g-past","player":"ann","score":1,"at":"`+time.Now().AddDate(0, 0, -2).Format(time.RFC3339)+`"}]}`)
		node.OK("POST", "g-list/players/ann/lists/seen", `{"item":"song"}`)
		node.OK("PATCH", "g-gone/players/ann", `{"name":"Ann"}`)
		node.OK("DELETE", "g-gone", nil)

		const ann = "/v1/players/ann?boards=g-*"
		require.JSONEq(t, `{"boards":[{"board":"g-1","rank":1,"player":"ann","score":7,"total":1,"percentile":100,"segments":["kr"]},
			{"board":"g-2","rank":2,"player":"ann","score":5,"total":2,"percentile":50,"segments":[]}]}`, node.OK("GET", ann, nil).Body)
		require.Equal(t, "g-1", boardsOf(node.OK("GET", ann+"&segment=kr", nil)))
		require.Empty(t, boardsOf(node.OK("GET", ann+"&window=daily", nil)))
		require.Equal(t, "g-1 g-2 other", boardsOf(node.OK("GET", "/v1/players/ann?boards=other,missing,g-2&boards=g-*", nil)))

		require.Equal(t, "g-1 g-2 g-list g-past", boardsOf(node.OK("PATCH", ann, `{"name":"Annie","hidden":true}`)))
		require.Empty(t, boardsOf(node.OK("GET", ann, nil)))
		node.OK("PATCH", ann, `{"hidden":false}`)
		require.Contains(t, node.OK("GET", "g-2/entries", nil).Body, "Annie")
		require.NotContains(t, node.OK("GET", "g-3/players", nil).Body, "ann")
		require.Equal(t, "player.show ann, player.hide ann", auditOf(node, "g-2"))

		require.Equal(t, "g-1 g-2 g-list g-past", boardsOf(node.OK("DELETE", ann, nil)))
		require.JSONEq(t, `{"boards":[]}`, node.OK("DELETE", ann, nil).Body)
		require.Equal(t, "other", boardsOf(node.OK("GET", "/v1/players/ann/export?boards=*", nil)))
		require.Equal(t, "player.erase, player.show, player.hide", auditOf(node, "g-2"))
		require.Equal(t, "player.change", auditOf(node, "g-gone"))
		require.Empty(t, auditOf(node, "g-3"))
	})
}

func TestBadCallsAcrossBoardsChangeNothing(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New(), webtest.Idle)
	node.OK("PUT", "game", nil)
	node.OK("POST", "game/scores", `{"player":"ann","score":1}`)
	before := everything(t, node)
	for call, cause := range map[string]string{
		"DELETE ann":                       "boards is required",
		"DELETE ann?boards=":               "boards is empty",
		"DELETE ann?boards=game,":          "must be a board's name",
		"DELETE ann?boards=*ame":           "must be a board's name",
		"DELETE ann?boards=*&block=maybe":  "block must be",
		"DELETE ann?boards=*&segment=kr":   "unknown parameter",
		"DELETE a%00b?boards=*&block=true": "player",
		"GET ann/export":                   "boards is required",
		"GET ann?boards=*&segment=%00":     "segment",
		`PATCH ann?boards=* {"team":"x"}`:  "name, meta and hidden",
		`PATCH ann?boards=* {"meta":[]}`:   "meta must be an object",
	} {
		parts := append(strings.Fields(call), "")
		require.Contains(t, node.Call(parts[0], "/v1/players/"+parts[1], parts[2]).Refused(400, rank.CodeInvalid), cause, call)
	}
	require.Equal(t, before, everything(t, node))
}

func TestACallAcrossBoardsCoversOnlyTheCallersOwn(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New(), webtest.Idle)
	for board, public := range map[string]bool{"a-1": false, "a-2": true, "b-1": false, "b-2": true} {
		node.OK("PUT", board, map[string]bool{"public": public})
		node.OK("POST", board+"/scores", `{"player":"ann","score":1}`)
	}
	key := func(may string) webtest.Client {
		var made struct {
			Key string `json:"key"`
		}
		node.OK("POST", "/v1/keys", `{"name":"`+may+`","boards":["a-*"],"may":["`+may+`"]}`).Into(&made)
		return node.As(made.Key)
	}
	const ann = "/v1/players/ann?boards=*"
	moderator := key("moderate")
	require.Equal(t, "a-2 b-2", boardsOf(node.As("").OK("GET", ann, nil)))
	require.Equal(t, "a-2", boardsOf(node.As("").OK("GET", "/v1/players/ann?boards=a-1,a-2", nil)))
	require.Equal(t, "a-2 b-2", boardsOf(key("post").OK("GET", ann, nil)))
	require.Equal(t, "a-2 b-1 b-2", boardsOf(node.AsPlayer("bo", "b-1").OK("GET", ann, nil)))
	require.Equal(t, "a-1 a-2 b-2", boardsOf(moderator.OK("GET", ann, nil)))
	require.Equal(t, "a-1 a-2", boardsOf(moderator.OK("GET", "/v1/players/ann/export?boards=*", nil)))
	require.Equal(t, "a-1 a-2", boardsOf(moderator.OK("DELETE", ann+"&block=true", nil)))
	require.Equal(t, "b-1 b-2", boardsOf(node.OK("GET", ann, nil)))
}

func TestACallCoversAThousandBoardsAndThenGivesNext(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New(), webtest.Idle)
	for i := range rank.MaxBoards + 2 {
		_, _, err := node.Parts.Engine.PutBoard(t.Context(), fmt.Sprintf("g%04d", i), nil)
		require.NoError(t, err)
	}
	for _, board := range []string{"g0000", "g0999", "g1000"} {
		node.OK("POST", board+"/scores", `{"player":"ann","score":1}`)
	}
	require.Empty(t, boardsOf(node.As("").OK("GET", "/v1/players/ann?boards=*", nil)), "a cursor must not name a private board")
	for _, method := range []string{"GET", "DELETE"} {
		require.Equal(t, "g0000 g0999 > g0999", boardsOf(node.OK(method, "/v1/players/ann?boards=g*", nil)))
		require.Equal(t, "g1000", boardsOf(node.OK(method, "/v1/players/ann?boards=g*&after=g0999", nil)))
	}
}

func TestAFailureOnOneBoardSaysWhatWasDoneAndIsSafeToRepeat(t *testing.T) {
	t.Parallel()
	s := &failingStore{Store: memstore.New()}
	node := webtest.Start(t, s, webtest.Idle)
	for _, board := range []string{"a", "b", "c"} {
		node.OK("PUT", board, nil)
		node.OK("POST", board+"/scores", `{"player":"ann","score":1}`)
	}
	const ann = "/v1/players/ann?boards=*&block=true"
	s.failBoard(t, node, "b")
	reply := node.Call("DELETE", ann, nil)
	require.Contains(t, reply.Refused(503, rank.CodeUnavailable), `failed on 1 of 3 boards, and is safe to send again. On board "b"`)
	require.NotEmpty(t, reply.Header.Get("Retry-After"))
	require.Equal(t, "a c", boardsOf(reply))
	require.Contains(t, reply.Body, `"failed":[{"board":"b","error":{"code":"store_unavailable"`)
	require.Equal(t, "player.erase?", auditOf(node, "b"))

	s.prefix.Store(nil)
	require.JSONEq(t, `{"boards":[{"board":"a","blocked":true},{"board":"b","erased":true,"blocked":true},{"board":"c","blocked":true}]}`, node.OK("DELETE", ann, nil).Body)
}
