package transfer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func (d fixture) strike(id string) int {
	d.t.Helper()
	struck, err := d.transfer.Strike(ctx, d.name, id)
	require.NoError(d.t, err)
	return struck.Struck
}

func TestAnImportIsStruckOrReplacedAndItsFileForgotten(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		d := newFixture(t, site(), `{"history":"all","shards":2}`)
		require.NoError(t, d.post("ann", 1))
		const typo, fixed = "player,score,id\nann,500,a\nbp,7,b\ncy,2,c", "player,score,id\nann,50,a\nbo,7,b\ncy,2,c"
		first := d.add(typo)
		require.Equal(t, 3, d.strike(first.ID))
		require.Equal(t, "ann 1", d.top())
		require.Empty(t, d.imports())
		_, err := d.transfer.Strike(ctx, d.name, first.ID)
		require.True(t, rank.HasCode(err, transfer.CodeNoImport), err)
		require.Equal(t, 3, d.add(typo).Applied, "the file and its ids are forgotten")

		_, err = d.try(fixed+"\ndi,x", transfer.Request{Replaces: first.ID})
		require.ErrorContains(t, err, "line 5")
		_, err = d.try(fixed, transfer.Request{Replaces: "other"})
		require.True(t, rank.HasCode(err, transfer.CodeNoImport), err)
		require.Equal(t, "ann 501, bp 7, cy 2", d.top(), "a refused file strikes nothing")

		var second *transfer.Report
		for _, again := range []bool{false, true} {
			second, err = d.try(fixed, transfer.Request{Replaces: first.ID})
			require.NoError(t, err)
			require.Equal(t, again, second.AlreadyImported)
			require.Equal(t, &transfer.StruckImport{ID: first.ID, Struck: 3}, second.Replaced)
			require.Equal(t, "ann 51, bo 7, cy 2", d.top())
		}

		for range 2 { // the same file under the same id, read in another way
			_, err = d.try(fixed, transfer.Request{Replaces: second.ID, Options: mapped("player:id", "score:score")})
			require.NoError(t, err)
			require.Equal(t, "a 50, b 7, c 2, ann 1", d.top())
			require.Len(t, d.imports(), 1)
		}
	})
}

func TestAfterStrikesAndReplacementsABoardIsAsIfItHadOnlyTheOtherFiles(t *testing.T) {
	t.Parallel()
	site := newFixture(t, memstore.New(), `{}`)
	for seed, rules := range []string{`"shards":3`, `"operator":"best"`, `"operator":"average","decimals":2`} {
		settings := `{"history":"all","windows":[{"name":"all"},{"name":"day","every":"day"}],` + rules + `}`
		d, random := site.create(fmt.Sprint("b", seed), settings), rand.New(rand.NewPCG(uint64(seed), 2))
		var ids, files []string
		for step := range 20 {
			request, i := transfer.Request{ID: fmt.Sprint("i", step)}, random.IntN(2*len(ids)+1)
			if i < len(ids) {
				request.Replaces = ids[i]
				ids, files = slices.Delete(ids, i, i+1), slices.Delete(files, i, i+1)
			}
			if request.Replaces != "" && random.IntN(2) == 0 {
				d.strike(request.Replaces)
				continue
			}
			lines := []byte("player,score,at\n")
			for range 8 {
				lines = fmt.Appendf(lines, "p%d,%s,%s\n", random.IntN(9), []string{"1", "5", "-2", "DNF"}[random.IntN(4)], []string{"", "2026-03-09"}[random.IntN(2)])
			}
			_, err := d.try(string(lines), request)
			require.NoError(t, err)
			ids, files = append(ids, request.ID), append(files, string(lines))
		}
		model := site.create(fmt.Sprint("model", seed), settings)
		for i, file := range files {
			_, err := model.try(file, transfer.Request{ID: ids[i]})
			require.NoError(t, err)
		}
		require.Equal(t, model.export(rank.Table{}), d.export(rank.Table{}), rules)
		require.Equal(t, model.entries(rank.Table{Window: "day", Period: "2026-03-09"}), d.entries(rank.Table{Window: "day", Period: "2026-03-09"}), rules)
	}
}

func TestAStrikeOutlivesItsNode(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		const players = 900
		d := fixture{t: t, clock: ranktest.NewClock(t, "2026-03-10T12:00:00Z")}.idleOn(site()).create("cup", `{"history":"all"}`)
		file := longFile(players)
		dies := func(do func(fixture) error) {
			require.Error(t, do(d.idleOn(dyingAfter(site(), 6))))
			left := len(d.entries(rank.Table{}))
			require.True(t, 0 < left && left < players, "%d rows are left", left)
		}
		id := d.add(file).ID
		dies(func(dying fixture) error {
			_, err := dying.transfer.Strike(ctx, d.name, id)
			return err
		})
		d.clock.Advance(time.Minute)
		require.NoError(t, d.RunDueTasks(ctx))
		require.Empty(t, d.top())

		d.add(file)
		const smaller = "player,score\np1,5"
		dies(func(dying fixture) error {
			_, err := dying.try(smaller, transfer.Request{Replaces: id})
			return err
		})
		require.False(t, d.imports()[0].Finished)
		_, err := d.try(smaller, transfer.Request{Replaces: id})
		require.NoError(t, err)
		require.Equal(t, "p1 5", d.top())
	})
}

func TestAnImportThatIsStruckWhileItRunsLeavesNothing(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{"history":"all","shards":2}`)
	request := midway(func() {
		_, err := d.transfer.Strike(ctx, d.name, "long")
		assert.NoError(t, err)
	})
	request.ID = "long"
	_, err := d.try(longFile(600), request)
	require.ErrorContains(t, err, "struck or replaced while it ran")
	require.Empty(t, d.top())
	require.Empty(t, d.imports())
}
