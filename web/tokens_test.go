package web_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestAGuestOutlivesAResetButNotTheBoard(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		a, b := webtest.Start(t, site()), webtest.Start(t, site())
		const settings = `{"guests":true,"submit":"scores"}`
		a.OK("PUT", "game", nil)
		b.As("").Call("POST", "game/guests", `{"name":"Gus"}`).Refused(http.StatusForbidden, rank.CodeForbidden)
		a.OK("PUT", "game", settings)
		pass := joinAsGuest(b.Client, "game", "Gus")
		require.NotEqual(t, pass.Player, joinAsGuest(b.Client, "game", "Gus").Player)

		a.OK("DELETE", "game/scores", nil)
		b.As(pass.Token).OK("POST", "game/scores", `{"score":1}`)
		require.Equal(t, "1 "+pass.Player+" 1", freshRows(a.As(pass.Token)))

		a.OK("DELETE", "game", nil)
		a.OK("PUT", "game", settings)
		require.Contains(t, b.As(pass.Token).Call("POST", "game/scores", `{"score":1}`).Refused(http.StatusUnauthorized, rank.CodeUnauthorized), "join again")
		require.JSONEq(t, `{"boards":[]}`, b.As(pass.Token).OK("GET", "/v1/boards", nil).Body)
	})
}

func TestGuestsAreLimitedByAnAddressThatTheyCannotForge(t *testing.T) {
	t.Parallel()
	s, clock := memstore.New(), ranktest.NewClock(t, "2026-03-08T10:00:00Z")
	direct := webtest.Start(t, s, webtest.At(clock))
	proxied := webtest.Start(t, s, webtest.At(clock), func(o *webtest.Options) { o.Proxies = []string{"127.0.0.0/8"} })
	direct.OK("PUT", "game", `{"guests":true}`)
	join := func(n *webtest.Node, header http.Header) int {
		return sendWithHeaders(t, "POST", n.URL+"/v1/boards/game/guests", header, strings.NewReader(`{"name":"Gus"}`)).Status
	}
	from := func(addresses ...string) http.Header { return http.Header{"X-Forwarded-For": addresses} }

	var class sync.WaitGroup
	for range 200 {
		class.Go(func() {
			assert.Equal(t, http.StatusOK, direct.As("").Call("POST", "game/guests", `{"name":"Gus"}`).Status)
		})
	}
	class.Wait()
	for _, address := range []string{"127.0.0.1", "192.0.2.1", "2001:db8::1"} {
		for err := error(nil); err == nil; {
			_, err = direct.Parts.Engine.AdmitGuest(t.Context(), "game", "Gus", netip.MustParseAddr(address))
		}
	}

	require.Equal(t, http.StatusTooManyRequests, join(direct, from("192.0.2.2")), "no proxy was named")
	for _, header := range []http.Header{
		{},
		from("192.0.2.1"), from("192.0.2.2, 192.0.2.1"), from("192.0.2.2", "192.0.2.1"), from("::ffff:192.0.2.1"), from("2001:db8::2"),
		from("nonsense"),
		{"X-Real-Ip": {"192.0.2.2"}},
	} {
		require.Equal(t, http.StatusTooManyRequests, join(proxied, header), header)
	}
	require.Equal(t, http.StatusOK, join(proxied, from("192.0.2.1, 192.0.2.2")))
	clock.Advance(time.Second)
	require.Equal(t, http.StatusOK, join(direct, http.Header{}))
}

func TestTheListShowsWhatTheCallerMayRead(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n := webtest.Start(t, site())
		for i, name := range []string{"a", "b", "c", "d", "e", "f"} {
			n.OK("PUT", name, fmt.Sprintf(`{"public":%t}`, i%2 == 0))
		}
		list := func(c webtest.Client) (names string) {
			for query := ""; ; {
				var page struct {
					Boards []struct {
						Name string `json:"name"`
					} `json:"boards"`
					Next string `json:"next"`
				}
				c.OK("GET", "/v1/boards?limit=2"+query, nil).Into(&page)
				for _, b := range page.Boards {
					names += b.Name
				}
				if query = "&after=" + page.Next; page.Next == "" {
					return names
				}
			}
		}
		require.Equal(t, "ace", list(n.As("")))
		require.Equal(t, "abcef", list(n.AsPlayer("ann", "f", "b", "a", "none")))
		require.Equal(t, "abcdef", list(n.AsPlayer("ann", "*")))
		require.Equal(t, "abcdef", list(n.As(webtest.WriteKey)))
	})
}

