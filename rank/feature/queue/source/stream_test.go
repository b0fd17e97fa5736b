package source_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/feature/queue"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

// A testStream is a stream on a real Redis, with a reader.
type testStream struct {
	*reader
	client *redis.Client
	key    string
}

func (s *testStream) do(command string, args ...any) {
	s.t.Helper()
	require.NoError(s.t, s.client.Do(s.t.Context(), append([]any{command, s.key}, args...)...).Err())
}

// add adds an entry for each number, whose id and body are that number.
func (s *testStream) add(from, to int) {
	s.t.Helper()
	pipeline := s.client.Pipeline()
	for n := from; n <= to; n++ {
		pipeline.XAdd(s.t.Context(), &redis.XAddArgs{Stream: s.key, ID: strconv.Itoa(n), Values: []any{"json", n}})
	}
	_, err := pipeline.Exec(s.t.Context())
	require.NoError(s.t, err)
}

var streamCases = map[string]func(*testing.T, *testStream){
	"a long stream is read in order, and resumed": func(t *testing.T, s *testStream) {
		assert.Zero(t, s.backlog(), "a stream that does not exist yet is empty")
		const length = 2*queue.MaxMessages + 10
		s.add(1, length)
		assert.Equal(t, length, s.backlog())
		first, err := s.readUntil(func(reading) bool { return true })
		require.NoError(t, err)
		assert.Equal(t, length-len(first.bodies), s.backlog())
		rest := s.readAll()
		bodies := append(first.bodies, rest.bodies...)
		require.Len(t, bodies, length)
		for i, body := range bodies {
			require.Equal(t, strconv.Itoa(i+1), body)
		}
		assert.Zero(t, rest.lost)
		assert.GreaterOrEqual(t, rest.largest, queue.MaxMessages)
	},
	"large entries are fetched a few at a time": func(t *testing.T, s *testStream) {
		for range 60 {
			s.do("xadd", "*", "json", strings.Repeat("x", 512<<10))
		}
		got := s.readAll()
		assert.Len(t, got.bodies, 60)
		assert.Less(t, got.largest, 20)
	},
	"a stream that was first read before it existed can lose entries": func(t *testing.T, s *testStream) {
		s.readAll()
		s.add(1, 5)
		s.do("xtrim", "maxlen", 2)
		got := s.readAll()
		assert.Equal(t, []string{"4", "5"}, got.bodies)
		assert.EqualValues(t, 3, got.lost)
	},
	"an entry that comes later is read": func(t *testing.T, s *testStream) {
		s.add(1, 1)
		var adding *time.Timer
		got, err := s.readUntil(func(got reading) bool {
			if adding == nil {
				adding = time.AfterFunc(20*time.Millisecond, func() { s.client.Do(t.Context(), "xadd", s.key, "2", "json", "2") })
			}
			return len(got.bodies) == 2
		})
		require.NoError(t, err)
		assert.Equal(t, []string{"1", "2"}, got.bodies)
	},
	"entries are dated by ids that are times": func(t *testing.T, s *testStream) {
		s.do("xadd", "7-0", "other", "x")
		s.do("xadd", "1772964000000-0", "json", "a")
		s.do("xadd", "1772964000000-1", "json", "b")
		s.do("xadd", "18446744073709551615-0", "json", "c")
		m := s.readAll().messages
		require.ErrorContains(t, m[0].Refusal, "a field called json")
		assert.Zero(t, m[0].Time)
		assert.Equal(t, time.Date(2026, 3, 8, 10, 0, 0, 0, time.UTC), m[1].Time.UTC())
		assert.True(t, m[2].Time.After(m[1].Time))
		assert.Equal(t, "1772964000000-1", m[2].Label)
		assert.Zero(t, m[3].Time)
	},
	"only unread entries that were deleted are lost": func(t *testing.T, s *testStream) {
		s.add(1, 10)
		s.do("xtrim", "minid", 3)
		assert.Zero(t, s.readAll().lost, "before the first reading")
		s.add(11, 12)
		s.do("xdel", 10)
		assert.Zero(t, s.readAll().lost, "the entry at the cursor")
		s.add(13, 14)
		s.do("xtrim", "minid", 13)
		assert.Zero(t, s.readAll().lost, "all that was read")

		s.add(15, 20)
		s.do("xtrim", "minid", 18)
		assert.Equal(t, 3, s.backlog())
		got := s.readAll()
		assert.Equal(t, []string{"18", "19", "20"}, got.bodies)
		assert.EqualValues(t, 3, got.lost)

		s.add(21, 23)
		s.do("xdel", 22)
		assert.EqualValues(t, 1, s.readAll().lost)
		s.add(24, 25)
		s.do("xtrim", "maxlen", 0)
		assert.EqualValues(t, 2, s.readAll().lost)
	},
	"a stream that was made again is read only if all of it is new": func(t *testing.T, s *testStream) {
		s.add(1, 5)
		s.readAll()
		s.do("del")
		s.requireChanged("ends at 0-0, before the stored position 5-0")
		s.add(1, 4)
		s.requireChanged("ends at 4-0")
		s.do("xadd", 5, "json", "another")
		s.requireChanged("not the one that was read at 5-0")
		s.do("del")
		s.add(4, 4)
		s.add(6, 6)
		s.requireChanged("not the one that was read at 5-0")

		s.do("del")
		s.add(6, 7)
		assert.Equal(t, 2, s.backlog())
		got := s.readAll()
		assert.Equal(t, []string{"6", "7"}, got.bodies)
		assert.Zero(t, got.lost)
	},
	"a key that is no stream is an error": func(t *testing.T, s *testStream) {
		s.do("set", "text")
		_, err := s.source.Backlog(t.Context(), nil)
		require.ErrorContains(t, err, "WRONGTYPE")
	},
}

func TestRedisStream(t *testing.T) {
	t.Parallel()
	server, streams := redistest.Start(t, "--appendonly", "no"), 0
	for name, test := range streamCases {
		streams++
		key := fmt.Sprint("scores", streams)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, &testStream{open(t, server.URL()+"?stream="+key), server.Client(), key})
		})
	}

	t.Run("over TLS, with the fewest rights", func(t *testing.T) {
		ca, client := redistest.NewCA(t), server.Client()
		port := server.ServeTLS(ca, "127.0.0.1")
		require.NoError(t, client.ACLSetUser(t.Context(), "ann", "on", ">hunter2", "~private", "+info", "+multi", "+exec", "+xinfo", "+xrange", "+xread").Err())
		url := "@127.0.0.1:" + port + "?stream=private&tls_ca_file=" + ca.File
		streamCases["an entry that comes later is read"](t, &testStream{open(t, "rediss://ann:hunter2"+url), client, "private"})

		_, err := open(t, "rediss://ann:hunter3"+url).source.Backlog(t.Context(), nil)
		require.ErrorContains(t, err, "WRONGPASS")
		assert.NotContains(t, err.Error(), "hunter3")
	})
}

func TestStreamInACluster(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t, "--appendonly", "no")
	s := &testStream{open(t, cluster.URL()+"?stream=scores"), cluster.Owner("scores").Client(), "scores"}
	assert.Zero(t, s.backlog())
	streamCases["an entry that comes later is read"](t, s)
}
