package quiz_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestTheHostIsToldOfAnswersThatTheBoardRefused(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "quiz", `{"shards":2}`)
	n.OK("POST", "quiz/scores", `{"player":"ann","score":9007199254740991}`)
	n.OK("PUT", "quiz/questions/q", `{"prompt":"?","choices":["a","b"],"answer":1,"points":10,"hosted":true}`)
	n.OK("POST", "quiz/questions/q/open", nil)
	n.OK("POST", "quiz/questions/q/answers", `{"player":"ann","choice":1}`)
	n.OK("POST", "quiz/questions/q/answers", `{"player":"bo","choice":1}`)

	closed := n.OK("POST", "quiz/questions/q/close", nil).Body
	require.Contains(t, n.OK("GET", "quiz/players/ann/answers", nil).Body, `"correct":true,"points":0`)
	const results = `"answered":2,"counts":[0,2],"refused":1`
	require.Contains(t, closed, results)
	require.Contains(t, n.OK("GET", "quiz/questions/q/results", nil).Body, results)
}

func TestAPlayerIsToldOfThePointsAsTheBoardRoundedThem(t *testing.T) {
	t.Parallel()
	n := webtest.Start(t, memstore.New())
	n.OK("PUT", "quiz", `{"decimals":1}`)
	n.OK("PUT", "quiz/questions/q", `{"prompt":"?","choices":["a","b"],"answer":1,"points":1.4}`)
	n.OK("PUT", "quiz", `{"decimals":0}`)
	require.Contains(t, n.OK("POST", "quiz/questions/q/answers", `{"player":"ann","choice":1}`).Body, `"points":1,"player":"ann","score":1,`)
}
