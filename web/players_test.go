package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestOnlyAPatchChangesWhatAPatchSet(t *testing.T) {
	t.Parallel()
	const file = "player,score,name,meta\nann,1,Rude,\"{\"\"rude\"\":1}\"\n"
	for name, write := range map[string]func(key, token webtest.Client, turn string){
		"a key's score": func(key, _ webtest.Client, _ string) {
			key.OK("POST", "game/scores", `{"player":"ann","score":1,"name":"Rude"}`)
		},
		"a batch": func(key, _ webtest.Client, _ string) {
			key.OK("POST", "game/scores/batch", `{"scores":[{"player":"ann","score":1,"name":"Rude","meta":{"rude":1}}]}`)
		},
		"a token's score": func(_, token webtest.Client, _ string) {
			token.OK("POST", "game/scores", `{"score":1,"meta":{"rude":1}}`)
		},
		"an answer": func(key, token webtest.Client, turn string) {
			key.OK("PUT", "game/questions/"+turn, `{"prompt":"2+2?","choices":["4","5"],"answer":0}`)
			token.OK("POST", "game/questions/"+turn+"/answers", `{"choice":0}`)
		},
		"an import": func(key, _ webtest.Client, turn string) { key.OK("POST", "game/import?id="+turn, file) },
		"a replace": func(key, _ webtest.Client, _ string) { key.OK("POST", "game/import?mode=replace", file) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := webtest.Start(t, memstore.New())
			n.OK("PUT", "game", `{"submit":"scores"}`)
			var issued struct {
				Token string `json:"token"`
			}
			n.OK("POST", "/v1/tokens", `{"player":"ann","name":"Rude","boards":["game"]}`).Into(&issued)
			shownAfter := func(turn, patch string) (name, meta string) {
				n.OK("PATCH", "game/players/ann", patch)
				write(n.Client, n.As(issued.Token), turn)
				entry := n.Page("game/entries").Entries[0]
				return entry.Name, string(entry.Meta)
			}
			name, meta := shownAfter("set", `{"name":"Kind","meta":{"kind":null}}`)
			require.Equal(t, []string{"Kind", `{"kind":null}`}, []string{name, meta})
			name, meta = shownAfter("emptied", `{"name":"","meta":{}}`)
			require.Empty(t, name+meta)
			name, meta = shownAfter("released", `{"name":null}`)
			require.Equal(t, []string{"Rude", ""}, []string{name, meta})

			n.OK("PATCH", "game/players/ann", `{"meta":null}`)
			n.OK("POST", "game/scores", `{"player":"ann","score":1,"meta":{"own":1}}`)
			require.JSONEq(t, `{"own":1}`, string(n.Page("game/entries").Entries[0].Meta))
		})
	}
}

func TestNullReleasesOnlyInAPatch(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "game", nil)
	n.OK("PATCH", "game/players/ann", `{"name":"Kind","meta":{"a":1}}`)
	require.JSONEq(t, `{"player":"ann","name":"Kind","meta":{"a":1},"hidden":false,"segments":[]}`,
		n.OK("PATCH", "game/players/ann", `{"name":null,"meta":null}`).Body)
	require.Contains(t, n.Call("PATCH", "game/players/ann", `{"hidden":null}`).Refused(http.StatusBadRequest, rank.CodeInvalid), "hidden")
	require.Contains(t, n.Call("PATCH", "game/players/ann", `{"name":5}`).Refused(http.StatusBadRequest, rank.CodeInvalid), "name must be a string")
	require.Contains(t, n.Call("POST", "game/scores", `{"player":"ann","score":1,"name":null}`).Refused(http.StatusBadRequest, rank.CodeInvalid), "name")
}
