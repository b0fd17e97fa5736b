package web_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/web/webtest"
)

const quizRoute = "/v1/boards/:board/quiz"

var _ = accessRules(
	accessRule{route: "POST " + quizRoute + "/import", to: managers, body: "Question,A,B,Answer\nEven?,1,2,B\n"},
	accessRule{route: "POST " + quizRoute + "/copy", to: managers, body: `{"from":"source"}`, prepare: func(admin webtest.Client, _ string) { admin.OK("PUT", "source", `{}`) }},
	accessRule{route: "PUT " + quizRoute + "/order", to: managers, body: `{"questions":["q1"]}`, prepare: writeQuestion("")},
	accessRule{route: "POST " + quizRoute + "/finish", to: managers, prepare: func(admin webtest.Client, board string) {
		openQuestion(admin, board)
		admin.OK("POST", board+"/questions/q1/close", nil)
	}},
	accessRule{route: "GET " + quizRoute + "/results", to: managers},
	accessRule{route: "GET " + quizRoute + "/export", to: managers},
	accessRule{route: "GET " + quizRoute, to: readers},
	accessRule{route: "GET " + quizRoute + "/lobby", to: managers},
	accessRule{route: "PUT " + quizRoute + "/lobby/:player", to: annPosts},
	accessRule{route: "GET " + quizRoute + "/lobby/:player", to: annOnly, prepare: func(admin webtest.Client, board string) {
		admin.OK("PUT", board+"/quiz/lobby/ann", nil)
	}},
)

// enter joins as a guest, and enters the lobby.
func (r classroom) enter(name string) (phone webtest.Client, player string) {
	guest := joinAsGuest(r.other.Client, "quiz", name)
	phone = r.other.As(guest.Token)
	phone.OK("PUT", "quiz/quiz/lobby/"+guest.Player, nil)
	r.clock.Advance(time.Second)
	return phone, guest.Player
}

func (r classroom) lobby(query string) string {
	var lobby quiz.Lobby
	r.OK("GET", "quiz/quiz/lobby"+query, nil).Into(&lobby)
	words := []string{fmt.Sprint(lobby.Total, ":")}
	for _, player := range lobby.Players {
		words = append(words, player.Name)
	}
	return strings.Join(words, " ")
}

func TestARemovedNameStaysOutOfTheQuiz(t *testing.T) {
	inClassroom(t, `{"guests":true,"shards":3}`, func(t *testing.T, r classroom) {
		r.OK("PUT", "quiz/questions/q1", question(""))
		renamed, first := r.enter("Rude")
		erased, second := r.enter("Ruder")
		r.enter("Cy")
		require.Equal(t, "3: Cy Ruder Rude", r.lobby(""))
		require.Equal(t, "3: Cy Ruder", r.lobby("?limit=2"))

		r.OK("PATCH", "quiz/players/"+first, `{"name":"Ann"}`)
		r.OK("DELETE", "quiz/players/"+second, nil)
		require.Contains(t, renamed.OK("PUT", "quiz/quiz/lobby/"+first, nil).Body, `"name":"Ann"`)
		require.Contains(t, renamed.OK("GET", "quiz/quiz/lobby/"+first, nil).Body, `"name":"Ann"`)
		renamed.OK("POST", "quiz/questions/q1/answers?joined=true", `{"choice":1}`)
		require.Equal(t, "2: Cy Ann", r.lobby(""))

		isOut := func(phone webtest.Client, player string) {
			phone.Call("GET", "quiz/questions/q1?joined=true", nil).Refused(http.StatusNotFound, rank.CodeNoPlayer)
			phone.Call("POST", "quiz/questions/q1/answers?joined=true", `{"choice":1}`).Refused(http.StatusNotFound, rank.CodeNoPlayer)
			phone.Call("GET", "quiz/quiz/lobby/"+player, nil).Refused(http.StatusNotFound, rank.CodeNoPlayer)
		}
		isOut(erased, second)
		r.OK("DELETE", "quiz/scores", nil)
		isOut(renamed, first)
		require.Equal(t, "0:", r.lobby(""))
		require.Empty(t, listedPlayers(r.Node, "quiz"))

		// A guest who answers without the lobby counts as having joined.
		renamed.OK("POST", "quiz/questions/q1/answers", `{"choice":1}`)
		renamed.OK("GET", "quiz/quiz/lobby/"+first, nil)
	})
}

