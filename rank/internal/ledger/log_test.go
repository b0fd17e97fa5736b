package ledger

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/fault"
)

func TestAnEntrySurvivesItsRecord(t *testing.T) {
	t.Parallel()
	at := time.Unix(1_800_000_000, 2).UTC()
	for _, want := range []Entry{{Received: at, At: at, By: ByKey}, {
		ID: "id", Received: at, At: time.Unix(0, 0).UTC(), Dated: true, By: ByToken, Key: "crm", Score: "-1.5", Tiebreak: "[1,2]", Status: "DNF",
		Details: []byte(`{"a":1}`), Event: "win", Count: "2", Segments: []string{"eu", "kr"}, Start: "1500", Match: "m", Import: "i",
		Fields: map[string]string{"team": "red", "none": ""}, Corrects: &CorrectedSlot{"daily", "2027-01-15", "eu"}, Leaves: "kr",
		Struck: true, Edited: true, forgotten: true,
	}} {
		log := Log{tail: string(want.appendRecord(nil))}
		require.Equal(t, &want, log.EntryAt(0, ""))
	}
}

func TestOnlyScoresThatStandCountTowardsTheLimit(t *testing.T) {
	t.Parallel()
	log := Log{scores: MaxScores - 1}
	require.NoError(t, log.count(&Entry{}, +1))
	require.NoError(t, log.count(&Entry{Struck: true}, +1))
	require.NoError(t, log.count(&Entry{Leaves: "eu"}, +1))
	require.True(t, fault.Is(log.count(&Entry{}, +1), fault.TooManyScores))
}
