package cache_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// The memory tests are not parallel, because they measure the heap.
func TestEverySpellingOfAPeriodSharesOnePageAndNoneIsKept(t *testing.T) {
	here := start(t, memstore.New())
	here.put(`{"windows":[{"name":"daily","every":"day"}]}`)
	day, before := time.Now().UTC().Format(time.DateOnly), heap()
	for i := range 200 {
		period := fmt.Sprint(day, "T00:00:00.", strings.Repeat("0", 60_000), i, "Z")
		reply, err := here.get(&rank.View{Table: rank.Table{Period: period}, Limit: 10})
		require.NoError(t, err)
		require.Equal(t, day, reply.Period)
	}
	require.Less(t, here.refills(), uint64(50), "one page is read again only as time passes")
	require.Less(t, heap()-before, int64(2<<20))
	runtime.KeepAlive(here)
}

func TestAPageKeepsNoPartOfItsRequest(t *testing.T) {
	here := start(t, memstore.New())
	here.put(`{}`)
	before := heap()
	for i := range 200 {
		request := fmt.Sprintf("%03d", i) + strings.Repeat("x", 60_000)
		_, err := here.get(&rank.View{Table: rank.Table{Segment: request[:3]}, Limit: 10})
		require.NoError(t, err)
	}
	require.Less(t, heap()-before, int64(2<<20))
	runtime.KeepAlive(here)
}

func TestAPageKeepsNoRowThatItSkipped(t *testing.T) {
	here := start(t, memstore.New())
	here.put(`{"shards":4}`)
	meta := fmt.Appendf(nil, `{"bio":%q}`, strings.Repeat("x", 1000))
	friends := make([]string, 100)
	for i := range friends {
		friends[i] = fmt.Sprint(i)
		here.post(&rank.Score{Player: rank.ID(friends[i]), Score: "1", Description: rank.Description{Meta: meta}})
	}
	before, counted := heap(), 0
	replies := make([]*cache.Reply, 200)
	for i := range replies {
		reply, err := here.get(&rank.View{Players: friends, Offset: 90, Limit: 5})
		require.NoError(t, err)
		replies[i], counted = reply, counted+reply.Bytes+4<<10
	}
	require.Less(t, heap()-before, int64(counted))
	runtime.KeepAlive(replies)
	runtime.KeepAlive(here)
}