func TestANumberedAttemptCountsOnce(t *testing.T) {
	inClassroom(t, `{}`, func(t *testing.T, r classroom) {
		r.OK("PUT", "quiz/questions/own", question(`,"attempts":2`))
		r.OK("PUT", "quiz/questions/q1", question(hosted))
		ann := r.phone("ann")
		for _, body := range []string{`{"choice":0,"attempt":1}`, `{"choice":1,"attempt":2}`} {
			first := ann.OK("POST", "quiz/questions/own/answers", body).Body
			r.clock.Advance(time.Second)
			require.Equal(t, first, ann.OK("POST", "quiz/questions/own/answers", body).Body)
			ann.Call("POST", "quiz/questions/own/answers", `{"choice":2,"attempt":1}`).Refused(http.StatusConflict, quiz.CodeAnswered)
		}
		ann.Call("POST", "quiz/questions/own/answers", `{"choice":2,"attempt":0}`).Refused(http.StatusBadRequest, rank.CodeInvalid)

		r.OK("POST", "quiz/questions/q1/open", nil)
		ann.OK("POST", "quiz/questions/q1/answers", `{"choice":1,"attempt":1}`)
		r.OK("POST", "quiz/questions/q1/close", nil)
		require.Contains(t, ann.OK("POST", "quiz/questions/q1/answers", `{"choice":1,"attempt":1}`).Body, `"correct":true`, "a retry may come after the close")
		require.Contains(t, r.OK("GET", "quiz/players/ann", nil).Body, `"score":20`)
	})
}

func TestViewersLearnThatTheQuizHasFinished(t *testing.T) {
	inClassroom(t, `{"public":true}`, func(t *testing.T, r classroom) {
		socket := r.other.As("").Watch("quiz/live")
		await := func(parts ...string) string {
			for {
				frame, err := socket.Next()
				require.NoError(t, err)
				if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(frame.Text, part) }) {
					return frame.Text
				}
			}
		}
		r.OK("PUT", "quiz/questions/q1", question(hosted))
		r.OK("PUT", "quiz/questions/q2", question(hosted))
		r.Call("POST", "quiz/quiz/finish", nil).Refused(http.StatusConflict, rank.CodeClosed)
		r.OK("POST", "quiz/questions/q1/open", nil)
		r.Call("POST", "quiz/quiz/finish", nil).Refused(http.StatusConflict, quiz.CodeQuestionOpen)
		r.OK("POST", "quiz/questions/q1/close", nil)
		require.NotContains(t, await(`"q1"`, `"closed"`), "finished")
		r.OK("POST", "quiz/quiz/finish", nil)
		r.other.OK("POST", "quiz/quiz/finish", nil)
		r.OK("POST", "quiz/questions/q1/regrade", `{"answer":0}`)
		require.Contains(t, await(`"answer":0`), `"finished":true`)

		r.OK("POST", "quiz/questions/q2/open", nil)
		r.OK("POST", "quiz/questions/q2/close", nil)
		require.NotContains(t, await(`"q2"`, `"closed"`), "finished", "the quiz carries on")
		r.OK("DELETE", "quiz/questions/q2", nil)
		r.OK("POST", "quiz/quiz/finish", nil)
		require.Contains(t, await(`"q1"`), `"finished":true`)
	})
}

