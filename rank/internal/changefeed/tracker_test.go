package changefeed_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/store"
)

func TestAWatchIsWholeOnlyIfItKeptEveryNoticeOnTheWay(t *testing.T) {
	t.Parallel()
	at := func(version int) store.Position { return store.Position{Version: uint64(version), Hash: "h"} }
	var flood []int
	for version := 2; version < 20_000; version++ {
		flood = append(flood, version)
	}
	for name, story := range map[string]struct {
		heard    []int
		from, to store.Position
		whole    bool
	}{
		"out of order, twice": {[]int{3, 2, 3, 4}, at(1), at(3), true},
		"lost":                {[]int{2, 4}, at(1), at(4), false},
		"rolled back":         {[]int{2, 3}, store.Position{Version: 1, Hash: "other"}, at(3), false},
		"too many":            {flood, at(1), at(len(flood)), false},
	} {
		synctest.Test(t, func(t *testing.T) {
			feed := new(changefeed.Feed)
			watch := feed.Watch("s", store.Table{Name: "t"})
			defer watch.Stop()
			for _, version := range story.heard {
				feed.Hear(store.Notice{Shard: "s", Previous: at(version - 1), Head: store.Head{Position: at(version), Rev: 1}})
			}
			_, whole := watch.Moved(story.from, story.to)
			require.Equal(t, story.whole, whole, name)
		})
	}
}
