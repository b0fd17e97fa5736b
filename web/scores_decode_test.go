package web_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// A batch is decoded in one pass if it can be, and otherwise item by item.
func TestAScoreGetsTheSameResultBesideOneThatCannotBeDecoded(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "laps", `{"operator":"best","format":{"kind":"time"},"decimals":3}`)
	for _, item := range []string{
		`{"player":"ann","score":1}`, `{"player":7,"score":"1:23.456"}`, `{"player":"bo","score":2,"meta":{"team":null}}`,
		`{"player":"null","score":3,"name":"{{{"}`, `{"player":"cy","score":null}`, `{"player":"di","points":4}`, `{"score":5}`, `{}`, `null`, `[{}]`,
	} {
		alone := admin.Call("POST", "laps/scores/batch", `{"scores":[`+item+`]}`)
		beside := admin.Call("POST", "laps/scores/batch", `{"scores":[`+item+`,7]}`)
		result, _, found := strings.Cut(alone.Body, `],"failed":`)
		require.True(t, found, alone.Body)
		require.True(t, strings.HasPrefix(beside.Body, result+`,{"error":`), "%s: %s and %s", item, alone.Body, beside.Body)
	}
}
