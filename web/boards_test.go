package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAScoreOnOneNodeMovesTheBoardOnAnother(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		a, b := webtest.Start(t, site()), webtest.Start(t, site())
		a.OK("PUT", "game", `{"public":true}`)
		viewer := b.As("").Watch("game/live?me=bo")
		viewer.Shows("")

		a.OK("POST", "game/scores", `{"player":"ann","score":30}`)
		require.JSONEq(t, `{"player":"bo","score":20,"rank":2}`, a.OK("POST", "game/scores", `{"player":"bo","score":20}`).Body)
		viewer.Shows("1 ann 30, 2 bo 20")

		a.OK("DELETE", "game", nil)
		require.EqualValues(t, 4404, viewer.Closed())
	})
}
