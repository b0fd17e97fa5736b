package memstore

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCellsAreAMapAsTheyGrowAndShrink(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	var s cells
	want := map[string]string{}
	for _, lengths := range [][]int{{8}, {0, 1, 8, 127, 128, 20_000}, {0, 0, 0, 8}} {
		for range 20_000 {
			n := random.IntN(5000)
			id := strings.Repeat("i", n%200) + strconv.Itoa(n)
			require.Equal(t, want[id], string(s.get(id).value()))
			want[id] = strings.Repeat(string(rune('a'+random.IntN(26))), lengths[random.IntN(len(lengths))])
			s.put(id, want[id], nil)
		}
		maps.DeleteFunc(want, func(_, value string) bool { return value == "" })
		got := map[string]string{}
		for c := range s.all() {
			got[string(c.id())] = string(c.value())
		}
		require.True(t, maps.Equal(want, got))
		require.Equal(t, len(want), s.count)
	}
	require.Greater(t, s.buckets, 2*pageBuckets)
	require.LessOrEqual(t, s.buckets, 5000, "large cells need no more buckets than there are cells")
}
