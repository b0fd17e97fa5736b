package web_test

import (
	"net/http"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestABadTokenReadsWhatAnyoneMay(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "open", `{"public":true}`)
	n.OK("PUT", "closed", nil)
	expired := signToken(t, jwt.SigningMethodHS256, []byte(webtest.TokenSecret), jwt.MapClaims{"boards": []string{"*"}, "exp": 1})

	for token, code := range map[string]rank.Code{expired: rank.CodeTokenExpired, expired[:30]: rank.CodeUnauthorized} {
		list := n.As(token).OK("GET", "/v1/boards", nil)
		require.Equal(t, n.As("").OK("GET", "/v1/boards", nil).Body, list.Body)
		require.Contains(t, list.Header.Get("WWW-Authenticate"), "invalid_token")
		n.As(token).Call("GET", "closed/entries", nil).Refused(http.StatusUnauthorized, code)
		n.As("").Call("GET", "closed/live?token="+token, nil).Refused(http.StatusUnauthorized, code)
	}
	n.As("a-wrong-key").Call("GET", "open", nil).Refused(http.StatusUnauthorized, rank.CodeUnauthorized)

	viewer := n.As("").Watch("open/live?token=" + expired)
	n.OK("POST", "open/scores", `{"player":"ann","score":1}`)
	viewer.Shows("1 ann 1")
	n.OK("PUT", "open", `{"public":false}`)
	require.EqualValues(t, 4401, viewer.Closed())
}
