package web_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/web/webtest"
)

func questionFrame(viewer webtest.Socket, state quiz.Phase) string {
	return viewer.Until(func(f webtest.Frame) bool {
		return f.Type == "question" && strings.Contains(f.Text, fmt.Sprintf(`"state":%q`, state))
	}).Text
}

// crowd has players p0, p1, … answer q1, the even ones rightly.
func crowd(tb testing.TB, n *webtest.Node, players int) {
	var group sync.WaitGroup
	for worker := range 100 {
		group.Go(func() {
			for i := worker; i < players; i += 100 {
				reply := n.Call("POST", "quiz/questions/q1/answers", fmt.Sprintf(`{"player":"p%d","choice":%d}`, i, 1-i%2))
				if reply.Status != http.StatusOK {
					tb.Error(reply.Status, reply.Body)
				}
			}
		})
	}
	group.Wait()
}

func TestAHostedQuestionIsOpenedAnsweredAndClosed(t *testing.T) {
	inClassroom(t, `{"public":true,"tiebreak":"asc","shards":4}`, func(t *testing.T, room classroom) {
		room.OK("PUT", "quiz/questions/q1", question(hosted))
		room.OK("PUT", "quiz/questions/q2", question(hosted))
		viewer := room.other.As("").Watch("quiz/live")
		room.phone("ann").Call("GET", "quiz/questions/q1", nil).Refused(http.StatusNotFound, quiz.CodeNoQuestion)
		choose(room.phone("ann"), "q1", 1).Refused(http.StatusNotFound, quiz.CodeNoQuestion)
		room.Call("POST", "quiz/questions/q1/close", nil).Refused(http.StatusConflict, rank.CodeClosed)

		room.OK("POST", "quiz/questions/q1/open", nil)
		asked := `"type":"question","id":"q1","prompt":"2 + 2?","choices":["3","4","5"],"points":10,"attempts":1,"hosted":true,"opened_at":"2026-03-08T10:00:00Z"`
		require.JSONEq(t, `{`+asked+`,"state":"open"}`, questionFrame(viewer, quiz.Open))
		require.Contains(t, room.Call("POST", "quiz/questions/q2/open", nil).Refused(http.StatusConflict, quiz.CodeQuestionOpen), "q1")

		for i, player := range []string{"cy", "bo", "ann"} {
			room.clock.Advance(time.Second)
			room.OK("POST", "quiz/questions/q1/open", nil) // restarts no clock
			room.choose(player, "q1", min(i, 1))
		}
		require.Equal(t, &quiz.Results{Answered: 3, Counts: []int{1, 2, 0}}, room.results("q1").Results)

		closed := room.OK("POST", "quiz/questions/q1/close", nil).Body
		verdict := `{` + asked + `,"state":"closed","closed_at":"2026-03-08T10:00:03Z","answer":1,"answered":3,"counts":[1,2,0]}`
		require.JSONEq(t, verdict, questionFrame(viewer, quiz.Closed))
		require.JSONEq(t, verdict, questionFrame(room.Watch("quiz/live"), quiz.Closed), "for a viewer who comes later")
		require.Contains(t, room.phone("bo").OK("GET", "quiz/questions/q1", nil).Body, `"milliseconds":2000,"correct":true,"points":10}`)

		require.JSONEq(t, closed, room.other.OK("POST", "quiz/questions/q1/close", nil).Body)
		choose(room.phone("di"), "q1", 1).Refused(http.StatusConflict, rank.CodeClosed)
		room.Call("POST", "quiz/questions/q1/open", nil).Refused(http.StatusConflict, rank.CodeClosed)
		require.Equal(t, "1 bo 10, 2 ann 10, 3 cy 0", room.standings())
		room.OK("POST", "quiz/questions/q2/open", nil)
	})
}

