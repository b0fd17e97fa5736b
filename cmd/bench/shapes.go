package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// aThird is the least share of its plain counterpart that any work should reach.
const aThird = 0.33

// shapes are boards and reads unlike the plain ones. Reads come first, as writes wear a shape down.
func shapes(players int) []shape {
	all := slices.Concat(alike(aThird, workloadsNamed("top", "rank", "around", "write")...), []pair{{"Add 100 scores", addBatch, addBatch, aThird}})
	fewScores := func(r *rand.Rand, _ int) int { return 1 + r.IntN(1000) }
	return []shape{
		{name: "tied", title: "Everyone tied", pairs: all, recipe: recipe{score: func(*rand.Rand, int) int { return 100 }}},
		{name: "skewed", title: "Log-normal scores", pairs: all, recipe: recipe{score: func(r *rand.Rand, _ int) int { return 1 + int(100*math.Exp(2*r.NormFloat64())) }}},
		{name: "long-ids", title: "Ids of 128 bytes", pairs: all, recipe: recipe{prefix: strings.Repeat("p", 128-playerDigits)}},
		{name: "named", title: "Names and 200 bytes of meta", pairs: all, recipe: recipe{extra: `,"name":"A player with a long name","meta":{"avatar":"` + strings.Repeat("a", 187) + `"}`}},
		{name: "tiebreak", title: "A tie-break", pairs: all, recipe: recipe{settings: `"tiebreak":"asc"`, extra: `,"tiebreak":3`, score: fewScores}},
		{name: "first", title: "Ties to the first", pairs: all, recipe: recipe{settings: `"ties":"first"`, score: fewScores}},
		{name: "dense", title: "Dense ranks", pairs: all, recipe: recipe{settings: `"ties":"dense"`}},
		{name: "pages", title: "Plain", pairs: []pair{
			{"A page half-way down, against around me", deepPage(players), aroundMe, aThird},
			{"11 friends, against around me", friends(11), aroundMe, aThird},
		}},
		{name: "eight", title: "8 windows, 2 segments, a tenth of the players", pairs: all, divisor: 10, recipe: recipe{
			settings: windows(allTime, daily, weekly, monthly, carried, sliding, decayed, summed), extra: `,"segments":["kr","red"]`,
		}},
	}
}

func shapeCosts(ctx context.Context, l *lab) (*table, error) {
	chosen := slices.DeleteFunc(shapes(l.Players), func(s shape) bool { return !slices.Contains(l.Shapes, s.name) })
	return l.contrast(ctx, fmt.Sprintf("Shapes against a plain board: %s players", count(l.Players)), chosen...)
}

// smallBoards has a node to itself, as every board adds to its background work.
func smallBoards(ctx context.Context, l *lab) (*table, error) {
	const size = 10 // as {tenth} has it
	t := newContrast(fmt.Sprintf("%s boards of %d players, against one of %s", count(l.Boards), size, count(l.Players)))
	return t, l.onEachStore(ctx, func(plain *site) error {
		s, err := l.emptySite(ctx, plain.store)
		if err != nil {
			return err
		}
		s.board = &board{path: "/v1/boards/{tenth}", scores: make([]atomic.Int64, l.Boards*size)}
		eachBoard := func(job func(c *client, path string, first int) error) error {
			return deal(ctx, s.node.Addr(), l.Connections, l.Boards, func(_ context.Context, c *client, i int) error {
				return job(c, fmt.Sprintf("/v1/boards/%0*d", playerDigits, i), i*size)
			})
		}
		err = eachBoard(func(c *client, path string, first int) error {
			if _, err := c.send(adminKey, http.MethodPut, path, "{}"); err != nil {
				return err
			}
			batch := make([]entry, size)
			for i := range batch {
				batch[i] = entry{Player: playerID(first + i), Score: s.board.scores[first+i].Add(int64(1 + i))}
			}
			_, err := c.send(writeKey, http.MethodPost, path+"/scores/batch", s.board.encode(batch))
			return err
		})
		if err != nil {
			return err
		}

		for _, p := range alike(aThird, workloadsNamed("top", "rank", "write")...) {
			results, err := l.rotate(ctx, []stream{l.stream(s, p.shaped)}, []stream{l.stream(plain, p.plain)})
			if err != nil {
				return err
			}
			addContrast(t, s, "Small", p, results[0], results[1])
		}
		return eachBoard(func(c *client, path string, first int) error {
			reply, err := c.send(writeKey, http.MethodGet, path+"/entries?fresh=true", "")
			for player := first; player < first+size && err == nil; player++ {
				if want := fmt.Sprintf(`%q,"score":%d}`, playerID(player), s.board.scores[player].Load()); !strings.Contains(string(reply), want) {
					err = fmt.Errorf("wrong board: no %s in %s", want, reply)
				}
			}
			return err
		})
	})
}

// distinctViews writes flat out while each viewer watches a page of their own, and while all watch the first.
func distinctViews(ctx context.Context, l *lab) (*table, error) {
	views := max(1, min(l.Viewers, l.Players)/10)
	t := newTable(fmt.Sprintf("%s viewers, each of another page, against as many of one: %s players", count(views), count(l.Players)),
		"Store", "Views", "Writes", "Write p99", "All right after", "Of the writes with one", "Target")
	return t, l.onEachStore(ctx, func(s *site) error {
		var writes, told [2]series
		for range l.Rounds {
			for i, step := range []int{0, 10} {
				written, caughtUp, err := l.writeToPages(ctx, s, views, step)
				if err != nil {
					return err
				}
				writes[i], told[i] = append(writes[i], written), append(told[i], caughtUp)
			}
		}
		ratios := writes[1].over(writes[0])
		t.add(s.title, "1", perSecond(writes[0].rate()), millis(writes[0].p99()), seconds(told[0].p99()))
		t.add(s.title, count(views), perSecond(writes[1].rate()), millis(writes[1].p99()), seconds(told[1].p99()), spread(ratios), atLeast(median(ratios), aThird, ""))
		return s.board.verify(ctx, s.node)
	})
}

// writeToPages puts each viewer's page step rows below the one before.
func (l *lab) writeToPages(ctx context.Context, s *site, viewers, step int) (writes, told sample, err error) {
	h, err := s.admit(ctx, viewers, l.Connections, firstScore, func(i int) string { return fmt.Sprint("limit=10&offset=", i*step) })
	defer h.close()
	if err != nil {
		return writes, told, err
	}
	samples, err := drive(ctx, l.Duration, l.stream(s, addScore))
	if err != nil {
		return writes, told, err
	}
	ended, standings := time.Now(), s.board.standings()
	told, err = h.catchUp(ended, func(i int) int64 { return standings[len(standings)-1-i*step] })
	return samples[0], told, err
}

// shardCosts keeps all of a board's shards in one store, so it shows what merging them costs and not what more machines give.
func shardCosts(ctx context.Context, l *lab) (*table, error) {
	deep := deepPage(l.Players)
	pairs := slices.Concat(alike(0, workloadsNamed("write", "top", "rank", "around")...), []pair{
		{"Add a score, no rank", unranked, unranked, 0},
		{"A page half-way down", deep, deep, 0},
	})
	return l.contrast(ctx, fmt.Sprintf("Shards in one store, against one shard: %s players", count(l.Players)), each(l.Shards, func(n int) shape {
		return shape{name: fmt.Sprint("shards", n), title: fmt.Sprint(n, " shards"), recipe: recipe{settings: fmt.Sprint(`"shards":`, n)}, pairs: pairs}
	})...)
}
