package web_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/web/webtest"
)

// taskTable is where the engine keeps a shard's tasks and their leases.
var taskTable = store.Table{Name: "q", Kind: store.Plain}

// runTasks returns once no task that closes a question is due, or running on either node.
func (r classroom) runTasks() {
	r.t.Helper()
	require.NoError(r.t, r.Parts.Engine.RunDueTasks(r.t.Context()))
	require.Eventually(r.t, func() bool {
		answers, err := r.Parts.Host.Catalog().Read(r.t.Context(), store.Query{Op: store.Range, Table: taskTable, Limit: 100})
		return err == nil && !slices.ContainsFunc(answers[0].Rows, func(row store.Row) bool {
			leasePrefix, _, found := strings.Cut(row.ID, "close-question")
			return found && (leasePrefix != "" || store.KeyInt(row.Key) <= r.clock.Now().UnixMilli())
		})
	}, webtest.Patience, 10*time.Millisecond)
}

func TestACountdownOutlastsTheTaskOfTheQuestionBefore(t *testing.T) {
	inClassroom(t, `{}`, func(t *testing.T, room classroom) {
		openQuestion(room.Client, "quiz")
		room.OK("POST", "quiz/questions/q1/close", nil)
		room.OK("PUT", "quiz/questions/q2", question(hosted+`,"seconds":60`))
		room.OK("POST", "quiz/questions/q2/open", nil)

		room.clock.Advance(30 * time.Second)
		room.runTasks()
		require.Equal(t, quiz.Open, room.results("q2").Phase)
		room.clock.Advance(30 * time.Second)
		room.runTasks()
		require.Equal(t, quiz.Closed, room.results("q2").Phase)
	})
}

func TestQuestionsThatRelease010LeftOpenOrClosingStillClose(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		const players = 450
		clock := ranktest.NewClock(t, "2026-03-08T10:00:00Z")
		old, dying := webtest.Start(t, site(), webtest.At(clock)), webtest.Start(t, &dyingStore{Store: site()}, webtest.At(clock))
		old.OK("PUT", "timed", nil)
		old.OK("PUT", "timed/questions/q1", question(hosted+`,"seconds":20`))
		old.OK("POST", "timed/questions/q1/open", nil)
		old.OK("PUT", "quiz", nil)
		openQuestion(old.Client, "quiz")
		crowd(t, old, players)
		dying.Call("POST", "quiz/questions/q1/close", nil).Refused(http.StatusServiceUnavailable, rank.CodeUnavailable)
		dying.Stop()
		old.Stop()

		// That release stored no tasks and no format version, but a list of its own.
		due := store.Table{Name: "questions-due", Kind: store.Plain}
		require.NoError(t, old.Parts.Host.Catalog().Update(t.Context(), func(tx *rank.Tx) error {
			tx.Drop(taskTable.Name)
			tx.Drop("format")
			tx.Put(due, "timed/q1/round", store.IntKey(clock.Now().UnixMilli()))
			return nil
		}))

		upgraded := webtest.Start(t, site(), webtest.At(clock))
		require.Contains(t, questionFrame(upgraded.Watch("quiz/live"), quiz.Closed), `"counts":[225,225,0]`)
		require.Equal(t, players, upgraded.Page("quiz/entries?fresh=true").Total)
		viewer := upgraded.Watch("timed/live")
		questionFrame(viewer, quiz.Open)
		clock.Advance(20 * time.Second)
		questionFrame(viewer, quiz.Closed)
		tables, err := upgraded.Parts.Host.Catalog().Tables(t.Context(), due.Name)
		require.NoError(t, err)
		require.Empty(t, tables)
	})
}
