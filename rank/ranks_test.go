package rank_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/standings"
)

type view = standings.View

func TestRanks(t *testing.T) {
	scenarios{
		"shared ties skip ranks": {`{}`, func(n *node) {
			n.add("A:101 C:100 B:100 D:99")
			n.shows("1.A:101 2.B:100 2.C:100 4.D:99")
		}},
		"dense ties skip none": {`{"ties":"dense"}`, func(n *node) {
			n.add("A:101 C:100 B:100 D:99")
			n.shows("1.A:101 2.B:100 2.C:100 3.D:99")
		}},
		"first goes to whoever got there first": {`{"ties":"first"}`, func(n *node) {
			n.add("m:10 z:4 z:6 a:10 m:0")
			n.shows("1.m:10 2.z:10 3.a:10")
			n.add("late:10", n.ago(day))
			n.shows("1.late:10 2.m:10 3.z:10 4.a:10")
		}},
		"a tie-break separates equal scores, and adds up": {`{"tiebreak":"asc"}`, func(n *node) {
			n.add("A:10", `"tiebreak":30`)
			n.add("B:10", `"tiebreak":20`)
			n.shows("1.B:10/20 2.A:10/30")
			n.add("B:0", `"tiebreak":11`)
			n.shows("1.A:10/30 2.B:10/31")
		}},
		"best compares the pair": {`{"operator":"best","tiebreak":"desc"}`, func(n *node) {
			n.add("A:100", `"tiebreak":1`)
			n.add("A:90", `"tiebreak":9`)
			n.shows("1.A:100/1")
		}},
		"best keeps one row a player": {`{"operator":"best"}`, func(n *node) {
			n.add("A:100 A:50 B:40")
			n.shows("1.A:100 2.B:40")
		}},
		"best does not start from zero": {`{"operator":"best"}`, func(n *node) {
			n.add("A:-5 A:-9")
			n.shows("1.A:-5")
		}},
		"the best lap is the shortest": {`{"operator":"best","order":"asc"}`, func(n *node) {
			for _, lap := range [][2]string{{"62", "62"}, {"65", "62"}, {"59", "59"}} {
				n.EqualValues(lap[1], n.post("A", `"score":`+lap[0]).Score)
			}
		}},
		"latest takes a zero, but no missing score, and goes by date": {`{"operator":"latest"}`, func(n *node) {
			for _, score := range []string{"5", "0", "7"} {
				n.EqualValues(score, n.post("A", `"score":`+score).Score)
			}
			n.refuses("A", `"name":"Ann"`, fault.Invalid, "score")
			n.add("A:9", n.ago(day))
			n.shows("1.A:7")
		}},
		"zero is a score": {`{}`, func(n *node) {
			n.add("A:0 B:0")
			n.shows("1.A:0 1.B:0")
		}},
		"scores are exact": {`{"decimals":1}`, func(n *node) {
			n.add("A:0.1 A:0.2 B:0.3 C:0.30000000000000004")
			n.shows("1.A:0.3 1.B:0.3 1.C:0.3")
			n.refuses("A", `"score":0.25`, fault.Invalid, "decimals")
			n.NoError(n.put(`{"round":true}`))
			n.EqualValues("0.6", n.post("A", `"score":0.25`).Score)
		}},
		"the largest score comes back digit for digit": {`{}`, func(n *node) {
			n.refuses("A", `"score":9007199254740993`, fault.Invalid, most)
			n.add("A:" + most + " B:9007199254740990 C:-" + most)
			n.shows("1.A:" + most + " 2.B:9007199254740990 3.C:-" + most)
		}},
		"ids are bytes, and a whole number is its digits": {`{"shards":3}`, func(n *node) {
			players := []string{"7", "a b", "a+b", "a/b", "{x}", "海"}
			for _, player := range players {
				n.post(player, `"score":1`)
			}
			n.shows("1.7:1 1.a b:1 1.a+b:1 1.a/b:1 1.{x}:1 1.海:1")
			for _, player := range players {
				standing, err := n.standing(table(), player, -1)
				n.NoError(err)
				n.Equal(player, standing.Player)
			}
			var score rank.Score
			n.NoError(input.Decode([]byte(`{"player":7,"score":1}`), &score))
			row, err := n.submit(&score)
			n.NoError(err)
			n.Equal(rank.Result{Player: "7", Score: "2", Rank: new(1)}, row)
		}},
		"a rank is counted only if it is wanted": {`{"shards":3}`, func(n *node) {
			op, err := n.Prepare(n.board(), &rank.Score{Player: "A", Score: "4"}, rank.ScoreOnly)
			n.NoError(err)
			n.NoError(n.Do(ctx, n.board(), op))
			n.Equal(rank.Result{Player: "A", Score: "4"}, op.Result)
		}},
	}.run(t)
}

