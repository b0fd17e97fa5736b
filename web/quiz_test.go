package web_test

import (
	"fmt"
	"image/png"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	qr "github.com/piglig/go-qr"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

const (
	questionRoute = "/v1/boards/:board/questions/:question"
	firstQuestion = ":board/questions/q1"
	hosted        = `,"hosted":true`
)

var _ = accessRules(
	accessRule{route: "GET /v1/server", to: everyone},
	accessRule{route: "GET /v1/boards/:board/qr", to: everyone},
	accessRule{route: "GET /v1/boards/:board/questions", to: managers},
	accessRule{route: "PUT " + questionRoute, to: managers, path: firstQuestion, body: question("")},
	accessRule{route: "DELETE " + questionRoute, to: managers, path: firstQuestion, prepare: writeQuestion("")},
	accessRule{route: "POST " + questionRoute + "/open", to: managers, path: firstQuestion + "/open", prepare: writeQuestion(hosted)},
	accessRule{route: "POST " + questionRoute + "/close", to: managers, path: firstQuestion + "/close", prepare: openQuestion},
	accessRule{route: "GET " + questionRoute + "/results", to: managers, path: firstQuestion + "/results", prepare: openQuestion},
	accessRule{route: "GET " + questionRoute, to: readers, path: firstQuestion, prepare: openQuestion},
	accessRule{route: "GET " + questionRoute, to: moderators.and("post key", "manage key").and(players...), reads: true, path: firstQuestion, prepare: writeQuestion("")},
	accessRule{route: "GET " + questionRoute, to: annPosts, reads: true, path: firstQuestion + "?player=ann", prepare: openQuestion},
	accessRule{
		route: "POST " + questionRoute + "/answers", to: annPosts, path: firstQuestion + "/answers",
		body: `{"player":"ann","choice":1}`, prepare: writeQuestion(""),
	},
	accessRule{route: "GET /v1/boards/:board/players/:player/answers", to: annOnly},
)

// question is worth 10 points for choice 1 of three.
func question(more string) string {
	return `{"prompt":"2 + 2?","choices":["3","4","5"],"answer":1,"points":10` + more + `}`
}

func writeQuestion(more string) func(webtest.Client, string) {
	return func(admin webtest.Client, board string) { admin.OK("PUT", board+"/questions/q1", question(more)) }
}

func openQuestion(admin webtest.Client, board string) {
	writeQuestion(hosted)(admin, board)
	admin.OK("POST", board+"/questions/q1/open", nil)
}

// A classroom is board "quiz" on two nodes with one clock.
type classroom struct {
	*webtest.Node
	other *webtest.Node
	clock *ranktest.Clock
	t     *testing.T
}

func inClassroom(t *testing.T, settings string, test func(*testing.T, classroom)) {
	t.Helper()
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock := ranktest.NewClock(t, "2026-03-08T10:00:00Z")
		room := classroom{webtest.Start(t, site(), webtest.At(clock)), webtest.Start(t, site(), webtest.At(clock)), clock, t}
		room.OK("PUT", "quiz", settings)
		test(t, room)
	})
}

// phone is a player on the node that the host does not use.
func (r classroom) phone(player string) webtest.Client { return r.other.AsPlayer(player, "quiz") }

func (r classroom) standings() string {
	return webtest.Rows(r.Page("quiz/entries?fresh=true&limit=1000").Entries)
}

func (r classroom) results(id string) (view quiz.QuestionInfo) {
	r.OK("GET", "quiz/questions/"+id+"/results", nil).Into(&view)
	return view
}

func choose(c webtest.Client, id string, choice int) webtest.Reply {
	return c.Call("POST", "quiz/questions/"+id+"/answers", map[string]int{"choice": choice})
}

func (r classroom) choose(player, id string, choice int) string {
	r.t.Helper()
	reply := choose(r.phone(player), id, choice)
	require.Equal(r.t, http.StatusOK, reply.Status, reply.Body)
	return reply.Body
}

