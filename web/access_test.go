package web_test

// Every route is called here by every kind of caller, on a public board and on
// a private one. A route with no rule fails the test. A feature gives the rules
// for its routes in a test file of its own, in this package:
//
//	var _ = accessRules(accessRule{
//		route: "POST /v1/boards/:board/questions/:question/answers", to: anyPlayer,
//		path:  ":board/questions/q1/answers", body: `{"choice":1}`,
//		prepare: func(admin webtest.Client, board string) { admin.OK("PUT", board+"/questions/q1", …) },
//	})

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/webtest"
)

// An accessRule says who may call a route. Each caller who may is given a new
// board, where players may post and vote, guests may join, and ann has a score.
type accessRule struct {
	route string // as in Server.Routes
	to    audience

	path    string // if not the route's own; :board is the board, and :player is ann
	body    string
	prepare func(admin webtest.Client, board string)
	status  int // that those who may call get, if not a 2xx
}

// An audience is the callers whom a route serves.
type audience []string

var (
	adminsOnly = audience{"admin key"}
	keysOnly   = audience{"admin key", "write key"}
	annOnly    = append(audience{"ann"}, keysOnly...) // for a call that is made as ann
	anyPlayer  = append(audience{"another player", "guest"}, annOnly...)
	readers    = append(audience{"read token", "token for all boards"}, anyPlayer...) // on a public board, everyone
	everyone   = append(audience{"nobody", "token for another board", "guest of a deleted board"}, readers...)

	// These count as nobody in a read.
	badTokens = audience{"unsigned token", "wrongly signed token", "token of another method", "token with no end", "expired token"}
)

var allAccessRules []accessRule

func accessRules(rules ...accessRule) bool { //nolint:unparam // the result lets a declaration call it
	allAccessRules = append(allAccessRules, rules...)
	return true
}

var _ = accessRules(
	accessRule{route: "GET /healthz", to: everyone},
	accessRule{route: "GET /readyz", to: everyone},
	accessRule{route: "POST /v1/tokens", to: keysOnly, body: `{"boards":["*"]}`},
	accessRule{route: "POST /v1/keys/rotate", to: adminsOnly, status: http.StatusBadRequest},

	accessRule{route: "GET /v1/boards", to: everyone},
	accessRule{route: "GET /v1/boards/:board", to: readers},
	accessRule{route: "PUT /v1/boards/:board", to: adminsOnly, body: `{"title":"Changed"}`},
	accessRule{route: "DELETE /v1/boards/:board", to: adminsOnly},
	accessRule{route: "DELETE /v1/boards/:board/windows/:window", to: adminsOnly, path: ":board/windows/daily"},
	accessRule{route: "DELETE /v1/boards/:board/scores", to: adminsOnly},

	accessRule{route: "POST /v1/boards/:board/scores", to: annOnly, body: `{"player":"ann","score":1}`},
	accessRule{route: "POST /v1/boards/:board/scores/batch", to: anyPlayer, body: `{"scores":[{"player":"ann","score":1}]}`},
	accessRule{route: "POST /v1/boards/:board/guests", to: everyone, body: `{"name":"Gus"}`},

	accessRule{route: "GET /v1/boards/:board/entries", to: readers},
	accessRule{route: "GET /v1/boards/:board/live", to: readers, status: http.StatusUpgradeRequired},
	accessRule{route: "GET /v1/boards/:board/periods", to: readers, path: ":board/periods?window=daily"},
	accessRule{route: "GET /v1/boards/:board/segments", to: readers},

	accessRule{route: "GET /v1/boards/:board/players", to: keysOnly},
	accessRule{route: "GET /v1/boards/:board/hidden", to: keysOnly},
	accessRule{route: "GET /v1/boards/:board/players/:player", to: readers},
	accessRule{route: "PATCH /v1/boards/:board/players/:player", to: keysOnly, body: `{"hidden":true}`},
	accessRule{route: "DELETE /v1/boards/:board/players/:player", to: keysOnly},
	accessRule{route: "PUT /v1/boards/:board/players/:player/score", to: keysOnly, body: `{"score":99}`},
	accessRule{route: "GET /v1/boards/:board/players/:player/history", to: annOnly},
)

func TestEveryRouteHasAnAccessRule(t *testing.T) {
	t.Parallel()
	for _, r := range webtest.Start(t, memstore.New()).Parts.Routes() {
		route := r.Method + " " + r.Path
		if !slices.ContainsFunc(allAccessRules, func(rule accessRule) bool { return rule.route == route }) {
			t.Errorf("%s has no rule; the top of access_test.go says how to add one", route)
		}
	}
}

func TestEachRouteServesItsAudienceAndNobodyElse(t *testing.T) {
	t.Parallel()
	for _, rule := range allAccessRules {
		t.Run(rule.route, func(t *testing.T) {
			t.Parallel()
			node := webtest.Start(t, memstore.New(), webtest.Idle)
			for _, public := range []bool{true, false} {
				rule.try(t, node, public)
			}
		})
	}
}