func TestReading(t *testing.T) {
	all := scenarios{}
	for name, play := range map[string]func(*node){
		"a tie runs across pages": func(n *node) {
			n.add("A:9 B:9 C:9 D:5")
			first := n.page(view{Limit: 2})
			n.Equal("1.A:9 1.B:9", formatEntries(first.Entries))
			n.views("1.C:9 4.D:5", view{Limit: 2, Offset: 2})
			n.views("", view{Offset: 4})

			n.add("E:10")
			second := n.page(view{Limit: 2, After: first.Next})
			n.Equal("2.C:9 5.D:5", formatEntries(second.Entries), "a cursor keeps its place as rows come in above")
			n.Empty(second.Next)
		},
		"filters are inclusive, and leave the total alone": func(n *node) {
			n.add("A:120 B:120 C:112")
			n.views("1.A:120 1.B:120", view{MinRank: 1, MaxRank: 1})
			n.views("", view{MinRank: 2, MaxRank: 2})
			n.views("3.C:112", view{MinScore: "112", MaxScore: "119.5"})
			n.views("", view{MinScore: "120", MaxScore: "112"})
			n.Equal(3, n.page(view{MinScore: "1e99"}).Total)
		},
		"around keeps its count at either end": func(n *node) {
			n.add("a:9 b:8 c:7 d:6 e:5 f:4 g:3 h:2 i:1")
			for player, want := range map[string]string{"a": "1.a:9 2.b:8 3.c:7", "e": "4.d:6 5.e:5 6.f:4", "i": "7.g:3 8.h:2 9.i:1"} {
				standing, err := n.standing(table(), player, 1)
				n.NoError(err)
				n.Equal(want, formatEntries(standing.Around))
			}
		},
		"percentile is the share ranked no better": func(n *node) {
			n.add("A:4 B:3 C:3 D:1")
			for player, want := range map[string]float64{"A": 100, "B": 75, "C": 75, "D": 25} {
				standing, err := n.standing(table(), player, -1)
				n.NoError(err)
				n.Equal(want, standing.Percentile, player)
			}
		},
		"friends keep their ranks": func(n *node) {
			n.add("A:30 B:20 C:10")
			n.views("1.A:30 3.C:10", view{Players: []string{"C", "nobody", "A", "C"}})
		},
		"several segments rank their common players by the whole board": func(n *node) {
			n.add("A:5 B:7", `"segments":["kr","red","kr"]`)
			n.add("C:50", `"segments":["kr"]`)
			n.add("A:10")
			n.shows("1.C:50 2.B:7 3.A:5", "", "", "kr")
			both := n.page(view{Segments: []string{"kr", "red"}})
			n.Equal("1.A:15 2.B:7", formatEntries(both.Entries))
			n.Equal(2, both.Total)
			n.views("", view{Segments: []string{"kr", "empty"}})
		},
		"the newest name and meta stand": func(n *node) {
			n.add("A:1", `"name":"Ann"`, `"meta":{"flag": "kr"}`)
			n.add("A:1", `"name":"Anne"`)
			n.add("A:1")
			n.Equal(board.Profile{Name: "Anne", Meta: []byte(`{"flag":"kr"}`)}, n.page(view{}).Entries[0].Profile)
			n.add("A:1", `"meta":{}`)
			n.Equal(board.Profile{Name: "Anne"}, n.page(view{Players: []string{"A"}}).Entries[0].Profile)
		},
		"bad views are refused by name": func(n *node) {
			refused := func(v view, code fault.Code, reason string) {
				_, err := n.read(v)
				n.fails(err, code, reason)
			}
			refused(view{Table: table("weekly")}, fault.NoWindow, "this board has all")
			refused(view{Table: table("all", "previous")}, fault.Invalid, "period")
			refused(view{Table: table("", "", "a\x00")}, fault.Invalid, "segment")
			refused(view{Segments: []string{"kr", "\xff"}}, fault.Invalid, "segment")
			refused(view{Segments: []string{"kr", ""}}, fault.Invalid, "segment")
			refused(view{Players: []string{""}}, fault.Invalid, "player")
			refused(view{MinScore: "many"}, fault.Invalid, "min_score")
			for _, cursor := range []string{"!", "AA", "CAAA", "CP__________QQ"} {
				refused(view{After: cursor}, fault.Invalid, "after")
			}
			_, err := n.standing(table(), "nobody", 1)
			n.fails(err, fault.NoPlayer, "nobody")
		},
	} {
		for _, shards := range []int{1, 3} {
			all[fmt.Sprintf("%s/%d shards", name, shards)] = scenario{fmt.Sprintf(`{"shards":%d}`, shards), play}
		}
	}
	all.run(t)
}

func TestDeepPagesOfShards(t *testing.T) {
	const players = 3000
	play := func(n *node) {
		b, ops := n.board(), make([]*rank.PlayerOp, players)
		for i := range ops {
			var err error
			ops[i], err = n.Prepare(b, &rank.Score{Player: input.ID(fmt.Sprintf("p%04d", i)), Score: number(int64(-i / 700))}, rank.Nothing)
			n.NoError(err)
		}
		n.NoError(n.DoAll(ctx, b, ops...))
		for _, i := range []int{1, 513, 699, 700, 1234, 2100, players - 1} {
			n.views(fmt.Sprintf("%d.p%04d:%d", i/700*700+1, i, -i/700), view{Offset: i, Limit: 1})
		}
		n.views("1401.p1900:-2", view{MinRank: 702, Offset: 500, Limit: 1})
		n.views("", view{Offset: players})
	}
	scenarios{"3": {`{"shards":3}`, play}, "16": {`{"shards":16}`, play}}.run(t)
}

func TestDeepPagesOfShardsThatHoldUnlikeScores(t *testing.T) {
	const players = 2000
	play := func(n *node) {
		b, ids, ops := n.board(), make([]string, players), make([]*rank.PlayerOp, players)
		for i := range ids {
			ids[i] = fmt.Sprintf("p%04d", i)
		}
		slices.SortStableFunc(ids, func(p, q string) int { return b.ShardOf(p) - b.ShardOf(q) })
		for i, id := range ids {
			var err error
			ops[i], err = n.Prepare(b, &rank.Score{Player: input.ID(id), Score: number(int64(-i))}, rank.Nothing)
			n.NoError(err)
		}
		n.NoError(n.DoAll(ctx, b, ops...))
		for i := 1; i < players; i += 111 {
			n.views(fmt.Sprintf("%d.%s:%d", i+1, ids[i], -i), view{Offset: i, Limit: 1})
		}
	}
	scenarios{"2": {`{"shards":2}`, play}, "7": {`{"shards":7}`, play}}.run(t)
}
