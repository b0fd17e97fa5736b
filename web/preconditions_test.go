package web_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestAPreconditionGuardsABoardsSettings(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	refused := func(header, value string) {
		t.Helper()
		node.With(header, value).Call("PUT", "game", `{"title":"Lost"}`).Refused(412, "precondition_failed")
	}

	refused("If-Match", "*")
	made := node.With("If-None-Match", "*").OK("PUT", "game", nil)
	first := made.Header.Get("ETag")
	require.Equal(t, 201, made.Status)
	refused("If-None-Match", "*")
	refused("If-None-Match", "W/"+first)
	refused("If-Match", "W/"+first)
	refused("If-Match", "")

	node.OK("POST", "game/scores", `{"player":"ann","score":1}`)
	node.OK("DELETE", "game/scores", nil)
	read := node.OK("GET", "game", nil)
	require.Equal(t, made.Body, read.Body)
	require.Equal(t, first, read.Header.Get("ETag"), "only settings change the tag")
	require.Equal(t, "ETag", read.Header.Get("Access-Control-Expose-Headers"))

	second := node.With("If-Match", `"other", `+first).OK("PUT", "game", `{"title":"New"}`).Header.Get("ETag")
	refused("If-Match", first)
	node.With("If-Match", "*").OK("PUT", "game", nil)
	node.With("If-None-Match", first).OK("PUT", "game", nil)

	node.OK("DELETE", "game", nil)
	refused("If-Match", second)
	node.Call("GET", "game", nil).Refused(404, "board_not_found")
}

func TestOneOfManyRacingConditionalPutsWins(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		nodes := []*webtest.Node{webtest.Start(t, site()), webtest.Start(t, site())}
		race := func(header, value string) (etag string) {
			replies := make([]webtest.Reply, 4)
			var racers sync.WaitGroup
			for i := range replies {
				racers.Go(func() {
					replies[i] = nodes[i%2].With(header, value).Call("PUT", "game", map[string]string{"title": fmt.Sprint(header, i)})
				})
			}
			racers.Wait()
			stored, winners := nodes[0].OK("GET", "game", nil), 0
			for _, reply := range replies {
				if reply.Status != http.StatusPreconditionFailed {
					require.Equal(t, stored.Body, reply.Body)
					winners++
				}
			}
			require.Equal(t, 1, winners)
			return stored.Header.Get("ETag")
		}
		race("If-Match", race("If-None-Match", "*"))
	})
}
