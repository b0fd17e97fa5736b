package redisstore_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestADumpHasEveryCellInSmallParts(t *testing.T) {
	t.Parallel()
	s := open(t, redistest.Start(t).URL())
	var cells []store.Cell
	for i := range 3000 {
		cells = append(cells, score(fmt.Sprint("player", i), int64(i)))
	}
	for i := range 300 { // more tables than one listing has, and records that are too large to read many at once
		cells = append(cells,
			store.Cell{Table: store.Table{Name: fmt.Sprint("keyed", i), Kind: store.Keyed, KeyLen: 2, Ties: store.Dense}, ID: "ann", Value: "\x00k"},
			store.Cell{Table: profiles, ID: fmt.Sprint(i), Value: strings.Repeat("x", 8<<10)})
	}
	head, missing := commit(t, s, putting(cells...)).Notice.Head, map[store.Cell]bool{}
	for _, cell := range cells {
		missing[cell] = true
	}

	require.NoError(t, s.DumpParts(t.Context(), shard, func(part store.Part) error {
		bytes := 0
		for _, cell := range part.Change.Put {
			bytes += len(cell.Value)
			delete(missing, cell)
		}
		require.Equal(t, head, part.Head)
		require.Less(t, len(part.Change.Put), 1000)
		require.Less(t, bytes, 512<<10)
		return nil
	}))
	require.Zero(t, len(missing))
}
