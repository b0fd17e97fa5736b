package lists_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestAPlayerCannotUseUpTheIDsOfABackend(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "app", `{"submit":"scores"}`)
	ann := n.AsPlayer("ann", "app")
	for range 2 { // the second round is of retries
		ann.OK("POST", unread, `{"item":"bo","id":"m1"}`)
		require.Equal(t, "1 bo 11", change(n.Client, "POST", unread, `{"item":"bo","add":10,"id":"m1"}`))

		ann.OK("POST", "app/scores", `{"score":1,"id":"m1"}`)
		ann.OK("POST", "app/scores/batch", `{"scores":[{"score":10,"id":"m2"}]}`)
		n.OK("POST", "app/scores", `{"player":"ann","score":100,"id":"m1"}`)
		n.OK("POST", "app/scores", `{"player":"ann","score":10,"id":"m2"}`)
		require.Equal(t, "1 ann 121", webtest.Rows(n.Page("app/entries").Entries))
	}
}