// flood sends 40 answers of one player at once, to both nodes, and counts the statuses.
func (r classroom) flood(player, id string, choice func(int) int) map[int]int {
	phones := []webtest.Client{r.phone(player), r.AsPlayer(player, "quiz")}
	var group sync.WaitGroup
	replies := make([]webtest.Reply, 40)
	for i := range replies {
		group.Go(func() { replies[i] = choose(phones[i%2], id, choice(i)) })
	}
	group.Wait()
	statuses := map[int]int{}
	for _, reply := range replies {
		statuses[reply.Status]++
	}
	return statuses
}

func TestAPlayerGetsAQuestionWrongAndThenRight(t *testing.T) {
	inClassroom(t, `{"tiebreak":"asc","guests":true}`, func(t *testing.T, room classroom) {
		require.Equal(t, http.StatusCreated, room.OK("PUT", "quiz/questions/q1", question(`,"attempts":3`)).Status)
		guest := joinAsGuest(room.Client, "quiz", "Ann")
		ann := room.other.As(guest.Token)
		require.JSONEq(t, `{"id":"q1","prompt":"2 + 2?","choices":["3","4","5"],"points":10,"attempts":3,"hosted":false,"state":"open"}`,
			ann.OK("GET", "quiz/questions/q1", nil).Body)

		room.clock.Advance(time.Second)
		require.JSONEq(t, `{"question":"q1","choice":0,"attempts":1,"attempts_left":2,"answered_at":"2026-03-08T10:00:01Z","milliseconds":1000,
			"correct":false,"points":0,"player":"`+guest.Player+`","score":0,"tiebreak":0,"rank":1}`, choose(ann, "q1", 0).Body)

		require.Contains(t, ann.OK("GET", "quiz/players/"+guest.Player+"/answers", nil).Body, `"unfinished":["q1"]`)
		require.NotContains(t, ann.OK("GET", "quiz/questions/q1", nil).Body, `"answer"`, "and a second look restarts no clock")
		room.clock.Advance(1500 * time.Millisecond)
		right := `"question":"q1","choice":1,"attempts":2,"attempts_left":0,"answered_at":"2026-03-08T10:00:02.5Z","milliseconds":2500,"correct":true,"points":10`
		require.JSONEq(t, `{`+right+`,"player":"`+guest.Player+`","score":10,"tiebreak":2500,"rank":1}`, choose(ann, "q1", 1).Body)

		choose(ann, "q1", 1).Refused(http.StatusConflict, quiz.CodeAnswered)
		require.JSONEq(t, `{"answers":[{`+right+`}]}`, ann.OK("GET", "quiz/players/"+guest.Player+"/answers", nil).Body)
		require.Equal(t, "Ann", room.Page("quiz/entries?fresh=true").Entries[0].Name)
	})
}

func TestFortyAnswersAtOnceAreOneAttemptAndOneReward(t *testing.T) {
	inClassroom(t, `{"shards":3}`, func(t *testing.T, room classroom) {
		once := map[int]int{http.StatusOK: 1, http.StatusConflict: 39}
		room.OK("PUT", "quiz/questions/many", question(`,"attempts":100`))
		require.Equal(t, once, room.flood("ann", "many", func(int) int { return 1 }))
		require.Equal(t, "1 ann 10", room.standings())

		room.OK("PUT", "quiz/questions/one", question(""))
		require.Equal(t, once, room.flood("bo", "one", func(i int) int { return i % 3 }))
		require.Contains(t, room.OK("GET", "quiz/players/bo/answers", nil).Body, `"attempts":1,`)

		openQuestion(room.Client, "quiz")
		require.Equal(t, once, room.flood("ann", "q1", func(int) int { return 1 }))
		room.OK("POST", "quiz/questions/q1/close", nil)
		require.Contains(t, room.standings(), "1 ann 20")
	})
}