func (rule accessRule) try(t *testing.T, node *webtest.Node, public bool) {
	served := rule.to
	if public && slices.Equal(served, readers) {
		served = everyone
	}
	if slices.Equal(served, everyone) && strings.HasPrefix(rule.route, http.MethodGet) {
		served = slices.Concat(served, badTokens)
	}
	name := fmt.Sprint("public-", public)
	callers := rule.stage(t, node, name, public)
	before := everything(t, node)
	for caller, credential := range callers {
		if slices.Contains(served, caller) {
			continue
		}
		reply := rule.call(node.As(credential), name)
		who := fmt.Sprintf("%s, board %s: %s", caller, name, reply.Body)
		switch {
		case caller == "expired token":
			reply.Refused(http.StatusUnauthorized, rank.CodeTokenExpired)
		case caller == "guest of a deleted board": // told to join again, if that would help
			require.Contains(t, []int{http.StatusUnauthorized, http.StatusForbidden}, reply.Status, who)
		case caller == "nobody" || !slices.Contains(everyone, caller):
			require.Equal(t, http.StatusUnauthorized, reply.Status, who)
			reply.Refused(http.StatusUnauthorized, rank.CodeUnauthorized)
		default:
			require.Equal(t, http.StatusForbidden, reply.Status, who)
			reply.Refused(http.StatusForbidden, rank.CodeForbidden)
		}
		require.Equal(t, before, everything(t, node), "a refusal changed something: %s", who)
	}

	for i, caller := range served {
		if i > 0 && !strings.HasPrefix(rule.route, http.MethodGet) {
			name += "-"
			callers = rule.stage(t, node, name, public)
		}
		reply := rule.call(node.As(callers[caller]), name)
		require.True(t, reply.Status == rule.status || rule.status == 0 && reply.Status/100 == 2,
			"%s, board %s: %d %s", caller, name, reply.Status, reply.Body)
	}
}

func (rule accessRule) call(c webtest.Client, board string) webtest.Reply {
	method, path, _ := strings.Cut(rule.route, " ")
	return c.Call(method, strings.NewReplacer(":board", board, ":player", "ann").Replace(cmp.Or(rule.path, path)), rule.body)
}

// stage makes a board, and returns the credential of each kind of caller.
func (rule accessRule) stage(t *testing.T, node *webtest.Node, name string, public bool) map[string]string {
	node.OK("PUT", name, fmt.Sprintf(`{"public":%t,"submit":"scores","guests":true,"votes":true,"history":5,
		"windows":[{"name":"all"},{"name":"daily","every":"day"}]}`, public))
	node.OK("POST", name+"/scores", `{"player":"ann","score":10}`)
	if rule.prepare != nil {
		rule.prepare(node.Client, name)
	}

	hour, boards := time.Now().Add(time.Hour), []string{name}
	signed := func(claims jwt.MapClaims) string {
		claims["exp"] = hour.Unix()
		return signToken(t, jwt.SigningMethodHS256, []byte(webtest.TokenSecret), claims)
	}
	ann := jwt.MapClaims{"sub": "ann", "boards": boards, "exp": hour.Unix()}
	former, err := node.Parts.Keys.Sign(access.Grant{Boards: boards, Player: "ann", BoardID: "an-earlier-board", Expires: hour})
	require.NoError(t, err)
	return map[string]string{
		"admin key":                webtest.AdminKey,
		"write key":                webtest.WriteKey,
		"ann":                      signed(ann),
		"another player":           signed(jwt.MapClaims{"sub": "bo", "boards": boards}),
		"guest":                    joinAsGuest(node.Client, name, "Gus").Token,
		"read token":               signed(jwt.MapClaims{"boards": boards}),
		"token for all boards":     signed(jwt.MapClaims{"boards": []string{"*"}}),
		"token for another board":  signed(jwt.MapClaims{"sub": "ann", "boards": []string{name + "2"}}),
		"guest of a deleted board": former,
		"nobody":                   "",
		"wrong key":                webtest.AdminKey + "x",
		"token secret as a key":    webtest.TokenSecret,
		"unsigned token":           signToken(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, ann),
		"wrongly signed token":     signToken(t, jwt.SigningMethodHS256, []byte(webtest.WriteKey), ann),
		"token of another method":  signToken(t, jwt.SigningMethodHS512, []byte(webtest.TokenSecret), ann),
		"token with no end":        signToken(t, jwt.SigningMethodHS256, []byte(webtest.TokenSecret), jwt.MapClaims{"sub": "ann", "boards": boards}),
		"expired token":            signToken(t, jwt.SigningMethodHS256, []byte(webtest.TokenSecret), jwt.MapClaims{"sub": "ann", "boards": boards, "exp": 1}),
	}
}

func signToken(t *testing.T, method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
	t.Helper()
	token, err := jwt.NewWithClaims(method, claims).SignedString(key)
	require.NoError(t, err)
	return token
}

type guestPass struct {
	Token  string `json:"token"`
	Player string `json:"player"`
}

func joinAsGuest(c webtest.Client, board, name string) (pass guestPass) {
	c.As("").OK("POST", board+"/guests", map[string]string{"name": name}).Into(&pass)
	return pass
}

// everything differs after any change to a board, or to anything that it holds.
func everything(t *testing.T, node *webtest.Node) (state []string) {
	t.Helper()
	engine := node.Parts.Host
	require.NoError(t, engine.EachBoard(ctx, func(b *rank.Board) error {
		var shards []store.Shard
		for i := range b.Shards {
			shards = append(shards, b.Target(i).Shard)
		}
		heads, err := engine.Store().Heads(t.Context(), shards)
		state = append(state, fmt.Sprint(b.Name, b.ID, b.Rev, heads))
		return err
	}))
	return state
}
