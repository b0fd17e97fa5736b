package transfer_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

const idHeader = "player,score,id\n"

// expireIDs lets the ids of posted scores expire.
func (d fixture) expireIDs() {
	d.t.Helper()
	d.clock.Advance(3 * 24 * time.Hour)
	require.NoError(d.t, d.RunDueTasks(d.t.Context()))
}

// postID posts a score for ann, and reports whether it was a duplicate.
func (d fixture) postID(score rank.Number, id rank.ID) bool {
	d.t.Helper()
	b := d.board()
	op, err := d.Prepare(b, &rank.Score{Player: "ann", Score: score, ID: id}, rank.Nothing)
	require.NoError(d.t, err)
	require.NoError(d.t, d.Do(ctx, b, op))
	return op.Result.Duplicate
}

func TestASheetThatGrowsCountsEachRowOnce(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		node := newFixture(t, site(), `{}`)
		for i, settings := range []string{`{}`, `{"history":5,"shards":3}`} {
			d := node.create(fmt.Sprint("sheet", i), settings)
			d.add(idHeader + "ann,100,d1\n")
			d.expireIDs()
			require.Equal(t, 1, d.add(idHeader+"ann,100,d1\nann,10,d2\n").Duplicates)
			require.Equal(t, "ann 110", d.top())

			d.expireIDs()
			_, err := d.try(idHeader+"ann,101,d1\n", transfer.Request{})
			require.True(t, rank.HasCode(err, rank.CodeIDConflict), err)

			d.replace(idHeader + "ann,7,d2\n")
			d.expireIDs()
			d.add(idHeader + "ann,100,d1\nann,7,d2\n")
			require.Equal(t, "ann 107", d.top(), "a replace forgets the earlier ids, and keeps its own")
		}
	})
}

func TestAPostedScoreAndARowWithItsIDAreOneScore(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		d := newFixture(t, site(), `{}`)
		require.False(t, d.postID("1", "posted"))
		require.False(t, d.postID("1000", "only posted"))
		file := idHeader + "ann,1,posted\nann,10,imported\n"
		d.add(file)
		require.True(t, d.postID("10", "imported"))
		require.Equal(t, "ann 1011", d.top())

		d.expireIDs()
		d.add(file + "ann,100,later\n")
		require.True(t, d.postID("1", "posted"))
		require.True(t, d.postID("10", "imported"))
		require.Equal(t, "ann 1111", d.top())
		require.False(t, d.postID("1000", "only posted"))
	})
}

func TestASheetMayRepeatRowsOfPeriodsThatAreFinal(t *testing.T) {
	t.Parallel()
	var reads atomic.Int64
	counter := &hookedStore{Store: memstore.New(), read: func([]store.Query) error {
		reads.Add(1)
		return nil
	}}
	d := newFixture(t, counter, `{"windows":[{"name":"all"},{"name":"daily","every":"day","grace":"1h"}]}`)
	var file strings.Builder
	file.WriteString("player,score,id,at\n")
	for i := range 1100 { // more than a dry run tries together for one player
		fmt.Fprintf(&file, "ann,1,m%d,2026-03-10 09:00\n", i)
	}
	d.add(file.String())
	d.clock.Advance(24 * time.Hour)

	file.WriteString("ann,5,today,2026-03-11 09:00\n")
	_, err := d.try(file.String()+"ann,1,forgotten,2026-03-10 09:00\n", transfer.Request{})
	require.True(t, rank.HasCode(err, rank.CodeClosed), err)
	require.ErrorContains(t, err, "line 1103: at is in period 2026-03-10")
	require.Equal(t, "ann 1100", d.top())

	reads.Store(0)
	require.Equal(t, 1100, d.add(file.String()).Duplicates)
	require.Less(t, reads.Load(), int64(100), "repeated rows are looked up many at a time")
	require.Equal(t, "ann 1105", d.top())
}
