package hub_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/web/webtest"
)

// withClock is onTwoNodes with a clock that starts just after midnight, and that the test can advance.
func withClock(t *testing.T, windows string, test func(t *testing.T, clock *ranktest.Clock, writer, watched *webtest.Node)) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		clock, began := ranktest.NewClock(t, "2026-03-07T00:00:01Z"), time.Now()
		running := func(o *webtest.Options) { o.Now = func() time.Time { return clock.Now().Add(time.Since(began)) } }
		writer, watched := webtest.Start(t, site(), running), webtest.Start(t, site(), running)
		writer.OK("PUT", "game", `{"windows":`+windows+`}`)
		test(t, clock, writer, watched)
	})
}

func TestARolloverNeedsNoWriteAndNoWriter(t *testing.T) {
	windows := `[{"name":"daily","every":"day","grace":"1h"},{"name":"carried","every":"day","carry":0.3},{"name":"sum","sum":"daily","weights":[2]}]`
	withClock(t, windows, func(t *testing.T, clock *ranktest.Clock, writer, watched *webtest.Node) {
		daily, carried, sum := watched.Watch("game/live?me=B"), watched.Watch("game/live?window=carried"), watched.Watch("game/live?window=sum")
		previous := watched.Watch("game/live?period=previous")
		add(writer, "A", 1000)
		add(writer, "B", 800)
		sends(daily, `{"type":"me","player":"B","rank":2,"score":800}`)
		carried.Shows("1 A 1000, 2 B 800")
		writer.Stop()

		clock.Advance(24 * time.Hour)
		require.Equal(t, "2026-03-08", carried.Shows("1 A 300, 2 B 240").Period)
		sum.Shows("1 A 2000, 2 B 1600")
		sends(daily, `{"type":"me","player":"B","rank":null,"score":0}`)
		require.False(t, previous.Shows("1 A 1000, 2 B 800").Final)

		clock.Advance(time.Hour)
		previous.Until(func(f webtest.Frame) bool { return f.Final })
	})
}

func TestAnEmptyBoardRollsOverToo(t *testing.T) {
	withClock(t, `[{"name":"daily","every":"day"}]`, func(t *testing.T, clock *ranktest.Clock, writer, watched *webtest.Node) {
		viewer := watched.Watch("game/live")
		require.Equal(t, "2026-03-07", next(t, viewer).Period)
		clock.Advance(24 * time.Hour)
		require.Equal(t, "2026-03-08", next(t, viewer).Period)

		writer.OK("PUT", "game", `{"timezone":"Asia/Seoul"}`)
		require.Equal(t, "2026-03-09T00:00:00+09:00", next(t, viewer).EndsAt.Format(time.RFC3339))
	})
}

func TestAnExpiryNeedsNoWriteAndNoWriter(t *testing.T) {
	withClock(t, `[{"name":"hot","last":"3h","step":"1h"}]`, func(_ *testing.T, clock *ranktest.Clock, writer, watched *webtest.Node) {
		viewer := watched.Watch("game/live")
		for step, scores := range [][3]int{{20, 16, 5}, {15, 25, 20}, {19, 5, 15}} {
			clock.Advance(time.Duration(min(step, 1)) * time.Hour)
			for i, score := range scores {
				add(writer, fmt.Sprintf("%c", 'A'+i), score)
			}
		}
		viewer.Shows("1 A 54, 2 B 46, 3 C 40")
		writer.Stop()

		clock.Advance(time.Hour)
		viewer.Shows("1 C 35, 2 A 34, 3 B 30")
		clock.Advance(8 * time.Hour)
		viewer.Until(func(f webtest.Frame) bool { return f.Total == 0 && !f.Settling })
	})
}

func TestDecayAloneSendsNoFrame(t *testing.T) {
	withClock(t, `[{"name":"trend","decay":0.5,"per":"24h"}]`, func(t *testing.T, clock *ranktest.Clock, writer, watched *webtest.Node) {
		add(writer, "A", 100)
		viewer := watched.Watch("game/live?delta=true&me=A")
		viewer.Until(func(f webtest.Frame) bool { return f.Type == "me" })

		_, before := watched.Parts.Cache.Stats()
		require.Eventually(t, func() bool {
			clock.Advance(time.Hour)
			_, refills := watched.Parts.Cache.Stats()
			return refills > before+4
		}, webtest.Patience, 100*time.Millisecond)
		newcomer := next(t, watched.Watch("game/live"))
		require.NotEqual(t, "1 A 100", webtest.Rows(newcomer.Entries), "a newcomer gets the scores as they are now")

		add(writer, "B", 1)
		frame := next(t, viewer)
		require.Equal(t, "snapshot", frame.Type, "a delta could not say how far each score has decayed")
		require.Len(t, frame.Entries, 2)
	})
}
