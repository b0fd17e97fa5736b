package standings

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/store"
)

func TestPlayersWhoMovedAreReplacedOnceWithFewOfThemInMemory(t *testing.T) {
	t.Parallel()
	const players, limit = 300, 16
	for seed := range uint64(10) {
		random, moved := rand.New(rand.NewPCG(seed, 0)), movedPlayers{limit: limit}
		file, err := newRunFile()
		require.NoError(t, err)
		want := make([]store.Row, players)
		for i := range want {
			want[i] = store.Row{ID: fmt.Sprintf("%03d", i), Record: "old"}
		}
		require.NoError(t, cmp.Or(file.write(want), file.endRun()))

		var set changefeed.PlayerSet
		for range seed * 50 {
			row := &want[random.IntN(players)]
			row.Record = "new"
			if set.Add([]byte(row.ID)); set.Len() == limit {
				require.NoError(t, moved.spill(set))
				set = changefeed.PlayerSet{}
			}
		}
		require.NoError(t, moved.eachSet(set, func(set changefeed.PlayerSet) error {
			require.LessOrEqual(t, set.Len(), limit)
			var rows []store.Row
			for _, id := range slices.Sorted(slices.Values(slices.Concat(slices.Collect(set.Groups())...))) {
				rows = append(rows, store.Row{ID: id, Record: "new"})
			}
			return cmp.Or(file.addOutdated(set), file.write(rows), file.endRun())
		}))

		var got []store.Row
		require.NoError(t, mergeRuns([]*runFile{file}, func(row store.Row) error {
			got = append(got, row)
			return nil
		}))
		require.Equal(t, want, got, "seed %d", seed)
		moved.close()
		file.Close()
	}
}