func TestTheHostSeesWhoGotWhatWrong(t *testing.T) {
	inClassroom(t, `{"guests":true,"shards":2}`, func(t *testing.T, r classroom) {
		r.OK("PUT", "quiz/questions/q1", `{"prompt":"=1+1\nor not?","choices":["1/2","=2"],"answer":1,"points":10,"hosted":true}`)
		r.OK("PUT", "quiz/questions/q2", question(hosted))
		r.OK("PUT", "quiz/questions/q3", question(hosted))
		r.OK("POST", "quiz/scores", `{"player":"bystander","score":5}`)
		formula, first := r.enter("=cmd()")
		digits, second := r.enter("007")
		_, third := r.enter("émile")
		r.OK("POST", "quiz/questions/q1/open", nil)
		r.clock.Advance(1500 * time.Millisecond)
		choose(formula, "q1", 1)
		choose(digits, "q1", 0)
		r.choose("Zed", "q1", 1)
		r.OK("POST", "quiz/questions/q1/close", nil)
		r.OK("POST", "quiz/questions/q2/open", nil)
		r.clock.Advance(time.Second)
		choose(digits, "q2", 1)
		r.OK("PATCH", "quiz/players/Zed", `{"hidden":true}`)

		points, counts := map[string]string{}, ""
		for query := "?limit=1"; query != ""; {
			var grid quiz.Grid
			r.other.OK("GET", "quiz/quiz/results"+query, nil).Into(&grid)
			for _, q := range grid.Questions {
				counts += fmt.Sprint(q.Counts)
			}
			for _, row := range grid.Players {
				points[row.Player] += fmt.Sprint(row.Points, " from ", len(row.Answers))
			}
			if query = "?limit=1&after=" + grid.Next; grid.Next == "" {
				query = ""
			}
		}
		require.Equal(t, "[1 2][0 1 0][0 0 0]", counts)
		require.Equal(t, map[string]string{first: "10 from 1", second: "0 from 2", third: "0 from 0", "Zed": "10 from 1"}, points)

		require.Equal(t, []string{
			"\ufeffName,Points,Right,Wrong,Not done,Q1 (=1+1 or not?),Q1 result,Q1 seconds,Q2 (2 + 2?),Q2 result,Q2 seconds,Q3 (2 + 2?),Q3 result,Q3 seconds,Hidden,Player",
			"'=cmd(),10,1,0,1,'=2,Right,1.5,,Not done,,,Not asked,,," + first,
			"007,0,0,1,0,1/2,Wrong,1.5,4,Answered,1,,Not asked,,," + second,
			"émile,0,0,0,2,,Not done,,,Not done,,,Not asked,,," + third,
			"Zed,10,1,0,1,'=2,Right,1.5,,Not done,,,Not asked,,Yes,Zed",
			"",
		}, strings.Split(r.OK("GET", "quiz/quiz/export", nil).Body, "\r\n"))

		book, err := excelize.OpenReader(bytes.NewBufferString(r.OK("GET", "quiz/quiz/export?format=xlsx", nil).Body))
		require.NoError(t, err)
		defer book.Close()
		for cell, want := range map[string]string{"A2": "=cmd() text", "A3": "007 text", "F3": "1/2 text", "B2": "10 number", "H2": "1.5 number"} {
			value, _ := book.GetCellValue(book.GetSheetName(0), cell)
			kind, _ := book.GetCellType(book.GetSheetName(0), cell)
			require.Equal(t, want, value+map[bool]string{true: " text", false: " number"}[kind == excelize.CellTypeInlineString])
		}
		r.Call("GET", "quiz/quiz/export?format=pdf", nil).Refused(http.StatusBadRequest, rank.CodeInvalid)
	})
}

func TestQuestionsCanBeOrderedAndCopied(t *testing.T) {
	inClassroom(t, `{"decimals":1}`, func(t *testing.T, r classroom) {
		prompts := func(board string) (text string) {
			var list struct {
				Questions []quiz.QuestionInfo `json:"questions"`
			}
			r.other.OK("GET", board+"/questions", nil).Into(&list)
			for _, q := range list.Questions {
				text += q.Prompt
			}
			return text
		}
		write := func(id, points string) {
			r.OK("PUT", "quiz/questions/"+id, `{"prompt":"`+id+`","choices":["x","y"],"answer":0,"hosted":true,"points":`+points+`}`)
		}
		for _, id := range []string{"a", "b", "c", "d"} {
			write(id, "1")
		}
		r.OK("PUT", "quiz/quiz/order", `{"questions":["d","b"]}`)
		require.Equal(t, "dbac", prompts("quiz"))
		r.Call("PUT", "quiz/quiz/order", `{"questions":["a","a"]}`).Refused(http.StatusBadRequest, rank.CodeInvalid)
		r.Call("PUT", "quiz/quiz/order", `{"questions":["a","z"]}`).Refused(http.StatusNotFound, quiz.CodeNoQuestion)
		write("b", "2")
		r.OK("DELETE", "quiz/questions/d", nil)
		write("d", "0.5")
		r.OK("DELETE", "quiz/scores", nil)
		require.Equal(t, "bacd", prompts("quiz"), "an edit and a reset keep the order, and a new question comes last")

		r.OK("POST", "quiz/questions/c/open", nil)
		r.OK("POST", "quiz/questions/c/close", nil)
		r.OK("POST", "quiz/questions/c/regrade", `{"answers":[0,1]}`)
		r.OK("PUT", "next", `{}`)
		require.Contains(t, r.Call("POST", "next/quiz/copy", `{"from":"quiz"}`).Refused(http.StatusBadRequest, rank.CodeInvalid), `question "d" cannot be copied`)
		require.Empty(t, prompts("next"))
		require.JSONEq(t, `{"added":2,"duplicates":0}`, r.OK("POST", "next/quiz/copy", `{"from":"quiz","questions":["c","a"]}`).Body)
		r.OK("PUT", "next", `{"decimals":1}`)
		require.JSONEq(t, `{"added":2,"duplicates":2}`, r.OK("POST", "next/quiz/copy", `{"from":"quiz"}`).Body)
		require.Equal(t, "cabd", prompts("next"))
		require.Contains(t, r.OK("GET", "next/questions", nil).Body, `"answers":[0,1],"state":"hidden"`)
		r.Call("POST", "next/quiz/copy", `{"from":"nowhere"}`).Refused(http.StatusNotFound, rank.CodeNoBoard)
	})
}
