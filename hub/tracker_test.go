package hub_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/hub"
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestAPlayerFarDownIsToldWhenOvertaken(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{`{}`, `{"shards":4}`} {
		t.Run(settings, func(t *testing.T) {
			onTwoNodes(t, settings, func(_ *testing.T, writer, watched *webtest.Node) {
				fill(writer, 500, nil)
				plain, gap := watched.Watch("game/live?limit=1&me=p490"), watched.Watch("game/live?limit=1&me=p490&gap=true")
				sends(plain, `{"type":"me","player":"p490","rank":491,"score":100}`)
				sends(gap, `{"type":"me","player":"p490","rank":491,"score":100,"ahead":110}`)

				add(writer, "p499", 95)
				sends(plain, `{"type":"me","player":"p490","rank":492,"score":100}`)
				sends(gap, `{"type":"me","player":"p490","rank":492,"score":100,"ahead":105}`)

				add(writer, "p499", 1)
				sends(gap, `{"type":"me","player":"p490","rank":492,"score":100,"ahead":106}`)

				writer.OK("PATCH", "game/players/p490", `{"hidden":true}`)
				sends(plain, `{"type":"me","player":"p490","rank":null,"score":0}`)
				writer.OK("PATCH", "game/players/p490", `{"hidden":false}`)
				add(writer, "p490", 9000)
				sends(gap, `{"type":"me","player":"p490","rank":1,"score":9100}`)

				writer.OK("DELETE", "game/scores", nil)
				sends(gap, `{"type":"me","player":"p490","rank":null,"score":0}`)
			})
		})
	}
}

// A meter counts the ranks that are looked up in a store.
type meter struct {
	store.Store
	places, reads atomic.Int64
}

func (m *meter) Read(ctx context.Context, shard store.Shard, queries []store.Query) ([]store.Answer, store.Head, error) {
	m.reads.Add(1)
	for _, q := range queries {
		if q.Op == store.Place {
			m.places.Add(1)
		}
	}
	return m.Store.Read(ctx, shard, queries)
}

func TestLookUpsAreBoundedAndEveryoneEndsRight(t *testing.T) {
	t.Parallel()
	const players, climbers = 400, 100
	metered := &meter{Store: memstore.New()}
	n := webtest.Start(t, metered, noPings)
	n.OK("PUT", "game", nil)
	fill(n, players, nil)
	viewers := make([]webtest.Socket, players)
	for i := range viewers {
		viewers[i] = n.Watch(fmt.Sprint("game/live?limit=1&me=p", i))
	}

	began, before := time.Now(), metered.places.Load()
	for i := range climbers {
		add(n, fmt.Sprint("climber", i), 10*players-1)
		time.Sleep(3 * time.Millisecond)
	}
	for i, viewer := range viewers[1:] {
		sends(viewer, fmt.Sprintf(`{"type":"me","player":"p%d","rank":%d,"score":%d}`, i+1, i+2+climbers, 10*(players-i-1)))
	}
	allowed := 2*rank.MaxLimit + time.Since(began).Seconds()*hub.LookUps
	require.Less(t, float64(metered.places.Load()-before), allowed)
}

func TestABusyBoardSendsEachOfManyViewersTenFramesASecond(t *testing.T) {
	t.Parallel()
	const viewers, leaders = 400, 100
	n := webtest.Start(t, memstore.New(), noPings)
	n.OK("PUT", "game", nil)
	add(n, "ann", 1)
	for range viewers - 2 {
		n.Watch("game/live?segment=quiet")
	}
	page, own := n.Watch("game/live?limit=1"), n.Watch("game/live?offset=500&me=ann")

	began := time.Now()
	for i := range leaders {
		add(n, fmt.Sprint("p", i), 2+i)
		time.Sleep(5 * time.Millisecond)
	}
	pages, ranks := 0, 0
	page.Until(func(f webtest.Frame) bool {
		pages++
		return f.Total == leaders+1
	})
	own.Until(func(f webtest.Frame) bool {
		if f.Type == "me" {
			ranks++
		}
		return f.Type == "me" && strings.Contains(f.Text, fmt.Sprintf(`"rank":%d,`, leaders+1))
	})
	require.LessOrEqual(t, float64(max(pages, ranks)), 3+10*time.Since(began).Seconds(), "%d pages and %d ranks", pages, ranks)
}

func TestAScoreElsewhereCostsNoLookUp(t *testing.T) {
	t.Parallel()
	metered := &meter{Store: memstore.New()}
	n := webtest.Start(t, metered, noPings)
	n.OK("PUT", "game", nil)
	for i := range 100 {
		sends(n.Watch(fmt.Sprint("game/live?me=ann&segment=s", i)), `{"type":"me","player":"ann","rank":null,"score":0}`)
	}
	whole, before := n.Watch("game/live?me=ann"), metered.places.Load()
	for score := 1; score <= 10; score++ {
		add(n, "ann", 1)
		sends(whole, fmt.Sprintf(`{"type":"me","player":"ann","rank":1,"score":%d}`, score))
	}
	require.Less(t, metered.places.Load()-before, int64(500), "ann was looked up in each segment at each score")
}

func TestDecayAloneCostsNoLookUp(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock, metered := ranktest.NewClock(t, "2026-03-08T10:00:00Z"), &meter{Store: site()}
		// A late notice of the score, or a task's commit, would be a reason for a look-up.
		writer := webtest.Start(t, site(), webtest.Idle, webtest.At(clock))
		writer.OK("PUT", "game", `{"windows":[{"name":"trend","decay":0.5,"per":"1h"}]}`)
		add(writer, "ann", 8)
		n := webtest.Start(t, metered, noPings, webtest.Idle, webtest.At(clock))
		sends(n.Watch("game/live?me=ann"), `{"type":"me","player":"ann","rank":1,"score":8}`)

		before, reads := metered.places.Load(), metered.reads.Load()
		require.Eventually(t, func() bool {
			clock.Advance(time.Second)
			return metered.reads.Load() > reads+4
		}, webtest.Patience, 10*time.Millisecond)
		require.Equal(t, before, metered.places.Load())
	})
}
