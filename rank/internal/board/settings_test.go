package board_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

func merging(patch []byte) func(*board.Settings) error {
	return func(s *board.Settings) error { return s.Merge(patch) }
}

func create(name, patch string) (*board.Board, error) {
	settings, err := board.Defaults(name).Edited(merging([]byte(patch)))
	if err != nil {
		return nil, err
	}
	return board.Create(settings)
}

func TestUnsoundSettingsAreRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	window := func(rule string) string { return `{"windows":[{"name":"w",` + rule + `}]}` }
	sum := func(source, rule string) string {
		return `{"windows":[{"name":"w","sum":"d"` + rule + `},{"name":"d"` + source + `}]}`
	}
	const daily = `,"every":"day"`
	for _, refusal := range [][2]string{
		{`{"name":"other"}`, "renamed"},
		{`{"title":"a\nb"}`, "title"},
		{`{"order":"up"}`, "order"},
		{`{"order":null}`, "order"},
		{`{"operator":"max"}`, "operator"},
		{`{"decimals":7}`, "decimals"},
		{`{"decimals":-1}`, "decimals"},
		{`{"tiebreak":"time"}`, "tiebreak"},
		{`{"ties":"last"}`, "ties"},
		{`{"timezone":"Mars/Olympus"}`, "timezone"},
		{`{"submit":"all"}`, "submit"},
		{`{"rate":0}`, "rate"},
		{`{"history":101}`, "history"},
		{`{"shards":0}`, "shards"},
		{`{"shards":65}`, "shards"},
		{`{"shards":2,"ties":"dense"}`, "dense"},
		{`{"events":{"win":0.5}}`, `"win"`},
		{`{"events":{"":1}}`, "event"},
		{`{"opens_at":"2026-01-01T00:00:00Z","closes_at":"2026-01-01T00:00:00Z"}`, "closes_at"},
		{`{"windows":[]}`, "windows"},
		{`{"windows":[` + strings.Repeat(`{"name":"a"},`, 8) + `{"name":"a"}]}`, "1 to 8"},
		{`{"windows":[{"name":"a"},{"name":"a"}]}`, "twice"},
		{`{"windows":[{"every":"day"}]}`, "name"},
		{`{"operator":"best","windows":[{"name":"w","every":"day","carry":0.5}]}`, "operator add"},
		{`{"tiebreak":"asc","windows":[{"name":"w","decay":0.5,"per":"1h"}]}`, "no tiebreak"},
		{`{"operator":"latest","windows":[{"name":"d","every":"day"},{"name":"w","sum":"d","periods":2}]}`, "operator add"},
		{window(`"every":"fortnight"`), "every"},
		{window(`"every":"day","last":"1h"`), "only one"},
		{window(`"every":"day","carry":1.1`), "0 to 1"},
		{window(`"every":"day","carry":-0.1`), "0 to 1"},
		{window(`"every":"day","keep":0`), "keep"},
		{window(`"keep":3`), "need every"},
		{window(`"last":"1h","grace":"1h"`), "need every"},
		{window(`"step":"1m"`), "needs last"},
		{window(`"last":"1h","step":"7m"`), "whole number of steps"},
		{window(`"last":"1m","step":"1h"`), "whole number of steps"},
		{window(`"last":"1s","step":"500ms"`), "whole seconds"},
		{window(`"last":"1441m","step":"1m"`), "1440"},
		{window(`"decay":0.9`), "per"},
		{window(`"decay":1,"per":"1h"`), "below 1"},
		{window(`"periods":7`), "need sum"},
		{window(`"sum":"w","periods":7`), "another window"},
		{window(`"sum":"none","periods":7`), "another window"},
		{sum(``, `,"periods":7`), "has every"},
		{sum(daily, ``), "one of weights and periods"},
		{sum(daily, `,"periods":1,"weights":[1]`), "one of weights and periods"},
		{sum(daily, `,"weights":[]`), "periods"},
		{sum(daily, `,"weights":[1,1e7]`), "weights.1"},
		{sum(daily+`,"carry":0.5`, `,"periods":7`), "carried"},
		{sum(daily+`,"keep":7`, `,"periods":7`), "at least 8"},
	} {
		_, err := create("cup", refusal[0])
		assert.True(t, fault.Is(err, fault.Invalid), "%s: %v", refusal[0], err)
		assert.ErrorContains(t, err, refusal[1], refusal[0])
	}
	for _, name := range []string{"", "a b", "a/b", "é", strings.Repeat("a", 65)} {
		_, err := create(name, `{}`)
		assert.ErrorContains(t, err, "name")
	}
}

func TestAnUpdateKeepsWhatItOmitsAndLeavesTheOldSettingsAlone(t *testing.T) {
	t.Parallel()
	const settings = `{"title":"Cup","tiebreak":"asc","events":{"win":3},"opens_at":"2026-01-01T00:00:00Z","windows":[{"name":"d","every":"day","keep":3}]}`
	old, err := create("cup", settings)
	require.NoError(t, err)
	existing, err := create("cup", settings)
	require.NoError(t, err)

	same, err := old.Edited(merging([]byte(`{}`)))
	require.NoError(t, err)
	assert.Equal(t, old.Settings, same)

	next, err := old.Edited(merging([]byte(`{"title":"","tiebreak":null,"events":{"draw":1},"opens_at":"2027-01-01T00:00:00Z","windows":[{"name":"all"}]}`)))
	require.NoError(t, err)
	assert.Equal(t, existing.Settings, old.Settings)
	assert.Equal(t, []any{"cup", board.Tiebreaks(nil), 1, 2027}, []any{next.Title, next.Tiebreak, len(next.Events), next.OpensAt.Year()})
	assert.Equal(t, []board.WindowSpec{{Name: "all"}}, next.Windows)
}

func TestASlidingWindowChoosesItsStep(t *testing.T) {
	t.Parallel()
	for last, steps := range map[string]int{"45s": 45, "90s": 90, "3m": 3, "24h": 1440, "168h": 168, "60d": 1440, "365d": 365} {
		b, err := create("cup", `{"windows":[{"name":"w","last":"`+last+`"}]}`)
		require.NoError(t, err)
		assert.Equal(t, steps, b.Windows[0].Steps, last)
	}
}
