package cache_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestADeadClusterMasterEvictsOnlyItsOwnPages(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	redis, err := redisstore.Open(t.Context(), cluster.URL(), redisstore.Options{Volatile: true, Log: ranktest.Quiet})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, redis.Close()) })
	engine := ranktest.NewNode(redis, rank.Options{Log: ranktest.Quiet})
	pages := cache.New(engine.Host)
	ranktest.Background(t, engine.Run)
	ranktest.Background(t, pages.Run)
	owner := func(b *rank.Board) *redistest.Server { return cluster.Owner(string(b.Target(0).Shard)) }
	put := func(i int) *rank.Board {
		return engine.NewBoard(t, fmt.Sprint("b", i), `{}`)
	}
	healthy, lost := put(0), put(1)
	for i := 2; owner(lost) == owner(healthy); i++ {
		lost = put(i)
	}
	top := &rank.View{Limit: 1}
	for _, b := range []*rank.Board{healthy, lost} {
		_, err := pages.Lookup(b, top).Get(b)
		require.NoError(t, err)
	}

	owner(lost).Kill()
	var page *rank.Page
	var since time.Time
	require.Eventually(t, func() bool { // a page is served past maxUnconfirmed only if polls confirm it
		pages.Lookup(lost, top).Peek(lost)
		if reply, err := pages.Lookup(healthy, top).Get(healthy); err != nil {
			since = time.Now()
		} else if reply.Page != page || reply.Stale {
			page, since = reply.Page, time.Now()
		}
		return time.Since(since) > 3*time.Second
	}, 30*time.Second, 20*time.Millisecond)
}
