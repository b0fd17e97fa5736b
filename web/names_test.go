package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

var _ = accessRules(accessRule{route: "GET /v1/boards/:board/players", to: readers, path: ":board/players?name=an"})

func TestAReaderFindsVisiblePlayersAndAKeyFindsAll(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "game", `{"public":true}`)
	n.OK("POST", "game/scores/batch", `{"scores":[{"player":"u1","name":"Zoë Chen","score":9,"segments":["kr"]},
		{"player":"chester","score":5},{"player":"u3","name":"Cheat","score":99},{"player":"u4","name":"Archer","score":7}]}`)
	n.OK("PATCH", "game/players/u3", `{"hidden":true}`)

	require.JSONEq(t, `{"entries":[{"rank":3,"player":"chester","score":5},{"rank":1,"player":"u1","name":"Zoë Chen","score":9}]}`,
		n.As("").OK("GET", "game/players?name=CHE", nil).Body)
	require.JSONEq(t, `{"entries":[{"rank":null,"player":"u3","name":"Cheat","score":0,"hidden":true},
		{"rank":null,"player":"chester","score":0},{"rank":1,"player":"u1","name":"Zoë Chen","score":9}]}`,
		n.OK("GET", "game/players?name=che&segment=kr", nil).Body)
	require.JSONEq(t, `{"entries":[]}`, n.As("").OK("GET", "game/players?name=cheat", nil).Body)

	n.OK("POST", "game/scores", `{"player":"di","status":"DNF"}`)
	require.JSONEq(t, `{"entries":[{"rank":null,"player":"di","score":0,"status":"DNF"}]}`, n.As("").OK("GET", "game/players?name=di", nil).Body)

	for _, query := range []string{"name=a&after=x", "segment=kr", "name=%20", "name=a&limit=0"} {
		n.Call("GET", "game/players?"+query, nil).Refused(http.StatusBadRequest, rank.CodeInvalid)
	}
	n.Call("GET", "game/players?name=a&window=none", nil).Refused(http.StatusNotFound, rank.CodeNoWindow)
}

func TestAnIndexThatOneNodeTurnsOnIsKeptByAll(t *testing.T) {
	t.Parallel()
	site := ranktest.Redis(t)
	writer, searcher := webtest.Start(t, site()), webtest.Start(t, site())
	writer.OK("PUT", "game", `{"public":true}`)
	var file strings.Builder
	file.WriteString("player,score\n")
	for i := range 4200 {
		fmt.Fprintf(&file, "p%d,1\n", i)
	}
	writer.OK("POST", "game/import", file.String())
	found := func(name string) string { return searcher.As("").Call("GET", "game/players?name="+name, nil).Body }
	require.Eventually(t, func() bool {
		return found("p4199") == `{"entries":[{"rank":1,"player":"p4199","score":1}]}`+"\n"
	}, webtest.Patience, 20*time.Millisecond)

	writer.OK("POST", "game/scores", `{"player":"ann","name":"Ann Lee","score":5}`)
	require.JSONEq(t, `{"entries":[{"rank":1,"player":"ann","name":"Ann Lee","score":5}]}`, found("lee"))
}