func TestARightAnswerLooksLikeAWrongOneUntilTheClose(t *testing.T) {
	inClassroom(t, `{}`, func(t *testing.T, room classroom) {
		// Each board has the same players and choices, and another answer.
		seen := func(name string, answer int) (replies []string) {
			room.OK("PUT", name, `{"history":5,"tiebreak":"asc"}`)
			room.OK("PUT", name+"/questions/q1", fmt.Sprintf(`{"prompt":"?","choices":["a","b"],"answer":%d,"attempts":2,"hosted":true}`, answer))
			room.OK("POST", name+"/questions/q1/open", nil)
			ann := room.other.AsPlayer("ann", name)
			for range 3 {
				reply := ann.Call("POST", name+"/questions/q1/answers", `{"choice":1}`)
				replies = append(replies, fmt.Sprint(reply.Status, reply.Body))
				for _, path := range []string{"questions/q1", "players/ann", "players/ann/answers", "players/ann/history", "entries?fresh=true"} {
					reply = ann.Call("GET", name+"/"+path, nil)
					replies = append(replies, fmt.Sprint(reply.Status, reply.Body))
				}
			}
			return append(replies, questionFrame(ann.Watch(name+"/live"), quiz.Open))
		}
		require.Equal(t, seen("wrong", 0), seen("right", 1))

		for name, score := range map[string]string{"wrong": "1 ann 0", "right": "1 ann 1"} {
			room.OK("POST", name+"/questions/q1/close", nil)
			require.Equal(t, score, webtest.Rows(room.Page(name+"/entries").Entries))
		}
	})
}

func TestAPlayerWithAttemptsLeftMayChangeTheirMind(t *testing.T) {
	inClassroom(t, `{}`, func(t *testing.T, room classroom) {
		room.OK("PUT", "quiz/questions/q1", question(hosted+`,"attempts":2`))
		room.OK("POST", "quiz/questions/q1/open", nil)
		room.choose("ann", "q1", 0)
		room.choose("ann", "q1", 1)
		room.choose("bo", "q1", 1)
		room.choose("bo", "q1", 2)
		require.Contains(t, room.OK("POST", "quiz/questions/q1/close", nil).Body, `"answered":2,"counts":[0,1,1]`)
		require.Equal(t, "1 ann 10, 2 bo 0", room.standings())
	})
}

func TestAnswersThatRaceACloseAreCountedOrRefused(t *testing.T) {
	inClassroom(t, `{"shards":3}`, func(t *testing.T, room classroom) {
		openQuestion(room.Client, "quiz")
		var group sync.WaitGroup
		nodes, accepted, busy := []*webtest.Node{room.Node, room.other}, make([][]string, 8), make(chan struct{}, 8)
		for worker := range accepted {
			group.Go(func() {
				for i := 0; ; i++ {
					if i == 5 {
						busy <- struct{}{}
					}
					player := fmt.Sprint("p", worker, "-", i)
					reply := nodes[worker%2].Call("POST", "quiz/questions/q1/answers", `{"player":"`+player+`","choice":1}`)
					if reply.Status != http.StatusOK {
						if !strings.Contains(reply.Body, `"closed"`) {
							t.Error(reply.Body)
							busy <- struct{}{}
						}
						return
					}
					accepted[worker] = append(accepted[worker], player)
				}
			})
		}
		<-busy
		for _, n := range nodes {
			group.Go(func() {
				if reply := n.Call("POST", "quiz/questions/q1/close", nil); reply.Status != http.StatusOK {
					t.Error(reply.Body)
				}
			})
		}
		group.Wait()

		var scored []string
		for offset := 0; offset == len(scored); offset += 1000 {
			for _, e := range room.Page(fmt.Sprint("quiz/entries?fresh=true&limit=1000&offset=", offset)).Entries {
				require.EqualValues(t, "10", e.Score)
				scored = append(scored, e.Player)
			}
		}
		require.ElementsMatch(t, slices.Concat(accepted...), scored)
		require.Equal(t, len(scored), room.results("q1").Answered)
	})
}

func TestACountdownClosesTheQuestionWithoutItsHost(t *testing.T) {
	inClassroom(t, `{}`, func(t *testing.T, room classroom) {
		room.OK("PUT", "quiz/questions/q1", question(hosted+`,"seconds":20`))
		require.Contains(t, room.OK("POST", "quiz/questions/q1/open", nil).Body, `"closes_at":"2026-03-08T10:00:20Z"`)
		room.Stop()
		viewer := room.other.Watch("quiz/live")

		room.clock.Advance(20*time.Second - time.Millisecond)
		room.choose("ann", "q1", 1)
		room.clock.Advance(time.Millisecond)
		choose(room.phone("bo"), "q1", 1).Refused(http.StatusConflict, rank.CodeClosed)
		require.Contains(t, questionFrame(viewer, quiz.Closed), `"counts":[0,1,0]`)
		require.Equal(t, "1 ann 10", webtest.Rows(room.other.Page("quiz/entries?fresh=true").Entries))
	})
}

