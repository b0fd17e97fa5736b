package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestBoundsRefuseASingleScoreHoweverItIsPosted(t *testing.T) {
	t.Parallel()
	store := memstore.New()
	admin, other := webtest.Start(t, store), webtest.Start(t, store)
	admin.OK("PUT", "game", `{"submit":"scores","round":true,"format":{"kind":"time"},"events":{"win":600,"jackpot":1001}}`)
	other.OK("POST", "game/scores", `{"player":"ann","score":0}`) // caches the settings without bounds
	admin.OK("PUT", "game", `{"bounds":{"min":-0.5,"max":1000}}`)

	const above, below = "above the board's bounds.max, 1000", "below the board's bounds.min, -0.5"
	ann := other.AsPlayer("ann", "game")
	for _, score := range []string{`{"score":9007199254740991}`, `{"event":"jackpot"}`} {
		require.Contains(t, ann.Call("POST", "game/scores", score).Refused(400, rank.CodeInvalid), above)
	}
	for fields, want := range map[string]string{
		`"score":1001`: above, `"score":1000.5`: above, `"score":"16:41"`: above, `"event":"win","count":2`: above,
		`"score":-1`: below, `"event":"win","count":-1`: below,
	} {
		score := `{"player":"ann",` + fields + `}`
		require.Contains(t, admin.Call("POST", "game/scores", score).Refused(400, rank.CodeInvalid), want)
		require.Regexp(t, want+`.*"failed":1`, admin.OK("POST", "game/scores/batch", `{"scores":[`+score+`,{"player":"ann","score":0}]}`).Body)
	}
	for _, mode := range []string{"append", "replace"} {
		refusal := admin.Call("POST", "game/import?mode="+mode, "player,score,id\nbo,5,a\nbo,1001,b").Refused(400, sheet.CodeInvalidCSV)
		require.Equal(t, "line 3: a score of 1001 is "+above, refusal)
	}
	require.Equal(t, "1 ann 0", freshRows(admin.Client))

	ann.OK("POST", "game/scores", `{"score":1000.4}`)
	ann.OK("POST", "game/scores", `{"event":"win"}`)
	require.Equal(t, "1 ann 1600", freshRows(admin.Client))

	admin.OK("PUT", "game", `{"bounds":{"min":0}}`)
	ann.OK("POST", "game/scores", `{"score":2000}`)
	admin.OK("PUT", "game", `{"bounds":null}`)
	ann.OK("POST", "game/scores", `{"score":-600}`)
	require.Equal(t, "1 ann 3000", freshRows(admin.Client))
}

func TestARetryOfACountedScoreIsADuplicateWhateverTheBounds(t *testing.T) {
	t.Parallel()
	const counted, fresh = `{"player":"ann","score":50,"id":"a"}`, `{"player":"ann","score":50,"id":"b"}`
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "game", `{"submit":"scores"}`)
	ann := admin.AsPlayer("ann", "game")
	admin.OK("POST", "game/scores", counted)
	ann.OK("POST", "game/scores", counted)
	admin.OK("PUT", "game", `{"bounds":{"max":10}}`)

	require.Contains(t, admin.OK("POST", "game/scores", counted).Body, `"duplicate":true`)
	require.Contains(t, ann.OK("POST", "game/scores", counted).Body, `"duplicate":true`)
	require.Contains(t, ann.Call("POST", "game/scores", fresh).Refused(400, rank.CodeInvalid), "bounds.max")
	require.Regexp(t, `"duplicate":true.*bounds.max.*"failed":1`, admin.OK("POST", "game/scores/batch", `{"scores":[`+counted+`,`+fresh+`]}`).Body)
	require.Equal(t, "1 ann 100", freshRows(admin.Client))

	admin.OK("PUT", "game", `{"bounds":null}`)
	admin.OK("POST", "game/scores", fresh) // the refusal did not use up its id
	require.Equal(t, "1 ann 150", freshRows(admin.Client))
}

func TestBoundsLeaveCorrectionsAndVotesAlone(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "game", `{"votes":true,"bounds":{"min":10,"max":10}}`)
	admin.OK("POST", "game/scores", `{"player":"ann","score":10}`)
	admin.OK("PUT", "game/players/ann/score", `{"score":500}`)
	admin.AsPlayer("bo", "game").OK("PUT", "game/players/ann/votes/bo", nil)
	require.Equal(t, "1 ann 501", freshRows(admin.Client))
}

func TestBoundsThatAllowNothingAreRefused(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	for bounds, want := range map[string]string{
		`{}`:                    "bounds needs min, max or both",
		`{"min":2,"max":1}`:     "bounds allow no score: none with 0 decimals is at least 2 and at most 1",
		`{"min":0.2,"max":0.8}`: "bounds allow no score: none with 0 decimals is at least 0.2 and at most 0.8",
		`{"min":1e30}`:          "bounds allow no score",
		`{"max":1e999}`:         "bounds.max must be a number of ordinary size",
		`{"min":"1:00"}`:        "bounds.min must be a number",
		`{"most":1}`:            `unknown field "bounds.most"`,
	} {
		require.Contains(t, admin.Call("PUT", "game", `{"bounds":`+bounds+`}`).Refused(400, rank.CodeInvalid), want)
	}
}
