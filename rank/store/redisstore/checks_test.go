package redisstore_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

var (
	safe     = redisstore.Options{Log: quiet}
	volatile = redisstore.Options{Volatile: true, Log: quiet}

	journalled = redisstore.Options{Journalled: true, Log: quiet}
)

func refusal(t *testing.T, url string, options redisstore.Options) string {
	t.Helper()
	_, err := redisstore.Open(t.Context(), url, options)
	require.Error(t, err)
	return err.Error()
}

func TestARedisThatCouldLoseScoresIsRefusedWithAFixThatWorks(t *testing.T) {
	t.Parallel()
	for settings, cure := range map[string]string{
		"--appendonly no --appendfsync everysec":         "CONFIG SET appendonly yes appendfsync always",
		"--appendfsync everysec":                         "CONFIG SET appendfsync always",
		"--no-appendfsync-on-rewrite yes":                "CONFIG SET no-appendfsync-on-rewrite no",
		"--maxmemory 1gb --maxmemory-policy allkeys-lru": "CONFIG SET maxmemory-policy noeviction",
		"--maxmemory 1gb --maxmemory-policy allkeys-lfu": "CONFIG SET maxmemory-policy noeviction",
	} {
		t.Run(settings, func(t *testing.T) {
			t.Parallel()
			server := redistest.Start(t, strings.Fields(settings)...)
			message := refusal(t, server.URL(), safe)
			require.Contains(t, message, "("+cure+")")
			require.Contains(t, message, "--volatile")
			commit(t, openWith(t, server.URL(), volatile), putting(score("ann", 1)))

			var command []any
			for word := range strings.FieldsSeq(cure) {
				command = append(command, word)
			}
			require.NoError(t, server.Client().Do(t.Context(), command...).Err())
			open(t, server.URL())
		})
	}
}

func TestAnEvictionPolicyWithNoLimitIsHarmless(t *testing.T) {
	t.Parallel()
	open(t, redistest.Start(t, "--maxmemory-policy", "allkeys-lru").URL())
}

func TestARedisThatForbidsConfigIsNotTakenOnTrust(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	require.NoError(t, server.Client().ACLSetUser(t.Context(), "default", "-config").Err())
	require.Contains(t, refusal(t, server.URL(), safe), "+config|get")
	commit(t, openWith(t, server.URL(), volatile), putting(score("ann", 1)))

	require.NoError(t, server.Client().ACLSetUser(t.Context(), "default", "+config|get").Err())
	open(t, server.URL())
}

func TestARedisThatComesBackUnsafeGetsNoWrites(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, server.URL())
	commit(t, s, putting(score("ann", 1)))

	server.Restart("--appendfsync", "everysec")
	_, err := s.Commit(t.Context(), shard, putting(score("ann", 2)))
	require.ErrorContains(t, err, "appendfsync always")

	server.Restart()
	requireCell(t, s, score("ann", 1))
}

func TestTheWrongKindOfServerIsRefusedEvenIfVolatile(t *testing.T) {
	t.Parallel()
	set, node := redistest.StartSentinel(t), redistest.Start(t, "--cluster-enabled", "yes")
	for url, cure := range map[string]string{
		set.Replica.URL():                      "is a replica: use its master",
		set.Sentinel.URL():                     "is a Sentinel: use redis+sentinel://",
		node.URL():                             "node of a cluster: use redis+cluster://",
		"redis+cluster://" + set.Master.Addr(): "not part of a cluster: use redis://",
	} {
		require.Contains(t, refusal(t, url, volatile), cure)
	}
}

func TestAnotherLayoutIsRefused(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	open(t, server.URL())
	require.Equal(t, "1", server.Client().Get(t.Context(), "rankcast:layout").Val())
	require.NoError(t, server.Client().Set(t.Context(), "rankcast:layout", "2", 0).Err())
	require.Contains(t, refusal(t, server.URL(), volatile), `its data has layout "2"`)
}

// Not parallel: the client's log lines go to the newest store in the process.
func TestNoPasswordIsShown(t *testing.T) {
	server := redistest.Start(t, "--requirepass", "r/ght")
	at := server.Addr()
	open(t, "redis://:r%2Fght@"+at)

	options := redisstore.Options{Log: debugLog.logger()}
	for url, want := range map[string]string{
		"redis://:hunter2@" + at:                                       "WRONGPASS",
		"redis://:hunter2@" + at + "?colour=red":                       "unexpected option: colour",
		"redis://:hunter2%@" + at:                                      "percent-encoded",
		"redis://:/hunter2@" + at:                                      "percent-encoded",
		"redis://:?hunter2@" + at:                                      "percent-encoded",
		"redis://:#hunter2@" + at:                                      "percent-encoded",
		"redis:hunter2@" + at:                                          "must look like",
		"redis+ring://:hunter2@" + at:                                  "must look like",
		"http://:hunter2@" + at:                                        "invalid URL scheme",
		"redis+cluster://:hunter2@" + at:                               "WRONGPASS",
		"redis+cluster://:hunter2@" + at + "?read_only=true":           "reads must go to the master",
		"redis+sentinel://:hunter2@" + at:                              "master_name",
		"redis+sentinel://" + at + "?master_name=m&password=a&hunter2": "percent-encoded",
		"redis+sentinel://" + at + "?master_name=m&password=hunter2":   "NOAUTH",
	} {
		message := refusal(t, url, options)
		require.Contains(t, message, want, url)
		require.NotContains(t, message, "hunter2", url)
	}
	require.Positive(t, debugLog.count("Redis client", `master=\"m\"`), "go-redis logs to the logger that TestMain set")
	require.Zero(t, debugLog.count("hunter2"))
}