func TestTokensAsABackendMightSignThem(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "game", `{"submit":"scores"}`)
	post := func(claims jwt.MapClaims) webtest.Reply {
		claims["exp"] = time.Now().Add(time.Hour).Unix()
		return n.As(signToken(t, jwt.SigningMethodHS256, []byte(webtest.TokenSecret), claims)).Call("POST", "game/scores", `{"score":1}`)
	}
	game := []string{"game"}
	require.JSONEq(t, `{"player":"42","score":1,"rank":1}`, post(jwt.MapClaims{"sub": 42, "boards": game, "iss": "shop", "aud": "x", "role": "admin"}).Body)
	for cause, claims := range map[string]jwt.MapClaims{
		"boards":  {"sub": "ann"},
		"JWT":     {"sub": "ann", "boards": "game"},
		"control": {"sub": "a\nb", "boards": game},
		"name":    {"sub": "ann", "boards": game, "name": strings.Repeat("x", 101)},
		"yet":     {"sub": "ann", "boards": game, "nbf": time.Now().Add(time.Hour).Unix()},
	} {
		require.Contains(t, post(claims).Refused(http.StatusUnauthorized, rank.CodeUnauthorized), cause)
	}

	var longest guestPass
	n.OK("POST", "/v1/tokens", `{"boards":["game"],"ttl":"2562047h47m16s"}`).Into(&longest)
	n.As(longest.Token).OK("GET", "game", nil)
}

// startInBubble runs a node that uses no network, so that it can run on the fake clock of package synctest.
// The function that it returns makes a request, and returns the reply's status and body.
func startInBubble(t *testing.T, s store.Store) (*web.Server, func(credential, method, path, body string) (int, string)) {
	server, err := web.New(t.Context(), rank.New(s, rank.Options{Log: ranktest.Quiet}), web.Options{})
	require.NoError(t, err)
	ranktest.Background(t, server.Keys.Run)
	return server, func(credential, method, path, body string) (int, string) {
		request, reply := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body)), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+credential)
		server.ServeHTTP(reply, request)
		return reply.Code, reply.Body.String()
	}
}

func TestATokenIsGoodForItsWholeTTLAndThenExpires(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		server, call := startInBubble(t, memstore.New())
		call(server.Keys.Current(access.AdminKey), "PUT", "/v1/boards/game", "")
		time.Sleep(400 * time.Millisecond) // on the fake clock, as is every sleep here
		_, body := call(server.Keys.Current(access.WriteKey), "POST", "/v1/tokens", `{"boards":["game"],"ttl":"1m"}`)
		var issued access.Token
		require.NoError(t, json.Unmarshal([]byte(body), &issued))
		require.Equal(t, time.Minute+600*time.Millisecond, time.Until(issued.ExpiresAt), "rounded up to a whole second")

		for _, wait := range []time.Duration{0, time.Until(issued.ExpiresAt) - 1} { // verified, and then remembered
			time.Sleep(wait)
			status, body := call(issued.Token, "GET", "/v1/boards/game", "")
			require.Equal(t, http.StatusOK, status, body)
		}
		time.Sleep(time.Nanosecond)
		status, body := call(issued.Token, "GET", "/v1/boards/game", "")
		require.Equal(t, http.StatusUnauthorized, status)
		require.Contains(t, body, rank.CodeTokenExpired)
	})
}

func TestAKeyIsRefusedInAURL(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "game", nil)
	for _, key := range []string{webtest.AdminKey, webtest.WriteKey} {
		message := n.As("").Call("GET", "game/live?token="+key, nil).Refused(http.StatusUnauthorized, rank.CodeUnauthorized)
		require.Contains(t, message, "never a key")
		require.NotContains(t, message, key)
	}
}

