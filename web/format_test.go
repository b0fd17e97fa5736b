package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestAFormatIsCheckedAndReplacedWhole(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "game", nil)
	admin.OK("POST", "game/scores", `{"player":"ann","score":5}`)
	for _, format := range []string{`{"kind":"number","prefix":"$","suffix":" km"}`, `{"kind":"time"}`, `{"kind":"par"}`} {
		admin.OK("PUT", "game", `{"format":`+format+`}`)
		admin.OK("PUT", "game", `{"title":"Game"}`)
		require.Contains(t, admin.OK("GET", "game", nil).Body, `"format":`+format)
		require.Equal(t, "1 ann 5", freshRows(admin.Client))
	}
	for format, want := range map[string]string{
		`"time"`:                               "format must be an object",
		`{}`:                                   "format.kind must be one of",
		`{"kind":"money"}`:                     "format.kind must be one of",
		`{"kind":"time","suffix":"s"}`:         "format.suffix goes only with kind number",
		`{"kind":"number","unit":"s"}`:         `unknown field "format.unit"`,
		`{"kind":"number","prefix":" "}`:       "format.prefix would show as a blank",
		`{"kind":"number","prefix":"\u202e$"}`: "format.prefix holds U+202E",
		`{"kind":"number","suffix":"12345678901234567"}`: "the limit is 16",
	} {
		require.Contains(t, admin.Call("PUT", "game", `{"format":`+format+`}`).Refused(400, rank.CodeInvalid), want)
	}
	require.NotContains(t, admin.OK("PUT", "game", `{"format":null}`).Body, "format")
}

func TestATimeMayBeTextWhereverAScoreIsGiven(t *testing.T) {
	t.Parallel()
	store := memstore.New()
	admin := webtest.Start(t, store)
	admin.OK("PUT", "game", `{"decimals":3,"order":"asc","format":{"kind":"time"}}`)
	admin.OK("POST", "game/scores", `{"player":"ann","score":"1:23.456","id":"lap"}`)
	require.Contains(t, admin.OK("POST", "game/scores", `{"player":"ann","score":83.456,"id":"lap"}`).Body, `"duplicate":true`)
	admin.OK("POST", "game/scores/batch", `{"scores":[{"player":"bo","score":"2:05:11"},{"player":"cy","score":"59.612"}]}`)
	admin.OK("PUT", "game/players/bo/score", `{"score":"2:05:12"}`)
	_, err := rank.New(store, rank.Options{}).Submit(t.Context(), "game", rank.Score{Player: "di", Score: "90:00"})
	require.NoError(t, err)
	require.Equal(t, "1 cy 59.612, 2 ann 83.456, 3 di 5400, 4 bo 7512", freshRows(admin.Client))

	// The time's comma shows that 59,612 has a decimal comma too.
	admin.OK("POST", "game/import?mode=replace", "player;score\nann;59,612\nbo;1:00,5")
	require.Equal(t, "1 ann 59.612, 2 bo 60.5", freshRows(admin.Client))
	// Files that differ only in their times are different files.
	admin.OK("POST", "game/import", "player,score\ncy,1:00")
	admin.OK("POST", "game/import", "player,score\ncy,2:00")
	require.Equal(t, "1 ann 59.612, 2 bo 60.5, 3 cy 180", freshRows(admin.Client))

	refuses := func(score, want string) {
		t.Helper()
		require.Contains(t, admin.Call("POST", "game/scores", `{"player":"ann","score":"`+score+`"}`).Refused(400, rank.CodeInvalid), want)
		require.Contains(t, admin.Call("PUT", "game/players/ann/score", `{"score":"`+score+`"}`).Refused(400, rank.CodeInvalid), want)
		require.Regexp(t, "^line 2: .*"+want, admin.Call("POST", "game/import", "player,score\nann,"+score).Refused(400, sheet.CodeInvalidCSV))
	}
	refuses("1:75", `"1:75" is not a time`)
	refuses("1:23s", `"1:23s" is not a time`)
	refuses("1:00.0001", "more than the board's 3 decimals")
	refuses("999999999999999:00:00", "must be within")
	require.Contains(t, admin.Call("POST", "game/scores", `{"player":"ann","event":"lap","count":"1:00"}`).Refused(400, rank.CodeInvalid), "count must be a number")
	admin.OK("PUT", "game", `{"format":{"kind":"par"}}`)
	refuses("1:23", "only a board whose format is")
	admin.OK("PUT", "game", `{"format":null}`)
	admin.Call("POST", "game/scores", `{"player":"ann","score":"1:23"}`).Refused(400, rank.CodeInvalid)
	admin.OK("POST", "game/import?mode=replace", "player,score\nann,1:23")
	require.Equal(t, "1 ann 83", freshRows(admin.Client))
}
