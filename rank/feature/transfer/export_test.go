package transfer_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

func records(t *testing.T, file string) [][]string {
	t.Helper()
	all, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	require.NoError(t, err)
	return all[1:]
}

// postRandomScores posts three days of scores that often tie, from players with hostile ids, names and meta.
func (d fixture) postRandomScores(random *rand.Rand) {
	d.t.Helper()
	pieces := []string{"=", "-", "@", "'", `"`, ";", ",", " ", "a", "7", "é", "김"}
	text := func() (s string) {
		for range 1 + random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	b, players := d.board(), make([]string, 60)
	for i := range players {
		players[i] = text()
	}
	for range 3 {
		d.clock.Advance(24 * time.Hour)
		var ops []*rank.PlayerOp
		for range 60 {
			meta, err := json.Marshal(map[string]string{text(): text() + "\n"})
			require.NoError(d.t, err)
			score := &rank.Score{
				Player: rank.ID(players[random.IntN(len(players))]), Score: b.Decimals.Format(1001 * (random.Int64N(5) - 1)),
				Segments: []rank.ID{"=a, b"}, Description: rank.Description{Name: new(text()), Meta: meta},
				At: &rank.Time{Time: d.clock.Now().Add(-time.Duration(random.IntN(4)) * time.Minute)},
			}
			if len(b.Tiebreak) > 0 {
				score.Tiebreak = rank.Numbers(strconv.Itoa(random.IntN(3) - 1))
			}
			op, err := d.Prepare(b, score, rank.Nothing)
			require.NoError(d.t, err)
			ops = append(ops, op)
		}
		require.NoError(d.t, d.DoAll(ctx, b, ops...))
	}
}

func TestAnExportImportsBackToTheSameStandings(t *testing.T) {
	ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
		d := newFixture(t, site(), `{}`)
		for i, c := range []struct {
			settings string
			table    rank.Table
		}{
			{settings: `{"decimals":3,"shards":3}`},
			{settings: `{"ties":"dense","order":"asc","operator":"best","tiebreak":"desc"}`},
			{settings: `{"ties":"first","shards":3,"windows":[{"name":"all"},{"name":"d","every":"day","grace":"1h"}]}`},
			{settings: `{"ties":"first","operator":"latest","tiebreak":"asc"}`, table: rank.Table{Segment: "=a, b"}},
			{settings: `{"timezone":"Asia/Seoul","windows":[{"name":"d","every":"day"}]}`, table: rank.Table{Period: "previous"}},
			{settings: `{"ties":"first","shards":2,"windows":[{"name":"d","every":"day","carry":0.5}]}`},
			{settings: `{"ties":"first","windows":[{"name":"hot","last":"30h","step":"1h"}]}`},
		} {
			d = d.create(fmt.Sprint("b", i), c.settings)
			d.postRandomScores(rand.New(rand.NewPCG(6, uint64(i))))
			file := d.export(c.table)
			want := d.entries(c.table)
			require.Greater(t, len(want), 20)
			require.Len(t, records(t, file), len(want))
			for j, record := range records(t, file) {
				require.Equal(t, fmt.Sprint(want[j].Rank, " ", want[j].Score), record[0]+" "+record[2], c.settings)
			}
			d.replace(file)
			require.Equal(t, file, d.export(c.table), c.settings)
			require.Equal(t, want, d.entries(c.table), c.settings)
		}
	})
}

