package web_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/web/webtest"
)

var _ = accessRules(accessRule{
	route: "POST " + questionRoute + "/regrade", to: managers, path: firstQuestion + "/regrade", body: `{"answer":0}`,
	prepare: func(admin webtest.Client, board string) {
		openQuestion(admin, board)
		admin.OK("POST", board+"/questions/q1/close", nil)
	},
})

func TestARegradeShowsInResultsAnswersAndTheAnnouncement(t *testing.T) {
	inClassroom(t, `{"shards":2}`, func(t *testing.T, room classroom) {
		openQuestion(room.Client, "quiz")
		for choice, player := range []string{"ann", "bo", "cy"} {
			room.choose(player, "q1", choice)
		}
		room.OK("POST", "quiz/questions/q1/close", nil)
		viewer := room.other.Watch("quiz/live")
		questionFrame(viewer, quiz.Closed)

		regraded := room.OK("POST", "quiz/questions/q1/regrade", `{"answers":[2,0]}`).Body
		require.Regexp(t, `"answer":0,.*"answers":\[0,2\],"state":"closed",.*"counts":\[1,1,1\]`, regraded)
		require.JSONEq(t, regraded, room.other.OK("GET", "quiz/questions/q1/results", nil).Body)
		require.JSONEq(t, regraded, strings.Replace(questionFrame(viewer, quiz.Closed), `"type":"question",`, "", 1))
		require.Equal(t, "1 ann 10, 1 cy 10, 3 bo 0", room.standings())
		require.Contains(t, room.phone("cy").OK("GET", "quiz/players/cy/answers", nil).Body, `"correct":true,"points":10`)
		require.Contains(t, room.phone("bo").OK("GET", "quiz/players/bo/answers", nil).Body, `"correct":false,"points":0`)

		// A regrade of an earlier question leaves the open one on the players' screens.
		room.OK("PUT", "quiz/questions/q2", question(hosted))
		room.OK("POST", "quiz/questions/q2/open", nil)
		require.NotContains(t, room.OK("POST", "quiz/questions/q1/regrade", `{"answer":1}`).Body, `"answers"`)
		require.Equal(t, "1 bo 10, 2 ann 0, 2 cy 0", room.standings())
		require.Contains(t, questionFrame(room.Watch("quiz/live"), quiz.Open), `"id":"q2"`)
	})
}

func TestARegradeNeedsAClosedQuestionAndSomeOfItsChoices(t *testing.T) {
	inClassroom(t, `{}`, func(t *testing.T, room classroom) {
		regrade := func(body string) webtest.Reply { return room.Call("POST", "quiz/questions/q1/regrade", body) }
		regrade(`{"answer":0}`).Refused(http.StatusNotFound, quiz.CodeNoQuestion)
		writeQuestion("")(room.Client, "quiz")
		require.Contains(t, regrade(`{"answer":0}`).Refused(http.StatusBadRequest, rank.CodeInvalid), "self-paced")
		writeQuestion(hosted)(room.Client, "quiz")
		regrade(`{"answer":0}`).Refused(http.StatusConflict, rank.CodeClosed)
		room.OK("POST", "quiz/questions/q1/open", nil)
		regrade(`{"answer":0}`).Refused(http.StatusConflict, quiz.CodeQuestionOpen)
		room.OK("POST", "quiz/questions/q1/close", nil)
		for _, body := range []string{
			`{}`, `{"answers":[]}`, `{"answer":0,"answers":[0]}`, `{"answer":3}`, `{"answers":[0,-1]}`, `{"answer":[0]}`, `{"answers":[null]}`,
		} {
			regrade(body).Refused(http.StatusBadRequest, rank.CodeInvalid)
		}
	})
}
