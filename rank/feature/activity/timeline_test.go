package activity

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATallyStaysSmallAndRightHoweverLongTheHistory(t *testing.T) {
	t.Parallel()
	const now = 5000 // periods are one second long
	full := &tally{turns: map[turn]int{}}
	for since := range int64(now) {
		full.turns[turn{since, true}], full.turns[turn{since, false}] = 1, 2
	}
	stored := parseTally(full.record())
	require.LessOrEqual(t, len(stored.turns), 2*MaxPeriods+2)

	// A turn that was merged can still be taken away.
	full.turns[turn{3, true}]--
	stored.turns[turn{3, true}]--
	stored = parseTally(stored.record())
	for start := int64(now - MaxPeriods + 1); start < now; start++ {
		wantAll, wantAny := overlap(start, []*tally{{players: now}, full})
		gotAll, gotAny := overlap(start, []*tally{{players: now}, stored})
		require.Equal(t, []int{wantAll, wantAny}, []int{gotAll, gotAny})
	}
}
