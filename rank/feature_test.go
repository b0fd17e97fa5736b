package rank_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
)

const allTimeAndDaily = `{"windows":[{"name":"all"},{"name":"daily","every":"day","carry":1}]}`

func TestOnScoreSeesEachScoreOnceAndMayAddOrRefuse(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		n, seen := newIdleBoard(t, site, allTimeAndDaily), rank.PerPlayer(store.Table{Name: "seen"})
		n.OnScore(func(p *rank.PlayerTx, score rank.Points) error {
			p.Put(seen, p.ID, p.Get(seen, p.ID)+score.At.UTC().Format("02 "))
			if score.Units == 13 {
				return rank.CodeInvalid.New("13 is unlucky")
			}
			return p.Add(&rank.Points{Units: 100})
		})
		n.add("A:1 B:0")
		n.refuses("A", `"score":13`, rank.CodeInvalid, "unlucky")
		n.shows("1.A:101 2.B:100", "all")
		n.shows("1.A:101 2.B:100", "daily")

		n.NoError(n.correct(table("all"), "A", rank.Correction{Score: "5"}))
		n.clock.Advance(24 * time.Hour)
		n.works()
		n.NoError(n.hide("A", true))
		n.add("A:2")
		n.NoError(n.hide("A", false))
		days, err := n.Standings().Cell(ctx, n.board(), seen, "A")
		n.NoError(err)
		n.Equal("10 11 ", days)
	})
}

func TestARowHookCannotAddPoints(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), allTimeAndDaily)
	var err error
	n.OnRowChange(func(p *rank.PlayerTx, _ rank.RowChange) { err = p.Add(&rank.Points{Units: 100}) })
	n.add("A:1")
	require.ErrorContains(t, err, "use OnScore")
	n.shows("1.A:1", "all")
	n.shows("1.A:1", "daily")
}

func TestASettingThatIsANumberMayBeLeftOutOrCleared(t *testing.T) {
	t.Parallel()
	n, bonus := newIdleBoard(t, inMemory(), `{}`), rank.Setting[rank.Number]{Name: "bonus"}
	n.Use(bonus)
	for _, step := range [][2]string{{`{}`, ""}, {`{"bonus":1.5}`, "1.5"}, {`{}`, "1.5"}, {`{"bonus":null}`, ""}} {
		n.NoError(n.put(step[0]))
		n.EqualValues(step[1], bonus.Of(n.board()))
	}
}
