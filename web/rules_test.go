package web_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestCachedPagesAndFramesFollowExtrasWhenNoRowMoves(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "game", `{"history":"all","operator":"best"}`)
	admin.OK("POST", "game/scores", `{"player":"ann","score":9,"details":{"run":1}}`)
	admin.OK("POST", "game/scores", `{"player":"bo","status":"DNS"}`)
	require.JSONEq(t, `{"total":1,"entries":[{"rank":1,"player":"ann","score":9,"played":1,"details":{"run":1}}]}`, admin.OK("GET", "game/entries", nil).Body)
	require.JSONEq(t, `{"total":1,"entries":[{"rank":null,"player":"bo","score":0,"played":0,"status":"DNS"}]}`, admin.OK("GET", "game/entries?unranked=true", nil).Body)

	deltas, unranked, me := admin.Watch("game/live?delta=true"), admin.Watch("game/live?unranked=true"), admin.Watch("game/live?me=bo")
	deltas.Shows("1 ann 9")
	says(unranked, `"status":"DNS"`)
	says(me, `"status":"DNS"`)

	admin.OK("POST", "game/scores", `{"player":"ann","score":1}`)
	admin.OK("POST", "game/scores", `{"player":"bo","status":"DQ"}`)
	require.Contains(t, admin.OK("GET", "game/entries", nil).Body, `"played":2`)
	require.Contains(t, admin.OK("GET", "game/entries?unranked=true", nil).Body, `"status":"DQ"`)
	says(deltas, `"played":2`)
	says(unranked, `"status":"DQ"`)
	says(me, `"status":"DQ"`)

	admin.OK("PATCH", "game/players/bo", `{"hidden":true}`)
	require.JSONEq(t, `{"total":0,"entries":[]}`, admin.OK("GET", "game/entries?unranked=true", nil).Body)
	says(me, `"rank":null,"score":0}`)
}

// says waits for a frame that has some text.
func says(s webtest.Socket, text string) {
	s.Until(func(f webtest.Frame) bool { return strings.Contains(f.Text, text) })
}

func TestMatchesTakeStatusesAndProvisionalRatings(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "race", `{"places":[25,18],"tiebreak":[{"name":"wins","order":"desc"},{"name":"time","order":"asc","decimals":1}]}`)
	require.JSONEq(t, `{"results":[{"player":"ann","score":25,"tiebreak":[1,61.5],"rank":1},{"player":"bo","score":0,"rank":null,"status":"DNF"}]}`,
		admin.OK("POST", "race/matches", `{"players":[{"player":"ann","place":1,"tiebreak":[1,61.5]},{"player":"bo","status":"DNF"}]}`).Body)

	const annWins = `{"players":[{"player":"ann","place":1},{"player":"bo","place":2}]}`
	admin.OK("PUT", "game", `{"history":"all","elo":{},"min_scores":2}`)
	require.Contains(t, admin.OK("POST", "game/matches", annWins).Body, `"score":1516,"rank":null`)
	admin.OK("POST", "game/matches", annWins)
	require.Equal(t, "1 ann 1531, 2 bo 1469", freshRows(admin.Client))
	require.Contains(t, admin.Call("POST", "game/matches", `{"players":[{"player":"ann","place":1},{"player":"bo","place":2,"status":"DQ"}]}`).
		Refused(400, rank.CodeInvalid), "status does not go with elo")
}

func TestVotesDoNotGoWithAHistoryOfAll(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	const reason = `votes do not go with history "all"`
	require.Contains(t, admin.Call("PUT", "game", `{"history":"all","votes":true}`).Refused(400, rank.CodeInvalid), reason)
	admin.OK("PUT", "game", `{"history":"all"}`)
	require.Contains(t, admin.Call("PUT", "game/players/ann/votes/bo", nil).Refused(400, rank.CodeInvalid), reason)
}
