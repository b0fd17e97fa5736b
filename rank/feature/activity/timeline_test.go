package activity

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPeriodCountsStaySmallAndRightHoweverLongTheHistory(t *testing.T) {
	t.Parallel()
	const now = 5000 // periods are one second long
	full := &periodCounts{transitions: map[transition]int{}}
	for since := range int64(now) {
		full.transitions[transition{since, true}], full.transitions[transition{since, false}] = 1, 2
	}
	stored := parseCounts(full.record())
	require.LessOrEqual(t, len(stored.transitions), 2*MaxPeriods+2)

	// A transition that was merged can still be taken away.
	full.transitions[transition{3, true}]--
	stored.transitions[transition{3, true}]--
	stored = parseCounts(stored.record())
	for start := int64(now - MaxPeriods + 1); start < now; start++ {
		wantAll, wantAny := overlap(start, []*periodCounts{{players: now}, full})
		gotAll, gotAny := overlap(start, []*periodCounts{{players: now}, stored})
		require.Equal(t, []int{wantAll, wantAny}, []int{gotAll, gotAny})
	}
}