// A dyingStore fails for good once it has committed one batch of scores.
type dyingStore struct {
	store.Store
	dead atomic.Bool
}

func (s *dyingStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if s.dead.Load() {
		return store.Receipt{}, errors.New("the node is dead")
	}
	for _, change := range batch.Changes {
		if shard != rank.CatalogShard && slices.ContainsFunc(change.Put, func(c store.Cell) bool { return strings.HasPrefix(c.Table.Name, "t") }) {
			s.dead.Store(true)
		}
	}
	return s.Store.Commit(ctx, shard, batch)
}

func TestAnotherNodeFinishesACloseThatWasCutOff(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		const players = 450
		clock := ranktest.NewClock(t, "2026-03-08T10:00:00Z")
		dying, survivor := webtest.Start(t, &dyingStore{Store: site()}, webtest.At(clock)), webtest.Start(t, site(), webtest.At(clock))
		survivor.OK("PUT", "quiz", nil)
		openQuestion(survivor.Client, "quiz")
		crowd(t, survivor, players)

		dying.Call("POST", "quiz/questions/q1/close", nil).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable)
		dying.Stop()
		paid := survivor.Page("quiz/entries?fresh=true").Total
		require.True(t, 0 < paid && paid < players, paid)
		viewer := survivor.Watch("quiz/live")
		require.NotContains(t, questionFrame(viewer, quiz.Closing), `"answer"`)
		survivor.Call("DELETE", "quiz/questions/q1", nil).Refused(http.StatusConflict, quiz.CodeQuestionOpen)

		clock.Advance(time.Minute)
		require.Contains(t, questionFrame(viewer, quiz.Closed), `"counts":[225,225,0]`)
		scores := map[string]int{}
		for _, e := range survivor.Page("quiz/entries?fresh=true&limit=1000").Entries {
			scores[string(e.Score)]++
		}
		require.Equal(t, map[string]int{"10": players / 2, "0": players / 2}, scores)
	})
}

func TestPointsAreDatedByTheAnswerUnlessItsPeriodIsFinal(t *testing.T) {
	settings := `{"ties":"first","shards":2,"windows":[{"name":"hourly","every":"hour","grace":"10m"}]}`
	inClassroom(t, settings, func(t *testing.T, room classroom) {
		ask := func(id string, closeAfter time.Duration, players ...string) {
			room.OK("PUT", "quiz/questions/"+id, question(hosted))
			room.OK("POST", "quiz/questions/"+id+"/open", nil)
			for _, player := range players {
				room.clock.Advance(time.Second)
				room.choose(player, id, 1)
			}
			room.clock.Advance(closeAfter)
			room.OK("POST", "quiz/questions/"+id+"/close", nil)
		}
		previous := func() string { return webtest.Rows(room.Page("quiz/entries?period=previous").Entries) }

		ask("within-grace", time.Hour, "cy", "bo", "ann")
		require.Equal(t, "1 cy 10, 2 bo 10, 3 ann 10", previous())
		require.Empty(t, room.standings())

		ask("past-grace", 90*time.Minute, "bo", "cy", "ann")
		require.Empty(t, previous())
		require.Equal(t, "1 bo 10, 2 cy 10, 3 ann 10", room.standings())
	})
}

func TestAScoreThatTheBoardRefusesDoesNotHoldUpTheClose(t *testing.T) {
	inClassroom(t, `{}`, func(t *testing.T, room classroom) {
		room.OK("POST", "quiz/scores", `{"player":"ann","score":9007199254740991}`)
		openQuestion(room.Client, "quiz")
		room.choose("ann", "q1", 1)
		room.choose("bo", "q1", 1)
		room.OK("POST", "quiz/questions/q1/close", nil)
		require.Equal(t, "1 ann 9007199254740991, 2 bo 10", room.standings())
		require.Contains(t, room.OK("GET", "quiz/players/ann/answers", nil).Body, `"correct":true,"points":0`)
	})
}