func TestDecayedScoresComeBackHoweverSmall(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{"windows":[{"name":"trend","decay":0.5,"per":"1h"}]}`)
	d.add("player,score,at\nnow,30,2026-03-10 12:00\nmixed,5,2026-03-10 11:00\nmixed,5,2026-03-10 10:00\nb,3,2026-03-10\na,2,2026-03-10\n" +
		"z,2,2026-03-10\nold2,9,2025-01-01\nold1,7,2025-01-01\nzero,0,2026-03-10\nowes,-4,2026-03-09\n")
	want, file := d.entries(rank.Table{}), d.export(rank.Table{})
	require.Contains(t, file, "rank,player,score,decayed,at,name,meta\r\n1,now,30,30,2026-03-10T12:00:00Z,,\r\n2,mixed,4,3.75,2026-03-10T11:54:")

	d.replace(file)
	got := d.entries(rank.Table{})
	require.Len(t, got, len(want))
	for i, e := range want {
		require.Equal(t, fmt.Sprint(e.Rank, e.Player), fmt.Sprint(got[i].Rank, got[i].Player))
		before, _ := strconv.ParseFloat(string(e.Score), 64)
		after, _ := strconv.ParseFloat(string(got[i].Score), 64)
		require.InDelta(t, before, after, 1e-10*max(before, -before))
	}
}

// betweenPages returns a hook that runs before each page of an export but a shard's first.
func betweenPages(do func() error) func([]store.Query) error {
	return func(queries []store.Query) error {
		if len(queries) == 1 && queries[0].Op == store.Range && queries[0].With == "p" && queries[0].ID != "" {
			return do()
		}
		return nil
	}
}

func TestPlayersWhoMoveDuringAnExportAreInItOnce(t *testing.T) {
	for _, shards := range []int{1, 2} {
		t.Run(fmt.Sprint(shards, " shards"), func(t *testing.T) {
			ranktest.EachStore(t, func(t *testing.T, site ranktest.Site) {
				const players = 2500
				d := newFixture(t, site(), fmt.Sprintf(`{"shards":%d}`, shards))
				d.add(longFile(players))
				b := d.board()
				var moves atomic.Int64
				file := d.on(&hookedStore{Store: site(), read: betweenPages(func() error {
					for range 5 {
						n := moves.Add(1)
						assert.NoError(t, d.post(fmt.Sprint("p", n), 1e6))
						assert.NoError(t, d.Correct(ctx, b.Name, rank.Table{}, fmt.Sprint("p", players-n), rank.Correction{Score: "-1"}))
					}
					return nil
				})}).export(rank.Table{})

				require.Positive(t, moves.Load())
				seen, previous, wantRank := map[string]bool{}, 1<<30, 0
				for i, record := range records(t, file) {
					score, _ := strconv.Atoi(record[2])
					require.LessOrEqual(t, score, previous)
					if score < previous {
						wantRank = i + 1
					}
					require.Equal(t, strconv.Itoa(wantRank), record[0])
					require.False(t, seen[record[1]], "%s twice", record[1])
					seen[record[1]], previous = true, score
				}
				require.Len(t, seen, players)
			})
		})
	}
}

func TestMoreChangedRowsThanAreSortedAtOnceAreMergedInOrder(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	d := newFixture(t, s, `{}`)
	d.add(longFile(1500))
	var arrive sync.Once
	file := d.on(&hookedStore{Store: s, read: betweenPages(func() error {
		arrive.Do(func() { d.add(longFile(20_500)) })
		return nil
	})}).export(rank.Table{})
	require.Len(t, records(t, file), 20_500)
	require.Equal(t, d.export(rank.Table{}), file)
}

func TestAnExportThatLosesANoticeStartsAgain(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	d := newFixture(t, s, `{}`)
	d.add(longFile(1500))
	var scans, notices atomic.Int64
	file := d.on(&hookedStore{Store: s, delivers: func() bool { return notices.Add(1) > 1 }, read: betweenPages(func() error {
		if scans.Add(1) > 1 {
			return nil
		}
		return errors.Join(d.post("p1", 1e6), d.post("p2", 1e6))
	})}).export(rank.Table{})
	require.EqualValues(t, 2, scans.Load())
	require.Equal(t, d.export(rank.Table{}), file)
}

func TestAnExportThatCannotReadEveryRowWritesNone(t *testing.T) {
	t.Parallel()
	s := memstore.New()
	d := newFixture(t, s, `{}`)
	d.add(longFile(1500))
	d = d.on(&hookedStore{Store: s, read: betweenPages(func() error { return errors.New("the store is away") })})
	var file strings.Builder
	err := d.transfer.Export(t.Context(), d.name, rank.Table{}, "", &file)
	require.True(t, rank.HasCode(err, rank.CodeUnavailable), err)
	require.Empty(t, file.String())
}

func TestAnExportAtTheEndOfAPeriodHasThoseWhoAreCarried(t *testing.T) {
	t.Parallel()
	d := newFixture(t, memstore.New(), `{"windows":[{"name":"daily","every":"day","carry":0.5}]}`)
	require.NoError(t, d.post("ann", 10))
	d.top() // settles today
	var ended atomic.Bool
	d = d.idleOn(&hookedStore{Store: d.Store(), read: func(queries []store.Query) error {
		if len(queries) > 1 && !ended.Swap(true) { // as it asks whether the rows have settled
			d.clock.Advance(12 * time.Hour)
		}
		return nil
	}})
	require.Contains(t, d.export(rank.Table{}), "1,ann,")
	require.True(t, ended.Load())
}
