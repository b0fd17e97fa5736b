package changefeed_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/store"
)

// A script is a store whose Listen calls play and returns.
type script struct {
	store.Store
	play func(heard func(store.Notice), missed func())
}

func (s script) Listen(_ context.Context, heard func(store.Notice), missed func()) {
	s.play(heard, missed)
}

func TestFollowersShareASubscriptionFromJoiningToStopping(t *testing.T) {
	t.Parallel()
	var feed changefeed.Feed
	var always, briefly string
	feed.Follow(func(n store.Notice) { always += string(n.Shard) }, func() { always += "?" })
	feed.Run(t.Context(), script{play: func(heard func(store.Notice), missed func()) {
		missed()
		heard(store.Notice{Shard: "a"})
		stop := feed.Follow(func(n store.Notice) { briefly += string(n.Shard) }, nil)
		heard(store.Notice{Shard: "b"})
		missed()
		stop()
		heard(store.Notice{Shard: "c"})
	}})
	require.Equal(t, "?ab?c", always)
	require.Equal(t, "b", briefly)
}
