package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/webtest"
)

// scopedKey returns the client with a new key for some patterns, which spaces separate.
func scopedKey(admin webtest.Client, name, boards string, may ...string) webtest.Client {
	var made access.KeyInfo
	admin.OK("POST", "/v1/keys", access.KeySpec{Name: name, Boards: strings.Fields(boards), May: may}).Into(&made)
	return admin.As(made.Key)
}

func withToken(maker webtest.Client, body string) webtest.Client {
	var issued access.Token
	maker.OK("POST", "/v1/tokens", body).Into(&issued)
	return maker.As(issued.Token)
}

func keysOf(admin webtest.Client) []access.KeyInfo {
	var list struct {
		Keys []access.KeyInfo `json:"keys"`
	}
	admin.OK("GET", "/v1/keys", nil).Into(&list)
	return list.Keys
}

func TestAKeyWorksAtOnceOnEveryNodeAndEndsWithItsTokensAndSockets(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		rarePings := func(o *webtest.Options) { o.Hub.Ping = time.Hour }
		one, two := webtest.Start(t, site()), webtest.Start(t, site(), rarePings)
		one.OK("PUT", "sales-1", nil)
		for _, end := range []string{"DELETE /v1/keys/crm", "POST /v1/keys/rotate"} {
			crm := scopedKey(one.Client, "crm", "sales-*", "tokens")
			require.Nil(t, keysOf(two.Client)[0].LastUsedAt, "an earlier key of this name was used")
			token, key := two.As(withToken(crm, `{"boards":["sales-*"]}`).Credential), two.As(crm.Credential)
			sockets, bystander := []webtest.Socket{token.Watch("sales-1/live"), key.Watch("sales-1/live")}, two.Watch("sales-1/live")
			require.WithinDuration(t, time.Now(), *keysOf(one.Client)[0].LastUsedAt, time.Minute)

			method, path, _ := strings.Cut(end, " ")
			one.OK(method, path, nil)
			crm.Call("GET", "sales-1", nil).Refused(401, rank.CodeUnauthorized)
			for _, socket := range sockets {
				require.Equal(t, websocket.StatusCode(4401), socket.Closed())
			}
			require.Empty(t, keysOf(two.Client))

			scopedKey(one.Client, "crm", "sales-*", "tokens")
			require.Contains(t, key.Call("GET", "sales-1", nil).Refused(401, rank.CodeUnauthorized), "withdrawn")
			require.Contains(t, token.Call("GET", "sales-1", nil).Refused(401, rank.CodeUnauthorized), "withdrawn")
			one.OK("DELETE", "/v1/keys/crm", nil)
			one.OK("POST", "sales-1/scores", `{"player":"ann","score":1,"id":"once"}`)
			bystander.Shows("1 ann 1")
		}
	})
}

func TestOnlyAHashOfAKeyIsStored(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	key := scopedKey(node.Client, "crm", "*", "read")
	key.OK("GET", "/v1/boards", nil)
	secret, catalog := strings.TrimPrefix(key.Credential, "rck_"), node.Parts.Host.Catalog()
	require.NotContains(t, node.OK("GET", "/v1/keys", nil).Body+node.OK("GET", "/v1/audit", nil).Body, secret)
	answers, err := catalog.Read(t.Context(), store.Query{Op: store.Get, Table: store.Table{Name: "keys/records"}, ID: "crm"})
	require.NoError(t, err)
	require.Contains(t, answers[0].Value, "hash")
	require.NotContains(t, answers[0].Value, secret)
	node.As("").Call("GET", "game/live?token="+key.Credential, nil).Refused(401, rank.CodeUnauthorized)
}

func TestKeysAreCheckedAndMadeOnceEach(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	nodes := []*webtest.Node{webtest.Start(t, s), webtest.Start(t, s)}
	for body, cause := range map[string]string{
		`{"boards":["a"],"may":["read"]}`:                "name",
		`{"name":"admin","boards":["a"],"may":["read"]}`: "audit log",
		`{"name":"k","may":["read"]}`:                    "boards is required",
		`{"name":"k","boards":["*-eu"],"may":["read"]}`:  `"*-eu"`,
		`{"name":"k","boards":["a"],"may":[]}`:           "may is required",
		`{"name":"k","boards":["a"],"may":["admin"]}`:    "the choices are",
	} {
		require.Contains(t, nodes[0].Call("POST", "/v1/keys", body).Refused(400, rank.CodeInvalid), cause)
	}
	nodes[0].Call("DELETE", "/v1/keys/k", nil).Refused(404, access.CodeNoKey)

	const names = 250 // more than a node reads at once
	var group sync.WaitGroup
	var made sync.Map
	for i := range 2 * names {
		group.Go(func() {
			if key, err := nodes[i%2].Parts.Keys.Create(t.Context(), access.KeySpec{Name: fmt.Sprint("k", i/2), Boards: rank.Patterns{"*"}, May: []string{"read"}}); err == nil {
				made.Store(key.Key, key.Name)
			}
		})
	}
	group.Wait()
	count := 0
	for key, name := range made.Range {
		caller, err := nodes[0].Parts.Keys.Identify(key.(string))
		require.NoError(t, err)
		require.Equal(t, name, caller.Key)
		count++
	}
	require.Equal(t, names, count)
	require.Len(t, keysOf(nodes[1].Client), names)
	nodes[0].Call("POST", "/v1/keys", `{"name":"k1","boards":["a"],"may":["read"]}`).Refused(409, access.CodeKeyExists)
}

