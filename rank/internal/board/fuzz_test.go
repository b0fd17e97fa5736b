package board_test

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

// FuzzSettings checks that settings are refused as the client's fault, or make a
// board that can be saved, sent back unchanged, and found again by its tables' names.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{
		`{}`, `{"order":"asc","operator":"best","tiebreak":"desc","ties":"first","decimals":2,"events":{"win":1.25}}`,
		`{"timezone":"Asia/Kolkata","opens_at":"2026-01-01T00:00:00+05:30","closes_at":null,"shards":4}`,
		`{"windows":[{"name":"d","every":"day","keep":4,"grace":"2h"},{"name":"s","sum":"d","weights":[1,-2.5,0]}]}`,
		`{"windows":[{"name":"c","every":"0 9 * * MON","carry":0.3},{"name":"t","decay":0.9,"per":"1d"}]}`,
		`{"windows":[{"name":"l","last":"3m","step":"10s"},{"name":"m","last":"90d"}]}`,
		`{"windows":[{"name":"e","every":"99999d","keep":9},{"name":"s","sum":"e","periods":8}]}`,
		`{"windows":[{"name":"l","last":"1s","step":"1h"}]}`,
	} {
		f.Add(seed)
	}
	now := time.Date(2026, 3, 8, 7, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, patch string) {
		b, err := create("game", patch)
		if err != nil {
			require.True(t, fault.Is(err, fault.Invalid, fault.InvalidJSON), err)
			return
		}
		shown, err := json.Marshal(b.Settings, json.Deterministic(true))
		require.NoError(t, err)
		record := b.Record
		record.Settings, err = board.Defaults("game").Edited(merging(shown))
		require.NoError(t, err)
		next, conditions, err := b.Revise(record, time.Now())
		require.NoError(t, err)
		require.Empty(t, conditions)
		require.Equal(t, b.WindowIDs, next.WindowIDs)
		again, err := json.Marshal(next.Settings, json.Deterministic(true))
		require.NoError(t, err)
		require.Equal(t, string(shown), string(again))

		for _, w := range b.Windows {
			slot, err := w.Find("", now)
			require.NoError(t, err)
			require.LessOrEqual(t, w.Oldest(now), now.Unix())
			require.True(t, w.SlotOf(slot.In("a/b").Rows(false).Name) == slot.In("a/b"))
		}
	})
}