func TestSkippingTheLookNeverBeatsTakingIt(t *testing.T) {
	inClassroom(t, `{"tiebreak":"asc"}`, func(t *testing.T, room classroom) {
		room.OK("PUT", "quiz/questions/q1", question(`,"attempts":2`))
		require.Contains(t, room.choose("blind", "q1", 1), `"tiebreak":86400000`)

		room.choose("sly", "q1", 0)
		room.phone("sly").OK("GET", "quiz/questions/q1", nil)
		require.Contains(t, room.choose("sly", "q1", 1), `"tiebreak":86400000`, "a look after a guess starts no clock")

		room.phone("quick").OK("GET", "quiz/questions/q1", nil)
		require.Contains(t, room.choose("quick", "q1", 1), `"tiebreak":1,`)

		backend := room.As(webtest.WriteKey)
		backend.OK("GET", "quiz/questions/q1?player=slow", nil)
		room.clock.Advance(time.Hour)
		require.Contains(t, backend.OK("POST", "quiz/questions/q1/answers", `{"player":"slow","choice":1}`).Body, `"tiebreak":3600000`)
		require.Equal(t, "1 quick 10, 2 slow 10, 3 blind 10, 3 sly 10", room.standings())
	})
}

func TestAnAnsweredQuestionKeepsItsRulesUntilItIsDeleted(t *testing.T) {
	inClassroom(t, `{"shards":2}`, func(t *testing.T, room classroom) {
		room.OK("PUT", "quiz/questions/z", `{"prompt":"Draft","choices":["a","b"],"answer":0}`)
		room.OK("PUT", "quiz/questions/a", question(hosted))
		room.phone("ann").OK("GET", "quiz/questions/z", nil)
		require.Equal(t, http.StatusOK, room.OK("PUT", "quiz/questions/z", question("")).Status)
		require.Contains(t, room.choose("ann", "z", 1), `"correct":true`, "the other node has the new answer at once")

		room.Call("PUT", "quiz/questions/z", question(`,"attempts":2`)).Refused(http.StatusConflict, quiz.CodeAnswered)
		room.OK("PUT", "quiz/questions/z", strings.Replace(question(""), "2 + 2?", `Two\nplus two?`, 1))
		choose(room.phone("ann"), "z", 1).Refused(http.StatusConflict, quiz.CodeAnswered)
		require.JSONEq(t, `{"questions":[
			{"id":"z","prompt":"Two\nplus two?","choices":["3","4","5"],"answer":1,"points":10,"attempts":1,"hosted":false,"state":"open","answered":1},
			{"id":"a","prompt":"2 + 2?","choices":["3","4","5"],"answer":1,"points":10,"attempts":1,"hosted":true,"state":"hidden","answered":0}]}`,
			room.other.OK("GET", "quiz/questions", nil).Body)

		room.OK("DELETE", "quiz/questions/z", nil)
		choose(room.phone("bo"), "z", 1).Refused(http.StatusNotFound, quiz.CodeNoQuestion)
		room.OK("PUT", "quiz/questions/z", question(""))
		require.Contains(t, room.choose("ann", "z", 1), `"score":20`)

		room.OK("DELETE", "quiz", nil)
		room.OK("PUT", "quiz", nil)
		require.JSONEq(t, `{"questions":[]}`, room.other.OK("GET", "quiz/questions", nil).Body)
	})
}

func TestAnswersAreWritesLikeAnyOther(t *testing.T) {
	inClassroom(t, `{"rate":2,"closes_at":"2026-03-08T11:00:00Z"}`, func(_ *testing.T, room classroom) {
		room.OK("PUT", "quiz/questions/q2", question(`,"attempts":5`))
		openQuestion(room.Client, "quiz")
		room.choose("ann", "q2", 0)
		room.choose("ann", "q2", 0)
		choose(room.phone("ann"), "q1", 1).Refused(http.StatusTooManyRequests, rank.CodeRateLimited)

		room.clock.Advance(time.Hour)
		choose(room.phone("ann"), "q1", 1).Refused(http.StatusConflict, rank.CodeClosed)
		choose(room.phone("ann"), "q2", 1).Refused(http.StatusConflict, rank.CodeClosed)
	})
}