func TestNewAndOldSecretsOverlap(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	with := func(pattern string) *webtest.Node {
		return webtest.Start(t, s, func(o *webtest.Options) {
			var err error
			o.Secrets, err = access.FromEnvironment(func(name string) string { return strings.ReplaceAll(pattern, "%", name) })
			require.NoError(t, err)
		})
	}
	old, both, fresh := with("old-%"), with("new-%, old-%"), with("new-%")
	old.OK("PUT", "game", nil)
	for credential, nodes := range map[string][2]*webtest.Node{ // where it works, and where it does not
		"old-RANKCAST_ADMIN_KEY": {old, fresh}, "old-RANKCAST_WRITE_KEY": {old, fresh}, old.AsPlayer("ann", "game").Credential: {old, fresh},
		"new-RANKCAST_ADMIN_KEY": {fresh, old}, "new-RANKCAST_WRITE_KEY": {fresh, old}, both.AsPlayer("ann", "game").Credential: {fresh, old},
	} {
		both.As(credential).OK("GET", "game", nil)
		nodes[0].As(credential).OK("GET", "game", nil)
		nodes[1].As(credential).Call("GET", "game", nil).Refused(http.StatusUnauthorized, rank.CodeUnauthorized)
	}
}

func generated(o *webtest.Options) { o.Secrets = access.Secrets{access.WriteKey: {webtest.WriteKey}} }

func TestRotationReachesEveryNodeAndSparesWhatIsSet(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		a, b := webtest.Start(t, site(), generated), webtest.Start(t, site(), generated)
		require.Equal(t, a.Credential, b.Credential)
		a.OK("PUT", "game", nil)
		token := a.AsPlayer("ann", "game").Credential
		b.As(token).OK("GET", "game", nil)

		a.OK("POST", "/v1/keys/rotate", nil)
		a.Call("GET", "game", nil).Refused(http.StatusUnauthorized, rank.CodeUnauthorized)
		fresh := b.As(a.Parts.Keys.Current(access.AdminKey))
		require.Eventually(t, func() bool { return fresh.Call("GET", "game", nil).Status == http.StatusOK }, webtest.Patience, 20*time.Millisecond)
		b.Call("GET", "game", nil).Refused(http.StatusUnauthorized, rank.CodeUnauthorized)
		b.As(token).Call("GET", "game", nil).Refused(http.StatusUnauthorized, rank.CodeUnauthorized)
		b.As(webtest.WriteKey).OK("GET", "game", nil)
	})
}

func TestARotationThatWouldWithdrawNothingIsRefused(t *testing.T) {
	t.Parallel()
	message := webtest.Start(t, memstore.New()).Call("POST", "/v1/keys/rotate", nil).Refused(http.StatusBadRequest, rank.CodeInvalid)
	require.Contains(t, message, "every secret is set in the environment")
}

// A laggingStore can hold back the answer to one read of the secrets.
type laggingStore struct {
	store.Store
	lag atomic.Pointer[func()]
}

func (s *laggingStore) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	answers, head, err := s.Store.Read(ctx, shard, queries)
	if !slices.ContainsFunc(queries, func(q store.Query) bool { return q.ID == access.AdminKey.Variable() }) {
		return answers, head, err
	}
	if lag := s.lag.Swap(nil); lag != nil {
		(*lag)()
	}
	return answers, head, err
}

func TestARefreshInFlightDoesNotBringOldKeysBack(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &laggingStore{Store: memstore.New()}
		server, call := startInBubble(t, s)
		old, hasRead, release := server.Keys.Current(access.AdminKey), make(chan struct{}), make(chan struct{})
		s.lag.Store(new(func() {
			close(hasRead)
			<-release
		}))
		<-hasRead // the periodic refresh has read the old keys

		rotated := make(chan int, 1)
		go func() {
			status, _ := call(old, "POST", "/v1/keys/rotate", "")
			rotated <- status
		}()
		synctest.Wait() // the rotation has gone as far as it can
		close(release)
		require.Equal(t, http.StatusNoContent, <-rotated)
		synctest.Wait() // the refresh has ended, and the next is not yet due

		status, _ := call(old, "GET", "/v1/boards", "")
		require.Equal(t, http.StatusUnauthorized, status)
		status, _ = call(server.Keys.Current(access.AdminKey), "GET", "/v1/boards", "")
		require.Equal(t, http.StatusOK, status)
	})
}
