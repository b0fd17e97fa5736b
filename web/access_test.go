package web_test

// Every route is called here by every kind of caller, on a public board and on
// a private one. A route with no rule fails the test. A feature gives the rules
// for its routes in a test file of its own, in this package:
//
//	var _ = accessRules(accessRule{
//		route: "POST /v1/boards/:board/questions/:question/answers", to: annPosts,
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
	body    string // in which :board is the board
	reads   bool   // it also needs read, which the post key has only on a public board
	narrow  bool   // the route takes more callers, and refuses them for this body or query
	prepare func(admin webtest.Client, board string)
	status  int // that those who may call get, if not a 2xx
}

// An audience is the callers whom a route serves.
type audience []string

func (a audience) and(more ...string) audience { return slices.Concat(a, more) }

// A "post key" is a scoped key for the board that may only post, and so on.
var (
	adminsOnly = audience{"admin key"}
	managers   = adminsOnly.and("manage key")
	backends   = adminsOnly.and("write key")
	posters    = backends.and("post key")
	moderators = backends.and("moderate key")
	annPosts   = posters.and("ann")    // for a call that is made as ann
	annOnly    = moderators.and("ann") // for a call about what is private to ann
	keyReaders = moderators.and("read key", "tokens key", "manage key")
	players    = audience{"ann", "another player", "guest"}
	readers    = keyReaders.and(players...).and("read token", "token for all boards", "token by a key") // on a public board, everyone
	everyone   = readers.and("nobody", "post key", "key for another board", "token for another board", "guest of a deleted board")

	// These count as nobody in a read.
	badTokens = audience{"unsigned token", "wrongly signed token", "token of another method", "token with no end", "expired token", "token by a withdrawn key"}
)

var allAccessRules []accessRule

func accessRules(rules ...accessRule) bool { //nolint:unparam // the result lets a declaration call it
	allAccessRules = append(allAccessRules, rules...)
	return true
}

var _ = accessRules(
	accessRule{route: "GET /healthz", to: everyone},
	accessRule{route: "GET /readyz", to: everyone},
	accessRule{route: "POST /v1/tokens", to: backends, narrow: true, body: `{"boards":["*"]}`},
	accessRule{route: "POST /v1/tokens", to: backends, narrow: true, body: `{"boards":[":board"],"player":"ann"}`},
	accessRule{route: "POST /v1/tokens", to: backends.and("tokens key"), narrow: true, body: `{"boards":[":board"]}`},
	accessRule{route: "POST /v1/tokens", to: backends.and("tokens key", "key for another board"), body: `{}`, status: http.StatusBadRequest},
	accessRule{route: "POST /v1/keys", to: adminsOnly, body: `{"name":"new-:board","boards":[":board"],"may":["read"]}`},
	accessRule{route: "GET /v1/keys", to: adminsOnly},
	accessRule{route: "DELETE /v1/keys/:name", to: adminsOnly, path: "/v1/keys/read-:board"},
	accessRule{route: "POST /v1/keys/rotate", to: adminsOnly},
	accessRule{route: "GET /v1/audit", to: adminsOnly, path: "/v1/audit?board=:board"},

	accessRule{route: "GET /v1/boards", to: everyone},
	accessRule{route: "GET /v1/boards/:board", to: readers},
	accessRule{route: "PUT /v1/boards/:board", to: managers, body: `{"title":"Changed"}`},
	accessRule{route: "DELETE /v1/boards/:board", to: adminsOnly},
	accessRule{route: "DELETE /v1/boards/:board/windows/:window", to: managers, path: ":board/windows/daily"},
	accessRule{route: "DELETE /v1/boards/:board/scores", to: managers},

	accessRule{route: "POST /v1/boards/:board/scores", to: annPosts, body: `{"player":"ann","score":1}`},
	accessRule{route: "POST /v1/boards/:board/scores/batch", to: posters.and(players...), body: `{"scores":[{"player":"ann","score":1}]}`},
	accessRule{route: "POST /v1/boards/:board/scores", to: annPosts, reads: true, narrow: true, path: ":board/scores?previous=true", body: `{"player":"ann","score":1}`},
	accessRule{ // each score is refused by itself
		route: "POST /v1/scores", body: `{"scores":[]}`,
		to: posters.and(players...).and("key for another board", "token for another board", "guest of a deleted board"),
	},
	accessRule{route: "POST /v1/boards/:board/guests", to: everyone, body: `{"name":"Gus"}`},

	accessRule{route: "GET /v1/boards/:board/entries", to: readers},
	accessRule{route: "GET /v1/boards/:board/live", to: readers, status: http.StatusUpgradeRequired},
	accessRule{route: "GET /v1/boards/:board/periods", to: readers, path: ":board/periods?window=daily"},
	accessRule{route: "GET /v1/boards/:board/segments", to: readers},

	accessRule{route: "GET /v1/boards/:board/players", to: moderators},
	accessRule{route: "GET /v1/boards/:board/hidden", to: moderators},
	accessRule{route: "GET /v1/boards/:board/players/:player", to: readers},
	accessRule{route: "PATCH /v1/boards/:board/players/:player", to: moderators, body: `{"hidden":true}`},
	accessRule{route: "DELETE /v1/boards/:board/players/:player", to: moderators},
	accessRule{route: "PUT /v1/boards/:board/players/:player/score", to: moderators, body: `{"score":99}`},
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
	if rule.reads && !public {
		served = slices.DeleteFunc(slices.Clone(served), func(caller string) bool { return caller == "post key" })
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
	fill := strings.NewReplacer(":board", board, ":player", "ann").Replace
	return c.Call(method, fill(cmp.Or(rule.path, path)), fill(rule.body))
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
	key := func(label, board string, may ...string) string {
		made, err := node.Parts.Keys.Create(t.Context(), access.KeySpec{Name: label + "-" + name, Boards: []string{board, "source"}, May: may})
		require.NoError(t, err)
		return made.Key
	}
	tokenBy := func(key string) string {
		var issued guestPass
		node.As(key).OK("POST", "/v1/tokens", map[string]any{"boards": boards}).Into(&issued)
		return issued.Token
	}
	all := []string{"read", "post", "moderate", "tokens", "manage"}
	maker, withdrawn := key("tokens", name, "tokens"), key("withdrawn", name, all...)
	orphan := tokenBy(withdrawn)
	require.NoError(t, node.Parts.Keys.Withdraw(t.Context(), "withdrawn-"+name))
	return map[string]string{
		"read key":                 key("read", name, "read"),
		"post key":                 key("post", name, "post"),
		"moderate key":             key("moderate", name, "moderate"),
		"manage key":               key("manage", name, "manage"),
		"tokens key":               maker,
		"key for another board":    key("other", name+"2*", all...),
		"withdrawn key":            withdrawn,
		"token by a key":           tokenBy(maker),
		"token by a withdrawn key": orphan,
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

// everything differs after any change to a board, to anything that it holds, or to the audit log.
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
	return append(state, node.OK("GET", "/v1/audit?limit=1", nil).Body)
}