func TestALongQuizIsListedWhole(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "quiz", nil)
	var written, listed []string
	for i := 120; i > 0; i-- {
		written = append(written, fmt.Sprint("q", i))
		admin.OK("PUT", fmt.Sprint("quiz/questions/q", i), question(""))
	}
	var list struct {
		Questions []quiz.QuestionInfo `json:"questions"`
	}
	admin.OK("GET", "quiz/questions", nil).Into(&list)
	for _, q := range list.Questions {
		listed = append(listed, q.ID)
	}
	require.Equal(t, written, listed)
}

func TestBadQuestionsAndAnswersAreRefusedByName(t *testing.T) {
	t.Parallel()
	admin := webtest.Start(t, memstore.New())
	admin.OK("PUT", "quiz", nil)
	admin.OK("PUT", "quiz/questions/q1", question(""))
	admin.OK("PUT", "quiz/questions/q2", question(hosted))
	for _, bad := range []struct{ call, body, names string }{
		{"PUT q1", `{"choices":["a","b"],"answer":0}`, "prompt"},
		{"PUT q1", `{"prompt":"?","choices":["a"],"answer":0}`, "choices"},
		{"PUT q1", `{"prompt":"?","choices":["a"," "],"answer":0}`, "choices.1"},
		{"PUT q1", `{"prompt":"?","choices":["a","b"]}`, "answer"},
		{"PUT q1", `{"prompt":"?","choices":["a","b"],"answer":2}`, "answer"},
		{"PUT q1", `{"prompt":"?","choices":["a","b"],"answer":0,"points":-1}`, "points"},
		{"PUT q1", `{"prompt":"?","choices":["a","b"],"answer":0,"points":0.5}`, "points"},
		{"PUT q1", question(`,"attempts":0`), "attempts"},
		{"PUT q1", question(`,"seconds":5`), "hosted"},
		{"PUT a%2Fb", question(""), "id"},
		{"POST q1/open", "", "hosted"},
		{"POST q2/open", `{"seconds":-1}`, "seconds"},
		{"POST q1/answers", `{"player":"ann"}`, "choice"},
		{"POST q1/answers", `{"player":"ann","choice":3}`, "choice"},
		{"POST q1/answers", `{"choice":1}`, "player"},
		{"POST q1/answers", `{"player":"ann","choice":1,"points":99}`, "points"},
	} {
		method, path, _ := strings.Cut(bad.call, " ")
		require.Contains(t, admin.Call(method, "quiz/questions/"+path, bad.body).Refused(http.StatusBadRequest, rank.CodeInvalid), bad.names)
	}
	require.Empty(t, admin.Page("quiz/entries").Entries)
}

func TestTheHostLearnsWhetherPhonesCanJoin(t *testing.T) {
	t.Parallel()
	clock := ranktest.NewClock(t, "2026-03-08T10:00:00Z")
	for link, loopback := range map[string]bool{
		"http://127.0.0.1:8080": true, "http://[::1]:8080": true, "http://localhost": true,
		"http://192.168.1.20:8080": false, "https://quiz.example.com": false,
	} {
		anyone := webtest.Start(t, memstore.New(), webtest.At(clock), func(o *webtest.Options) { o.PublicURL = link }).As("")
		require.JSONEq(t, fmt.Sprintf(`{"public_url":%q,"loopback":%t,"retry_window_ms":86400000,"time":"2026-03-08T10:00:00Z"}`, link, loopback),
			anyone.OK("GET", "/v1/server", nil).Body)

		picture, err := png.Decode(strings.NewReader(anyone.OK("GET", "class-7/qr", nil).Body))
		require.NoError(t, err)
		scanned, err := qr.Decode(picture)
		require.NoError(t, err)
		require.Equal(t, link+"/b/class-7/play", scanned)
	}
}
