package hub_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// ctx is for calls that no test cancels.
var ctx = context.Background()

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type object = map[string]any

// noPings is for tests that do not read a socket, and so would not answer a ping.
func noPings(o *webtest.Options) { o.Hub.Ping = time.Hour }

// onTwoNodes runs a test on each store, with a board called game. Viewers connect to the node that takes no writes.
func onTwoNodes(t *testing.T, settings string, test func(t *testing.T, writer, watched *webtest.Node)) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		writer, watched := webtest.Start(t, site()), webtest.Start(t, site(), noPings)
		writer.OK("PUT", "game", settings)
		test(t, writer, watched)
	})
}

// alone starts a node with a public board called game.
func alone(t *testing.T, options hub.Options) *webtest.Node {
	t.Helper()
	n := webtest.Start(t, memstore.New(), func(o *webtest.Options) { o.Hub = options })
	n.OK("PUT", "game", `{"public":true}`)
	return n
}

func add(n *webtest.Node, player string, score int) {
	n.OK("POST", "game/scores", object{"player": player, "score": score})
}

// fill gives the players p0, p1, … ranks 1, 2, …, with scores ten apart, down to 10.
func fill(n *webtest.Node, players int, meta object) {
	scores := make([]object, players)
	for i := range scores {
		scores[i] = object{"player": fmt.Sprint("p", i), "score": 10 * (players - i), "meta": meta}
	}
	n.OK("POST", "game/scores/batch?rank=false", object{"scores": scores})
}

func next(t *testing.T, s webtest.Socket) webtest.Frame {
	t.Helper()
	frame, err := s.Next()
	require.NoError(t, err)
	return frame
}

// sends reads frames until one is exactly the text.
func sends(s webtest.Socket, text string) {
	s.Until(func(f webtest.Frame) bool { return f.Text == text })
}

func awaitStats(t *testing.T, n *webtest.Node, viewers, views int, dropped uint64) {
	t.Helper()
	require.Eventually(t, func() bool {
		a, b, c := n.Parts.Hub.Stats()
		return a == viewers && b == views && c == dropped
	}, webtest.Patience, 5*time.Millisecond)
}