func TestAKeyThatPostsChangesOnlyWhatItSent(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "cup", `{"history":"all","submit":"scores"}`)
	mine, theirs := scopedKey(node.Client, "mine", "cup", "post"), scopedKey(node.Client, "theirs", "cup", "post")
	mine.OK("POST", "cup/scores", `{"player":"ann","score":1,"id":"s"}`)
	mine.OK("POST", "cup/matches", `{"id":"m","players":[{"player":"ann","score":2},{"player":"bo","score":1}]}`)
	mine.OK("POST", "cup/import?id=i", "player,score,id\ncy,1,r")
	require.Equal(t, 4, strings.Count(node.OK("GET", "cup/scores", nil).Body, `"key":"mine"`))
	require.Contains(t, node.OK("GET", "cup/imports", nil).Body, `"key":"mine"`)
	node.AsPlayer("di", "cup").OK("POST", "cup/scores", `{"score":7,"id":"t"}`)
	mine.Call("DELETE", "cup/players/di/scores/t?own=true", nil).Refused(403, rank.CodeForbidden)

	for _, change := range [][3]string{
		{"PUT", "cup/players/ann/scores/s", `{"score":5}`},
		{"DELETE", "cup/players/ann/scores/s"},
		{"DELETE", "cup/matches/m"},
		{"PUT", "cup/players/cy/scores/r", `{"score":5}`},
		{"POST", "cup/import?id=j&replaces=i", "player,score\ncy,2"},
		{"DELETE", "cup/imports/j"},
	} {
		before := everything(t, node)
		theirs.Call(change[0], change[1], change[2]).Refused(403, rank.CodeForbidden)
		require.Equal(t, before, everything(t, node), change)
		mine.OK(change[0], change[1], change[2])
	}
	require.Equal(t, "1 di 7", webtest.Rows(node.Page("cup/entries").Entries))

	mine.OK("POST", "cup/import?id=k", "player,score\ncy,3")
	manager := scopedKey(node.Client, "manager", "cup", "manage")
	manager.OK("POST", "cup/import?id=l&replaces=k", "player,score\ncy,4")
	scopedKey(node.Client, "mod", "cup", "moderate").Call("DELETE", "cup/imports/l", nil).Refused(403, rank.CodeForbidden)
	node.As(webtest.WriteKey).OK("DELETE", "cup/imports/l", nil)
}

func TestAKeyLearnsNothingThatItMayNotRead(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	for _, board := range []string{"sales", "sales-1", "salesman", "secret"} {
		node.OK("PUT", board, nil)
	}
	node.OK("PUT", "open", `{"public":true}`)
	node.OK("POST", "sales-1/scores", `{"player":"p1","score":9,"name":"Zoë Secret"}`)
	poster, reader := scopedKey(node.Client, "poster", "sales-*", "post"), scopedKey(node.Client, "reader", "sales-* sales", "read")
	keeper := scopedKey(node.Client, "keeper", "sales-1", "read", "post")

	const file = "player,name,score\np2,Zoe Secret,1"
	require.Contains(t, keeper.OK("POST", "sales-1/import?preview=true", file).Body, "p1")
	require.NotContains(t, poster.OK("POST", "sales-1/import", file).Body, "p1")

	node.OK("PATCH", "sales-1/players/p1", `{"hidden":true}`)
	require.Contains(t, keeper.OK("GET", "sales-1/players?name=zoe", nil).Body, "p1")
	require.NotContains(t, reader.OK("GET", "sales-1/players?name=zoe", nil).Body, "p1")

	listed := func(c webtest.Client) (names []string) {
		for after, more := "", true; more; {
			var list rank.BoardList
			c.OK("GET", "/v1/boards?limit=1"+after, nil).Into(&list)
			names, after, more = append(names, list.Boards[0].Name), "&after="+list.Next, list.Next != ""
		}
		return names
	}
	require.Equal(t, []string{"open"}, listed(poster))
	require.Equal(t, []string{"open", "sales", "sales-1"}, listed(reader))
	require.Equal(t, []string{"open", "sales", "sales-1", "salesman"}, listed(withToken(node.Client, `{"boards":["sales*"]}`)))
	for _, board := range []string{"secret", "missing"} {
		poster.Call("POST", board+"/scores", `{"player":"a","score":1}`).Refused(403, rank.CodeForbidden)
	}
}

