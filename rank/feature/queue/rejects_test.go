package queue_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/queue"
)

func TestARefusedMessageChangesNothingAndIsListedWithItsReason(t *testing.T) {
	s := newSite(t)
	b := s.NewBoard(t, "game", `{}`)
	const nearlyMost = 1<<53 - 2
	s.queue.send(message("game", "ann", nearlyMost, `"name":"Ann"`))
	refused := [][2]string{
		{message("game", "ann", 2, `"name":"Renamed"`, `"id":"a"`), "score"}, // after its name and id were put
		{message("gamr", "ann", 1), `there is no board "gamr"`},
		{message("a/b", "ann", 1), `board "a/b" must be`},
		{`{"player":"ann","score":1}`, "board is required"},
		{`{"board":"game","score":1}`, "player"},
		{message("game", "ann", 1, `"scor":1`), `unknown field "scor"; the fields are board, player, score,`},
		{message("game", "ann", 1, `"event":"x"`), "one of score and event"},
		{"\xff\x00", "expected a JSON object"},
		{"", "expected a JSON object"},
		{message("game", "ann", 1, `"name":"`+strings.Repeat("é", 40_000)+`"`), "64 KiB"},
	}
	for _, r := range refused {
		s.queue.send(r[0])
	}
	s.queue.send(message("game", "ann", 1, `"id":"a"`))
	n := s.start(queue.Queue{})

	rejects := s.awaitRejects(len(refused))
	require.Len(t, rejects, len(refused))
	for i, r := range rejects {
		assert.Contains(t, r.Reason, refused[i][1])
		assert.Equal(t, strconv.Itoa(i+2), r.Position)
	}
	assert.Equal(t, queue.Reject{
		At: s.clock.Now().UTC(), Queue: "scores", Position: "3", Board: new("gamr"), Player: new("ann"),
		Code: rank.CodeNoBoard, Reason: rejects[1].Reason, Message: refused[1][0],
	}, rejects[1])
	large := rejects[len(rejects)-1]
	assert.True(t, large.Truncated)
	assert.Less(t, len(large.Message), 1100)

	page, err := s.Page(t.Context(), "game", rank.View{})
	require.NoError(t, err)
	assert.Equal(t, "Ann", page.Entries[0].Name)
	assert.EqualValues(t, strconv.Itoa(nearlyMost+1), page.Entries[0].Score)

	n.stop()
	tables, err := s.Shard(b, 0).Tables(t.Context(), "")
	require.NoError(t, err)
	assert.NotContains(t, strings.Join(tables, " "), "refusals", "the shard keeps no reason once it is listed")
}

func TestAReplayCountsMessagesThatCameBeforeTheirBoard(t *testing.T) {
	s := newSite(t)
	s.queue.send(message("game", "ann", 1))
	n := s.start(queue.Queue{})
	s.awaitRejects(1)
	n.stop()

	s.NewBoard(t, "game", `{}`)
	s.start(queue.Queue{Replay: true})
	s.awaitScores("game", scores{"ann": "1"})
}

func TestOnlyTheNewestRejectsAreKept(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{}`)
	const sent = queue.MaxRejects + 250
	s.queue.batchSize = 300
	s.queue.send(slices.Repeat([]string{"?"}, sent)...)
	for i, replay := range []bool{false, true} {
		s.queue.send(message("game", "ann", 1))
		n := s.start(queue.Queue{Replay: replay})
		s.awaitScores("game", scores{"ann": strconv.Itoa(i + 1)})
		n.stop()

		next := sent
		for after, more := "", true; more; more = after != "" {
			list, err := s.feature.Rejects(t.Context(), after, 400)
			require.NoError(t, err)
			for _, r := range list.Rejects {
				require.Equal(t, strconv.Itoa(next), r.Position)
				next--
			}
			after = list.Next
		}
		assert.Equal(t, sent-queue.MaxRejects, next)
	}
	_, err := s.feature.Rejects(t.Context(), "x", 1)
	require.ErrorContains(t, err, "after must be")
}

func TestAnEraseReachesRejects(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{}`)
	s.NewBoard(t, "other", `{}`)
	const bad = `"event":"Ann's own"`
	s.queue.send(message("game", "ann", 1, bad), message("gamr", "ann", 1), `{"board":"game","player":"ann",`,
		message("game", "anna", 1, bad), message("other", "ann", 1, bad))
	n := s.start(queue.Queue{})
	s.awaitRejects(5)
	n.stop()
	stillNamed := func() (positions []string) {
		for _, r := range s.awaitRejects(5) {
			if r.Player != nil || r.Message != "" || r.Reason != "the details were erased" {
				positions = append(positions, r.Position)
			}
		}
		return positions
	}

	export, err := s.ExportPlayer(t.Context(), "game", "ann")
	require.NoError(t, err)
	assert.Equal(t, s.awaitRejects(5)[:1], export.Features["rejects"])

	require.NoError(t, s.Erase(t.Context(), "game", "ann", ""), "a player who is only in the rejects is found")
	assert.Equal(t, []string{"4", "5"}, stillNamed())

	s.queue.send(message("game", "bo", 1))
	n = s.start(queue.Queue{Replay: true})
	s.awaitScores("game", scores{"bo": "1"})
	n.stop()
	assert.Equal(t, []string{"4", "5"}, stillNamed(), "a replay does not bring them back")

	require.NoError(t, s.DeleteBoard(t.Context(), "other"))
	require.NoError(t, s.RunDueTasks(t.Context()))
	assert.Equal(t, []string{"4"}, stillNamed())
}

func TestABlockedPlayersRejectsLeaveThemOut(t *testing.T) {
	s := newSite(t)
	s.NewBoard(t, "game", `{}`)
	require.NoError(t, s.Block(t.Context(), "game", "ann"))
	s.queue.send(message("game", "ann", 1, `"name":"Ann"`), message("game", "ann", 1, `"event":"x"`), message("game", "ann", 1, `"unknown":1`))
	s.start(queue.Queue{})
	for _, r := range s.awaitRejects(3) {
		assert.Equal(t, queue.Reject{
			At: r.At, Queue: "scores", Position: r.Position, Board: new("game"), Code: rank.CodeBlocked, Reason: "the details were erased",
		}, r)
	}
}
