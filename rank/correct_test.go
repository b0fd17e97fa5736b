package rank_test

import (
	"testing"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

func TestCorrectionsInSlidingAndDecayingWindows(t *testing.T) {
	all := scenarios{
		"a decaying total decays from its correction": {`{"ties":"first","windows":[{"name":"trend","decay":0.5,"per":"1d"}]}`, func(n *node) {
			n.add("B:500", n.ago(2*day))
			n.add("A:7", n.ago(day))
			for _, player := range []string{"A", "B"} {
				n.NoError(n.correct(table(), player, rank.Correction{Score: "50"}))
			}
			n.fails(n.correct(table(), "C", rank.Correction{Score: "1"}), fault.NoPlayer, "C")
			n.shows("1.B:50 2.A:50")
			n.clock.Advance(day)
			n.add("A:1")
			n.shows("1.A:26 2.B:25")
		}},
	}
	for _, operator := range []string{"add", "best", "latest"} {
		settings := `{"operator":"` + operator + `","ties":"first","tiebreak":"asc","windows":[{"name":"hot","last":"3d","step":"1d"}]}`
		all["a sliding total expires with its newest score under "+operator] = scenario{settings, func(n *node) {
			n.add("B:500", n.ago(2*day))
			n.add("B:70", n.ago(day))
			n.add("A:50", `"tiebreak":3`)
			n.NoError(n.correct(table(), "B", rank.Correction{Score: "50", Tiebreak: "3"}))
			n.shows("1.B:50/3 2.A:50/3")
			n.clock.Advance(day)
			n.shows("1.B:50/3 2.A:50/3")
			n.clock.Advance(day)
			n.fails(n.correct(table(), "B", rank.Correction{Score: "1"}), fault.NoPlayer, "B")
			n.shows("1.A:50/3")
		}}
	}
	all.run(t)
}