func TestAKeyCannotWidenItsOwnReach(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "exam", `{"public":true}`)
	node.OK("PUT", "exam/questions/q1", question(""))
	all := scopedKey(node.Client, "all", "class-* cup", "read", "post", "moderate", "tokens", "manage")
	require.Equal(t, http.StatusCreated, all.Call("PUT", "class-1", nil).Status)
	all.Call("PUT", "classy", nil).Refused(403, rank.CodeForbidden)
	all.Call("POST", "class-1/quiz/copy", `{"from":"exam"}`).Refused(403, rank.CodeForbidden)
	all.Call("PUT", "class-1/webhooks/out", refusedHook).Refused(403, rank.CodeForbidden)
	all.Call("POST", "/v1/keys", `{"name":"more","boards":["cup"],"may":["read"]}`).Refused(403, rank.CodeForbidden)
	for _, boards := range []string{`"*"`, `"class*"`, `"cup*"`, `"cup","exam"`} {
		all.Call("POST", "/v1/tokens", `{"boards":[`+boards+`]}`).Refused(403, rank.CodeForbidden)
	}
	all.OK("POST", "/v1/tokens", `{"boards":["class-*","class-1*","class-2","cup"],"player":"ann"}`)
}

func TestATokensSegmentsAreAddedToItsScores(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "game-1", `{"submit":"scores"}`)
	ann := withToken(node.Client, `{"boards":["game-*"],"player":"ann","segments":["kr",7]}`)
	ann.OK("POST", "game-1/scores", `{"score":1}`)
	ann.OK("POST", "game-1/scores/batch", `{"scores":[{"score":2}]}`)
	ann.OK("POST", "/v1/scores", `{"scores":[{"board":"game-1","score":4}]}`)
	ann.Call("POST", "game-1/scores", `{"score":8,"segments":["us"]}`).Refused(403, rank.CodeForbidden)
	for _, segment := range []string{"kr", "7"} {
		require.Equal(t, "1 ann 7", webtest.Rows(node.Page("game-1/entries?segment="+segment).Entries))
	}
	node.Call("POST", "/v1/tokens", `{"boards":["*"],"segments":[1,2,3,4,5,6,7,8,9]}`).Refused(400, rank.CodeInvalid)
}

func TestATokensSegmentsAreAddedToItsQuizAnswers(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	for i, settings := range []string{`{}`, `{"history":"all"}`, `{"teams":{"operator":"sum"}}`} {
		board := fmt.Sprint("quiz", i)
		node.OK("PUT", board, settings)
		node.OK("PUT", board+"/questions/own-pace", question(""))
		openQuestion(node.Client, board)
		for _, player := range []string{"ann", "bo"} {
			phone := withToken(node.Client, `{"boards":["*"],"player":"`+player+`","team":"red","segments":["7b","north","7b"]}`)
			phone.OK("POST", board+"/questions/own-pace/answers", `{"choice":1}`)
			phone.OK("POST", board+"/questions/q1/answers", `{"choice":1}`)
		}
		rows := func(segment string) string {
			return webtest.Rows(node.Page(board + "/entries?fresh=true&segment=" + segment).Entries)
		}
		node.OK("POST", board+"/questions/q1/close", nil)
		require.Equal(t, "1 ann 20, 1 bo 20", rows("7b"), settings)

		node.OK("DELETE", board+"/players/bo?segment=north", nil)
		node.OK("POST", board+"/questions/q1/regrade", `{"answer":0}`)
		require.Equal(t, "1 ann 10, 1 bo 10", rows("7b"), settings)
		require.Equal(t, "1 ann 10", rows("north"), settings)
	}
	require.Equal(t, "1 red 20", webtest.Rows(node.Page("quiz2/entries?fresh=true&of=teams").Entries))
}

// BenchmarkCheckAKey measures what a score's path spends on its caller.
func BenchmarkCheckAKey(b *testing.B) {
	node := webtest.Start(b, memstore.New(), webtest.Idle)
	board := &rank.Board{}
	board.Name = "sales-1"
	for name, key := range map[string]string{"write": webtest.WriteKey, "scoped": scopedKey(node.Client, "crm", "a b sales-*", "post").Credential} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if caller, err := node.Parts.Keys.Identify(key); err != nil || !caller.MayOn(board, access.Post) {
					b.Fatal(err)
				}
			}
		})
	}
}
