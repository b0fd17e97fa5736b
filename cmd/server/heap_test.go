package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASmallHeapGrowsMostBetweenCollections(t *testing.T) {
	t.Parallel()
	for live, want := range map[uint64]int{0: 1100, 4 << 20: 1100, 8 << 20: 500, smallHeap / 3: 200, smallHeap/3 + 1: 100, smallHeap + 1: 100, largeHeap - 1: 100, largeHeap: 50, 1 << 40: 50} {
		require.Equal(t, want, gcPercent(live), "%d bytes live", live)
	}
}
