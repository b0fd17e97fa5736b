package main_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestABusyBoardIsRankedWithoutRedisUnlessAskedOtherwise(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t, forgetful...)
	node, without := serve(t, "--redis", redis.URL(), "--volatile"), serve(t, "--redis", redis.URL(), "--volatile", "--cache-memory", "0")
	node.admin.OK("PUT", "game", `{"shards":2}`)
	for i, player := range []string{"ann", "bob", "cy"} {
		node.admin.OK("POST", "game/scores", fmt.Sprintf(`{"player":%q,"score":%d}`, player, 30-10*i))
	}

	// Redis counts better rows with ZCOUNT, and does so for nothing but a rank.
	countsInRedis := func(call func()) bool {
		command(t, redis, "config", "resetstat")
		call()
		return redis.Client().InfoMap(t.Context(), "commandstats").Item("Commandstats", "cmdstat_zcount") != ""
	}
	hasRank := func(s server, path string, rank int) func() {
		return func() { require.Contains(t, s.admin.Call("GET", path, nil).Body, fmt.Sprintf(`"rank":%d,`, rank)) }
	}
	for name, call := range map[string]func(){
		"a rank":       hasRank(node, "game/players/cy", 3),
		"around me":    hasRank(node, "game/players/cy?around=1", 2),
		"some players": hasRank(node, "game/entries?player=bob", 2),
		"a score":      func() { node.admin.OK("POST", "game/scores", `{"player":"ann","score":1}`) },
	} {
		for began := time.Now(); countsInRedis(call); {
			require.Less(t, time.Since(began), webtest.Patience, name)
		}
	}
	require.True(t, countsInRedis(hasRank(node, "game/players/cy?fresh=true", 3)))
	require.True(t, countsInRedis(hasRank(node, "game/entries?player=bob&fresh=true", 2)))
	for range 100 {
		require.True(t, countsInRedis(hasRank(without, "game/players/cy", 3)))
	}

	without.admin.OK("POST", "game/scores", `{"player":"cy","score":15}`)
	hasRank(node, "game/players/cy?fresh=true", 2)()
	hasRank(node, "game/players/cy", 2)()
}
