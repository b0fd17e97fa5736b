package quiz_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/quiz"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

// A room is one board on one node, which runs tasks only when it is told to.
type room struct {
	*quiz.Feature
	engine *rank.Engine
	clock  *ranktest.Clock
	board  string
	t      *testing.T
}

func newRoom(t *testing.T, s store.Store, settings string) room {
	r := room{clock: ranktest.NewClock(t, "2026-03-08T10:00:00Z"), board: "quiz", t: t}.on(s)
	r.configure(settings)
	return r
}

// on returns the same room on a new node.
func (r room) on(s store.Store) room {
	r.Feature, r.engine = quiz.New(), rank.New(s, rank.Options{Now: r.clock.Now, Log: ranktest.Quiet})
	r.engine.Use(r.Feature)
	return r
}

func (r room) ok(_ any, err error) {
	r.t.Helper()
	require.NoError(r.t, err)
}

func (r room) configure(settings string) {
	_, _, err := r.engine.PutBoard(r.t.Context(), r.board, ranktest.JSON(settings))
	require.NoError(r.t, err)
}

func (r room) write(id, prompt string, answer int) *quiz.QuestionInfo {
	spec := quiz.Spec{Prompt: prompt, Choices: []string{"a", "b", "c"}, Answer: &answer, Points: "10", Attempts: 1, Hosted: true}
	info, _, err := r.Put(r.t.Context(), r.board, id, spec)
	require.NoError(r.t, err)
	return info
}

// open opens question q, whose answer is 0. Players a, b and c make the choices of their names.
func (r room) open() { r.openWith(0) }

func (r room) openWith(answer int) {
	const id = "q"
	r.write(id, "?", answer)
	r.ok(r.Open(r.t.Context(), r.board, id, nil))
	for choice, player := range []string{"a", "b", "c"} {
		r.ok(r.Answer(r.t.Context(), r.board, id, quiz.Contestant{ID: player}, &choice))
	}
}

func (r room) ask() { r.askWith(0) }

func (r room) askWith(answer int) {
	r.openWith(answer)
	r.ok(r.Close(r.t.Context(), r.board, "q"))
}

func (r room) regrade(id string, answers ...int) (*quiz.QuestionInfo, error) {
	return r.Regrade(r.t.Context(), r.board, id, answers)
}

func (r room) results(id string) *quiz.QuestionInfo {
	info, err := r.Results(r.t.Context(), r.board, id)
	require.NoError(r.t, err)
	return info
}

func (r room) entries(window, period string) []rank.Entry {
	page, err := r.engine.Page(r.t.Context(), r.board, rank.View{Table: rank.Table{Window: window, Period: period}, Limit: 100})
	require.NoError(r.t, err)
	return page.Entries
}

func (r room) rows() string { return webtest.Rows(r.entries("", "")) }

func (r room) wait(d time.Duration) {
	r.clock.Advance(d)
	require.NoError(r.t, r.engine.RunDueTasks(r.t.Context()))
}

// asRelease010 cuts the records of a question's answers to the 20 bytes that release 0.1.0 stored.
func (r room) asRelease010() {
	ctx, host := r.t.Context(), ranktest.HostOf(r.engine)
	b, err := host.LoadBoard(ctx, r.board)
	require.NoError(r.t, err)
	shard := host.Shard(b, 0)
	tables, err := shard.Tables(ctx, rank.PerPlayer(store.Table{Name: "sheets/"}).Name)
	require.NoError(r.t, err)
	require.Len(r.t, tables, 1)
	require.NoError(r.t, shard.Update(ctx, func(tx *rank.Tx) error {
		for _, player := range []string{"a", "b", "c"} {
			record := tx.Get(store.Table{Name: tables[0]}, player)
			tx.Put(store.Table{Name: tables[0]}, player, record[:min(20, len(record))])
		}
		return nil
	}))
}

const onlyA, onlyB = "1 a 10, 2 b 0, 2 c 0", "1 b 10, 2 a 0, 2 c 0"

func TestARegradeThatCannotBeExactChangesNothing(t *testing.T) {
	const hourly = `{"windows":[{"name":"all"},{"name":"hourly","every":"hour",%s}]}`
	later := func(r room) { r.wait(3 * time.Hour) }
	for cause, c := range map[string]struct {
		settings string
		then     func(room)
	}{
		"operator is best":                {settings: `{"operator":"best"}`},
		"operator is latest":              {settings: `{"operator":"latest"}`},
		`"ties":"first"`:                  {settings: `{"ties":"first"}`},
		"closes_at has passed":            {`{"closes_at":"2026-03-08T11:00:00Z"}`, later},
		`final period of window "hourly"`: {fmt.Sprintf(hourly, `"grace":"1m"`), later},
		"dropped the answer's period":     {fmt.Sprintf(hourly, `"keep":2,"carry":0.5`), later},
		`player "b" cannot change: the player's total score must be within`: {`{"shards":4}`, func(r room) {
			require.NoError(r.t, r.engine.Correct(r.t.Context(), r.board, rank.Table{}, "b", rank.Correction{Score: "9007199254740991"}))
		}},
		`final period of window "first"`: {`{"history":"all","windows":[{"name":"first","every":"hour","grace":"0s"}]}`, later},
		`player "b" cannot change: the player's total score`: {`{"history":"all"}`, func(r room) {
			r.ok(r.engine.Submit(r.t.Context(), r.board, rank.Score{Player: "b", Score: "9007199254740991"}))
		}},
		"that score has been deleted": {`{"history":"all"}`, func(r room) { r.configure(`{"history":0}`) }},
		`window "hourly" is newer than the question`: {`{}`, func(r room) {
			r.asRelease010()
			r.configure(fmt.Sprintf(hourly, `"keep":2`))
		}},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			r := newRoom(t, memstore.New(), c.settings)
			if r.ask(); c.then != nil {
				c.then(r)
			}
			rows, results := r.rows(), r.results("q")
			_, err := r.regrade("q", 1)
			require.ErrorContains(t, err, cause)
			r.wait(time.Minute)
			require.Equal(t, rows, r.rows())
			require.Equal(t, results, r.results("q"))
		})
	}
}

