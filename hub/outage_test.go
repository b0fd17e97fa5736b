package hub_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/web/webtest"
)

// behindProxy starts two nodes on one Redis, and a viewer of a board of A9 on the one that reaches it by a proxy.
func behindProxy(t *testing.T) (writer, watched *webtest.Node, proxy *redistest.Proxy, viewer webtest.Socket) {
	t.Parallel()
	redis := redistest.Start(t, "--appendonly", "no")
	proxy = redis.Proxy(t)
	writer, watched = webtest.Start(t, ranktest.Connect(t, redis.URL())), webtest.Start(t, ranktest.Connect(t, proxy.URL()))
	writer.OK("PUT", "game", `{"public":true}`)
	viewer = watched.As("").Watch("game/live")
	add(writer, "A", 9)
	viewer.Shows("1 A 9")
	return writer, watched, proxy, viewer
}

func TestAWriteWhilePubSubIsCutStillArrives(t *testing.T) {
	writer, watched, proxy, viewer := behindProxy(t)
	proxy.CutPubSub()
	add(writer, "B", 10)
	proxy.Restore()
	viewer.Shows("1 B 10, 2 A 9")
	require.Equal(t, "1 B 10, 2 A 9", webtest.Rows(watched.Page("game/entries").Entries))
}

func TestANodeThatSilentlyLosesAllNoticesKeepsUp(t *testing.T) {
	writer, watched, proxy, viewer := behindProxy(t)
	me := watched.Watch("game/live?me=A")
	sends(me, `{"type":"me","player":"A","rank":1,"score":9}`)
	proxy.MutePubSub()

	add(writer, "B", 10)
	viewer.Shows("1 B 10, 2 A 9")
	sends(me, `{"type":"me","player":"A","rank":2,"score":9}`)
	writer.OK("PUT", "game", `{"public":false}`)
	require.EqualValues(t, 4401, viewer.Closed())
	writer.OK("DELETE", "game", nil)
	require.EqualValues(t, 4404, me.Closed())
}
