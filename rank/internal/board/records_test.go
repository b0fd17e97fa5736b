package board_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/board"
)

func TestAStateOfTheFirstReleaseReadsTheSame(t *testing.T) {
	t.Parallel()
	for record, want := range map[string]board.PlayerState{
		"\x80\x00\x00\x00\x00\x00\x00\x01":         {Hidden: true},
		"\x80\x00\x00\x00\x00\x00\x00\x02eu\x00kr": {NameLocked: true, Segments: []string{"eu", "kr"}},
		"\x80\x00\x00\x00\x00\x00\x00\x04":         {WalkToken: 1},
		"\x80\x07\xff\xff\xff\xff\xff\xff":         {Hidden: true, NameLocked: true, WalkToken: 1<<49 - 1},
	} {
		require.Equal(t, want, board.ParseState(record))
		require.Equal(t, record, want.Record())
	}
}

func TestAStateKeepsItsFlagsAndWalkApart(t *testing.T) {
	t.Parallel()
	for flags := range 8 {
		for _, walk := range []int64{0, 1, 1 << 48, 1<<49 - 1} {
			state := board.PlayerState{Hidden: flags&1 != 0, NameLocked: flags&2 != 0, MetaLocked: flags&4 != 0, WalkToken: walk}
			require.Equal(t, state, board.ParseState(state.Record()))
		}
	}
}
