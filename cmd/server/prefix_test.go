package main_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestEveryCommandUsesTheRedisPrefixAndACopyKeepsBlocks(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	flags := []string{"--redis", redis.URL(), "--redis-prefix", "staging"}
	node := serveIn(t, t.TempDir(), nil, flags...)
	require.Contains(t, node.Stdout(), "keys "+strings.Join(flags, " "))
	keys, stderr, err := execute(t, t.TempDir(), nil, binary, append([]string{"keys"}, flags...)...)
	require.NoError(t, err, stderr)
	require.Contains(t, keys, "RANKCAST_ADMIN_KEY=")

	folder := serve(t)
	folder.admin.OK("PUT", "game", nil)
	folder.admin.OK("DELETE", "/v1/players/ann?boards=game&block=true", nil)
	require.NoError(t, folder.Stop())
	_, stderr, err = execute(t, folder.Config.Dir, nil, binary, "copy", "--to-database", "copy.db", "--to-redis", redis.URL(), "--redis-prefix", "copied")
	require.NoError(t, err, stderr)
	for _, key := range redis.Client().Keys(t.Context(), "*").Val() {
		require.Regexp(t, `^(staging|copied):`, key)
	}

	copied := serveIn(t, folder.Config.Dir, testSecrets, "--redis", redis.URL(), "--redis-prefix", "copied", "--database", "copy.db")
	copied.admin.OK("POST", "game/scores", `{"player":"bo","score":1}`)
	copied.admin.Call("POST", "game/scores", `{"player":"ann","score":1}`).Refused(409, rank.CodeBlocked)
}