func TestAResetKeepsTheQuestionsForTheNextClass(t *testing.T) {
	inClassroom(t, `{"shards":2}`, func(t *testing.T, room classroom) {
		openQuestion(room.Client, "quiz")
		room.choose("ann", "q1", 1)
		room.OK("POST", "quiz/questions/q1/close", nil)
		room.OK("PUT", "quiz/questions/q2", question(hosted))
		room.OK("POST", "quiz/questions/q2/open", `{"seconds":5}`)
		room.choose("ann", "q2", 1)
		viewer := room.other.Watch("quiz/live")
		questionFrame(viewer, quiz.Open)

		room.OK("DELETE", "quiz/scores", nil)
		viewer.Until(func(f webtest.Frame) bool { return f.Type == "reset" })
		choose(room.phone("bo"), "q2", 1).Refused(http.StatusNotFound, quiz.CodeNoQuestion)
		require.Equal(t, quiz.Hidden, room.results("q1").Phase)
		require.JSONEq(t, `{"answers":[]}`, room.other.OK("GET", "quiz/players/ann/answers", nil).Body)

		room.OK("POST", "quiz/questions/q2/open", nil)
		room.clock.Advance(time.Minute)
		room.runTasks()
		require.Equal(t, quiz.Open, room.results("q2").Phase, "the last class's countdown closes nothing")
		room.choose("ann", "q2", 1)
		room.OK("POST", "quiz/questions/q2/close", nil)
		require.Equal(t, "1 ann 10", room.standings())
	})
}

func TestAnOpenQuestionMayBeRewordedOrCalledOff(t *testing.T) {
	inClassroom(t, `{}`, func(t *testing.T, room classroom) {
		openQuestion(room.Client, "quiz")
		room.Call("PUT", "quiz/questions/q1", question("")).Refused(http.StatusConflict, quiz.CodeAnswered)
		viewer := room.other.Watch("quiz/live")
		room.OK("POST", "quiz/questions/q1/answers", `{"player":"ann","choice":1}`) // by a key, so the answer is all there is of her
		room.OK("PUT", "quiz/questions/q1", strings.Replace(question(hosted), "2 + 2?", "Twice two?", 1))
		viewer.Until(func(f webtest.Frame) bool { return strings.Contains(f.Text, "Twice two?") })

		room.OK("DELETE", "quiz/questions/q1", nil)
		viewer.Until(func(f webtest.Frame) bool { return f.Type == "reset" })
		require.Empty(t, room.standings())
		room.Call("DELETE", "quiz/players/ann", nil).Refused(http.StatusNotFound, rank.CodeNoPlayer)
	})
}

func TestErasingAPlayerErasesTheirAnswers(t *testing.T) {
	inClassroom(t, `{"shards":2}`, func(t *testing.T, room classroom) {
		room.OK("PUT", "quiz/questions/q2", question(""))
		openQuestion(room.Client, "quiz")
		for _, player := range []string{"ann", "bo"} {
			room.choose(player, "q1", 1)
			room.choose(player, "q2", 1)
		}
		room.OK("DELETE", "quiz/players/ann", nil)
		require.JSONEq(t, `{"answers":[],"unfinished":["q2"]}`, room.OK("GET", "quiz/players/ann/answers", nil).Body)
		require.Contains(t, room.OK("POST", "quiz/questions/q1/close", nil).Body, `"answered":1,`)
		require.Equal(t, 1, room.results("q2").Answered)
		require.Equal(t, "1 bo 20", room.standings())
	})
}

func BenchmarkClosingAQuestionFor10000Players(b *testing.B) {
	for name, open := range map[string]func(testing.TB) ranktest.Site{"embedded": ranktest.Embedded, "redis": ranktest.Redis} {
		b.Run(name, func(b *testing.B) {
			host := webtest.Start(b, open(b)())
			host.OK("PUT", "quiz", `{"tiebreak":"asc"}`)
			var answering time.Duration
			for b.Loop() {
				b.StopTimer()
				host.OK("DELETE", "quiz/scores", nil)
				openQuestion(host.Client, "quiz")
				began := time.Now()
				crowd(b, host, 10_000)
				answering += time.Since(began)
				b.StartTimer()
				host.OK("POST", "quiz/questions/q1/close", nil)
			}
			require.Equal(b, 10_000, host.Page("quiz/entries").Total)
			b.ReportMetric(answering.Seconds()/float64(b.N), "s-answering/op")
		})
	}
}