func TestABoardWithFirstTiesTakesAnotherRightAnswer(t *testing.T) {
	t.Parallel()
	r := newRoom(t, memstore.New(), `{"ties":"first"}`)
	r.ask()
	r.ok(r.regrade("q", 2, 0))
	require.Equal(t, "1 a 10, 2 c 10, 3 b 0", r.rows())
}

func TestAnswersOfRelease010AreRegraded(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		r := newRoom(t, site(), `{"windows":[{"name":"daily","every":"day"}]}`)
		r.ask()
		r.asRelease010()
		r.wait(24 * time.Hour)
		r.ok(r.regrade("q", 1))
		require.Equal(t, onlyB, webtest.Rows(r.entries("", "previous")))
		require.Empty(t, r.rows())
	})
}

func TestARegradeMovesPointsInThePeriodOfALateClose(t *testing.T) {
	t.Parallel()
	r := newRoom(t, memstore.New(), `{"windows":[{"name":"hourly","every":"hour","grace":"1m"}]}`)
	r.open()
	r.wait(2 * time.Hour)
	r.ok(r.Close(t.Context(), r.board, "q"))
	r.ok(r.regrade("q", 1))
	require.Equal(t, onlyB, r.rows())
}

func TestRegradedAnswersOutlastAnEditAndAReset(t *testing.T) {
	t.Parallel()
	r := newRoom(t, memstore.New(), `{}`)
	r.ask()
	r.ok(r.regrade("q", 1, 0, 1))
	require.Equal(t, []int{0, 1}, r.write("q", "Reworded?", 0).Answers)
	require.NoError(t, r.engine.Reset(t.Context(), r.board))
	r.open()
	shown, err := r.Preview(t.Context(), r.board, "q")
	require.NoError(t, err)
	require.Nil(t, shown.Answers)
	r.ok(r.Close(t.Context(), r.board, "q"))
	require.Equal(t, "1 a 10, 1 b 10, 3 c 0", r.rows())

	require.NoError(t, r.engine.Reset(t.Context(), r.board))
	require.Nil(t, r.write("q", "?", 2).Answers)
}

// A mortalStore fails for good after it has made a number of commits that store a regrade or change an answer.
type mortalStore struct {
	store.Store
	left atomic.Int64
}

func (s *mortalStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if s.left.Load() <= 0 {
		return store.Receipt{}, errors.New("the node is dead")
	}
	if slices.ContainsFunc(batch.Changes, func(change store.Change) bool {
		return slices.ContainsFunc(change.Put, func(c store.Cell) bool {
			return strings.Contains(c.Table.Name, "sheets/") || strings.Contains(c.Value, `"regrade"`)
		})
	}) && s.left.Add(-1) < 0 {
		return store.Receipt{}, errors.New("the node is dead")
	}
	return s.Store.Commit(ctx, shard, batch)
}

// cutOff starts a regrade on a node that dies after it has stored the regrade and changed some shards.
func (r room) cutOff(s store.Store, shards int64, answers ...int) {
	mortal := &mortalStore{Store: s}
	mortal.left.Store(1 + shards)
	_, err := r.on(mortal).regrade("q", answers...)
	require.Error(r.t, err)
}

func TestARegradeThatWasCutOffIsFinishedOrReplaced(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		r := newRoom(t, site(), `{"shards":8}`)
		r.ask()
		r.cutOff(site(), 1, 1, 2)
		require.NotContains(t, []string{onlyA, "1 b 10, 1 c 10, 3 a 0"}, r.rows())
		require.Equal(t, 0, *r.results("q").Answer)
		require.True(t, rank.HasCode(r.Delete(t.Context(), r.board, "q"), quiz.CodeQuestionOpen))
		r.wait(time.Minute)
		require.Equal(t, "1 b 10, 1 c 10, 3 a 0", r.rows())
		require.Equal(t, []int{1, 2}, r.results("q").Answers)

		r.cutOff(site(), 1, 0)
		r.ok(r.regrade("q", 1, 2))
		r.wait(time.Minute)
		require.Equal(t, "1 b 10, 1 c 10, 3 a 0", r.rows())
	})
}

func TestPointsThatBecomeFinalDuringARegradeAreReported(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	r := newRoom(t, s, `{"windows":[{"name":"all"},{"name":"hourly","every":"hour","grace":"1m"}]}`)
	r.ask()
	r.cutOff(s, 0, 2)
	r.wait(2 * time.Hour)
	require.Equal(t, onlyA, r.rows())
	require.Equal(t, 2, r.results("q").Refused)
}
