package web_test

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/webtest"
)

// announce sends a request's headers, promises a body, never sends it, and returns the reply's status.
func announce(t *testing.T, c webtest.Client, method, path string, length int64) int {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(c.URL, "http://"))
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.SetDeadline(time.Now().Add(webtest.Patience)))
	if !strings.HasPrefix(path, "/") {
		path = "/v1/boards/" + path
	}
	head := fmt.Sprintf("%s %s HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n", method, path, length)
	if c.Credential != "" {
		head += "Authorization: Bearer " + c.Credential + "\r\n"
	}
	_, err = io.WriteString(conn, head+"\r\n")
	require.NoError(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err, "%s %s waits for its body", method, path)
	defer response.Body.Close()
	return response.StatusCode
}

func TestEveryRouteChecksAccessAndLengthBeforeItReadsABody(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	routes := node.Parts.Routes()
	for i, rule := range allAccessRules {
		r := routes[slices.IndexFunc(routes, func(r web.Route) bool { return r.Method+" "+r.Path == rule.route })]
		if r.MaxBody == 0 || rule.narrow {
			continue
		}
		on := func(board string) string {
			return strings.NewReplacer(":board", board, ":player", "ann").Replace(cmp.Or(rule.path, r.Path))
		}
		name, served := fmt.Sprint("board", i), rule.to
		if r.Needs&access.Player != 0 && strings.Contains(r.Path, ":board") && !strings.Contains(r.Path, ":player") {
			served = posters.and(players...) // only the body names the player
		}
		for caller, credential := range rule.stage(t, node, name, true) {
			if c := node.As(credential); slices.Contains(served, caller) {
				require.Equal(t, http.StatusRequestEntityTooLarge, announce(t, c, r.Method, on(name), r.MaxBody+1), "%s: %s", rule.route, caller)
			} else {
				require.Contains(t, []int{http.StatusUnauthorized, http.StatusForbidden}, announce(t, c, r.Method, on(name), 10), "%s: %s", rule.route, caller)
			}
		}
		if strings.Contains(r.Path, ":board/") {
			require.Equal(t, http.StatusNotFound, announce(t, node.Client, r.Method, on("none"), 10), rule.route)
		}
	}
}

func TestABoardsSettingsRefuseACallerBeforeTheBody(t *testing.T) {
	t.Parallel()
	store := memstore.New()
	node, other := webtest.Start(t, store), webtest.Start(t, store)
	node.OK("PUT", "game", nil)
	nobody, ann := node.As(""), node.AsPlayer("ann", "game")
	require.Equal(t, http.StatusNotFound, announce(t, nobody, "POST", "none/guests", 10))
	require.Equal(t, http.StatusForbidden, announce(t, nobody, "POST", "game/guests", 10))
	require.Equal(t, http.StatusForbidden, announce(t, ann, "POST", "game/scores", 10))
	require.Equal(t, http.StatusForbidden, announce(t, ann, "POST", "game/scores/batch", 10))

	other.OK("PUT", "game", `{"guests":true}`)
	nobody.OK("POST", "game/guests", `{"name":"Gus"}`)
	other.OK("PUT", "game", `{"submit":"scores"}`)
	ann.OK("POST", "game/scores", `{"score":1}`)
}

func TestTheLargestValidBodiesFitTheirRoutes(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "game", `{"guests":true}`)
	id := func(letter rune) string { return `"` + strings.Repeat(fmt.Sprintf(`\u%04x`, letter), 128) + `"` }
	name := `"` + strings.Repeat(`\ud83d\ude00`, 100) + `"`
	meta := `{"a":` + strings.Repeat("[", 15) + strings.Repeat("\r\n"+strings.Repeat(" ", 72)+"1,", 490) + "1" + strings.Repeat("]", 15) + "}"
	var segments, boards []string
	for i := range 100 {
		segments, boards = append(segments, id(rune('a'+i%8))), append(boards, fmt.Sprintf(`"%064d"`, i))
	}
	node.OK("POST", "game/guests", `{"name":`+name+`}`)
	node.OK("POST", "game/scores", fmt.Sprintf(`{"player":%s,"id":%[1]s,"score":1,"name":%s,"meta":%s,"segments":[%s]}`, id('p'), name, meta, strings.Join(segments[:8], ",")))
	node.OK("PATCH", "game/players/"+strings.Repeat("p", 128), `{"name":`+name+`,"meta":`+meta+`}`)
	node.OK("POST", "game/players/ann/lists/seen", `{"item":`+id('i')+`,"id":`+id('j')+`}`)
	node.OK("POST", "/v1/tokens", `{"player":`+id('p')+`,"name":`+name+`,"boards":[`+strings.Join(boards, ",")+`]}`)
}

func TestEveryParameterHasALimit(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	refused := func(r web.Route, path, name string) {
		message := node.Call(r.Method, strings.ReplaceAll(path, ":", ""), nil).Refused(http.StatusBadRequest, rank.CodeInvalid)
		require.Contains(t, message, name+" is ")
		require.Contains(t, message, "bytes long; no value")
	}
	for _, r := range node.Parts.Routes() {
		for _, name := range r.Parameters {
			length := 1025
			if name == "token" {
				length = 16<<10 + 1
			}
			refused(r, r.Path+"?"+name+"="+strings.Repeat("0", length), name)
		}
		for part := range strings.SplitSeq(r.Path, "/") {
			if name, isParameter := strings.CutPrefix(part, ":"); isParameter {
				refused(r, strings.Replace(r.Path, part, strings.Repeat("0", 1025), 1), name)
			}
		}
	}
}

func TestTheLongestCursorIsWithinTheLimit(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "game", `{"ties":"first"}`)
	for _, letter := range []string{"é", "ü"} {
		node.OK("POST", "game/scores", map[string]any{"player": strings.Repeat(letter, 64), "score": 1})
	}
	require.Len(t, node.Page("game/entries?after="+url.QueryEscape(node.Page("game/entries?limit=1").Next)).Entries, 1)
}

func TestATokenHasAMinutesLeewayOnNbfOnlyAndNoCrit(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "game", nil)
	call := func(nbf, exp time.Duration, crit any) webtest.Reply {
		token := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
			"boards": []string{"*"}, "nbf": time.Now().Add(nbf).Unix(), "exp": time.Now().Add(exp).Unix(),
		})
		if token.Header["region"] = "eu"; crit != nil {
			token.Header["crit"] = crit
		}
		signed, err := token.SignedString([]byte(webtest.TokenSecret))
		require.NoError(t, err)
		return node.As(signed).Call("GET", "game", nil)
	}
	require.Equal(t, http.StatusOK, call(time.Minute, time.Hour, nil).Status)
	require.Contains(t, call(2*time.Minute, time.Hour, nil).Refused(http.StatusUnauthorized, rank.CodeUnauthorized), "yet")
	call(-time.Hour, -time.Second, nil).Refused(http.StatusUnauthorized, rank.CodeTokenExpired)
	for _, crit := range []any{[]string{"region"}, []string{}, "region"} {
		require.Contains(t, call(0, time.Hour, crit).Refused(http.StatusUnauthorized, rank.CodeUnauthorized), "crit")
	}
}
