package leagues_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func TestAStruckScoreLeavesAnOpenGroupAndStaysInAFinalOne(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), league(3, 1, 0)+`,"history":"all"`)
	for _, s := range []rank.Score{{Player: "A", Score: "99"}, {Player: "B", Score: "9"}, {Player: "C", Score: "5"}} {
		s.ID = "first"
		_, err := n.Submit(t.Context(), "game", s)
		require.NoError(t, err)
	}
	strike := func(player string) {
		_, err := n.Strike(t.Context(), "game", rank.ScoreRef{Player: player, ID: "first"})
		require.NoError(t, err)
	}
	strike("A")
	n.score("D1")
	assert.Equal(t, "1 B 9, 2 C 5", n.group("B", ""))
	n.score("A1")
	assert.Equal(t, "1 B 9, 2 C 5, 3 A 1", n.group("A", ""), "the seat was kept")

	n.clock.Advance(day)
	strike("B")
	n.wait(0)
	assert.Equal(t, "1 B bronze promote, 2 C bronze stay, 3 A bronze stay, 1 D bronze promote", n.outcomes())
}

func TestPlayersKeepTheirGroupsWhenTheBoardIsRankedAgain(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), league(2, 1, 0)+`,"history":"all"`)
	n.score("F1 A2 E3 B4 D5 C6 G7")
	n.NewBoard(t, "game", `{"order":"asc"}`)
	n.wait(0)
	n.score("H1")
	for player, want := range map[string]string{"A": "1 F 1, 2 A 2", "B": "1 E 3, 2 B 4", "C": "1 D 5, 2 C 6", "G": "1 H 1, 2 G 7"} {
		assert.Equal(t, want, n.group(player, ""))
	}
	n.wait(day)
	assert.Len(t, n.all(), 8)
	assert.Equal(t, "silver bronze", n.score("F1 A1"))
}

func TestAReplaceSeatsOnlyTheCurrentPeriod(t *testing.T) {
	t.Parallel()
	n := newNode(t, memstore.New(), league(2, 1, 0))
	n.score("A9")
	n.wait(day)
	require.NoError(t, n.Replace(t.Context(), "game", func(d *rank.Draft) error {
		yesterday := &rank.Time{Time: n.clock.Now().Add(-day)}
		return d.Submit(t.Context(), rank.Score{Player: "A", Score: "9", At: yesterday}, rank.Score{Player: "A", Score: "1"}, rank.Score{Player: "B", Score: "2"})
	}))
	assert.Empty(t, n.group("A", "previous"))
	n.wait(day)
	assert.Equal(t, "1 B bronze promote, 2 A bronze stay", n.outcomes())
}
