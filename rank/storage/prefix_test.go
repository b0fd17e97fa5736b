package storage_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/storage"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestInstallationsWithDifferentPrefixesShareARedis(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, "--appendonly", "no")
	for name, url := range map[string]string{"server": server.URL(), "cluster": redistest.StartCluster(t).URL()} {
		t.Run(name, func(t *testing.T) {
			// A database takes in every shard that its Redis has, and destroys those that it does not know.
			var nodes []ranktest.Node
			for _, options := range []storage.Options{
				{Volatile: true},
				{RedisPrefix: "rankcast:1", Database: filepath.Join(t.TempDir(), "a.db")},
				{RedisPrefix: "rank", Database: filepath.Join(t.TempDir(), "b.db")},
			} {
				options.Redis, options.Log = url, ranktest.Quiet
				s, err := storage.Open(t.Context(), options)
				require.NoError(t, err)
				t.Cleanup(func() { require.NoError(t, s.Close()) })
				n := ranktest.NewNode(s, rank.Options{Log: ranktest.Quiet})
				_, err = n.Settings(t.Context(), "game")
				require.True(t, rank.HasCode(err, rank.CodeNoBoard), "another installation's board: %v", err)
				n.NewBoard(t, "game", `{}`)
				result, err := n.Submit(t.Context(), "game", rank.Score{Player: "ann", Score: "5"})
				require.NoError(t, err)
				require.Equal(t, rank.Number("5"), result.Score)
				nodes = append(nodes, n)
			}

			require.NoError(t, nodes[1].DeleteBoard(t.Context(), "game"))
			for _, n := range []ranktest.Node{nodes[0], nodes[2]} {
				standing, err := n.Player(t.Context(), "game", rank.Table{}, "ann", rank.NoNeighbours)
				require.NoError(t, err)
				require.Equal(t, rank.Number("5"), standing.Score)
			}
			redis, err := redisstore.Open(t.Context(), url, redisstore.Options{Volatile: true, Log: ranktest.Quiet})
			require.NoError(t, err)
			defer redis.Close()
			shards, err := redis.Shards(t.Context())
			require.NoError(t, err)
			require.Len(t, shards, 2, "its own catalog and board")
		})
	}
}

func TestThePrefixStartsEveryKeyAndChannel(t *testing.T) {
	t.Parallel()
	for prefix, want := range map[string]string{"": "rankcast:", "staging": "staging:"} {
		server := redistest.Start(t, "--appendonly", "no")
		notices := server.Client().PSubscribe(t.Context(), "*")
		_, err := notices.Receive(t.Context())
		require.NoError(t, err)

		s, err := storage.Open(t.Context(), storage.Options{Redis: server.URL(), RedisPrefix: prefix, Database: filepath.Join(t.TempDir(), "a.db")})
		require.NoError(t, err)
		n := ranktest.NewNode(s, rank.Options{})
		n.NewBoard(t, "game", `{}`)
		_, err = n.Submit(t.Context(), "game", rank.Score{Player: "ann", Score: "5"})
		require.NoError(t, err)
		require.NoError(t, n.Erase(t.Context(), "game", "ann", ""))
		require.NoError(t, s.Close())

		keys := server.Client().Keys(t.Context(), "*").Val()
		require.Subset(t, keys, []string{want + "layout", want + "database", want + "1:erasures", want + "1:{catalog}:state"})
		for _, key := range keys {
			require.True(t, strings.HasPrefix(key, want), key)
		}
		notice, err := notices.ReceiveMessage(t.Context())
		require.NoError(t, err)
		require.Equal(t, want+"1:notices:0", notice.Channel)
		require.NoError(t, notices.Close())
	}
}

func TestAPrefixCannotHoldBracesOrWildcards(t *testing.T) {
	t.Parallel()
	url := redistest.Start(t, "--appendonly", "no").URL()
	for _, prefix := range []string{"{a}", "a*", "a?", "[a]", "a b", strings.Repeat("a", 65)} {
		_, err := storage.Open(t.Context(), storage.Options{Redis: url, RedisPrefix: prefix, Volatile: true})
		require.ErrorContains(t, err, "the Redis prefix")
	}
}
