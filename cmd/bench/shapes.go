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

// minShare is the target for every shape: its rate divided by the plain board's.
const minShare = 0.33

// shapes lists the variants of the plain board. Reads are measured first, because writes change the distribution of
// scores.
func shapes(players int) []shape {
	all := slices.Concat(samePairs(minShare, workloadsNamed("top", "rank", "around", "write")...), []pair{{"Add 100 scores", addBatch, addBatch, minShare}})
	fewScores := func(random *rand.Rand, _ int) int { return 1 + random.IntN(1000) }
	return []shape{
		{name: "tied", title: "Everyone tied", pairs: all, spec: boardSpec{score: func(*rand.Rand, int) int { return 100 }}},
		{name: "skewed", title: "Log-normal scores", pairs: all, spec: boardSpec{score: func(random *rand.Rand, _ int) int { return 1 + int(100*math.Exp(2*random.NormFloat64())) }}},
		{name: "long-ids", title: "Ids of 128 bytes", pairs: all, spec: boardSpec{prefix: strings.Repeat("p", 128-playerDigits)}},
		{name: "named", title: "Names and 200 bytes of meta", pairs: all, spec: boardSpec{extra: `,"name":"A player with a long name","meta":{"avatar":"` + strings.Repeat("a", 187) + `"}`}},
		{name: "tiebreak", title: "A tie-break", pairs: all, spec: boardSpec{settings: `"tiebreak":"asc"`, extra: `,"tiebreak":3`, score: fewScores}},
		{name: "first", title: "Ties to the first", pairs: all, spec: boardSpec{settings: `"ties":"first"`, score: fewScores}},
		{name: "dense", title: "Dense ranks", pairs: all, spec: boardSpec{settings: `"ties":"dense"`}},
		{name: "pages", title: "Plain", pairs: []pair{
			{"A page half-way down, against around me", deepPage(players), aroundMe, minShare},
			{"11 friends, against around me", friends(11), aroundMe, minShare},
		}},
		{name: "eight", title: "8 windows, 2 segments, a tenth of the players", pairs: all, divisor: 10, spec: eightWindows()},
	}
}

func shapeCosts(ctx context.Context, r *runner) (*table, error) {
	chosen := slices.DeleteFunc(shapes(r.Players), func(s shape) bool { return !slices.Contains(r.Shapes, s.name) })
	return r.compareShapes(ctx, fmt.Sprintf("Shapes against a plain board: %s players", count(r.Players)), chosen...)
}

// smallBoards uses its own node, so that its many boards do not affect other scenarios.
func smallBoards(ctx context.Context, r *runner) (*table, error) {
	const size = 10 // must match the {tenth} placeholder
	t := newComparisonTable(fmt.Sprintf("%s boards of %d players, against one of %s", count(r.Boards), size, count(r.Players)))
	return t, r.eachSharedDeployment(ctx, func(plain *deployment) error {
		s, err := r.deployEmpty(ctx, plain.store)
		if err != nil {
			return err
		}
		s.board = &board{path: "/v1/boards/{tenth}", scores: make([]atomic.Int64, r.Boards*size)}
		eachBoard := func(job func(c *client, path string, first int) error) error {
			return distribute(ctx, s.node.Addr(), r.Connections, r.Boards, func(_ context.Context, c *client, i int) error {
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

		for _, p := range samePairs(minShare, workloadsNamed("top", "rank", "write")...) {
			results, err := r.interleave(ctx, []stream{r.stream(s, p.shaped)}, []stream{r.stream(plain, p.plain)})
			if err != nil {
				return err
			}
			addComparison(t, s, "Small", p, results[0], results[1])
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

// distinctViews compares the maximum write rate when all viewers watch the same page, and when each watches a different
// one.
func distinctViews(ctx context.Context, r *runner) (*table, error) {
	views := max(1, min(r.Viewers, r.Players)/10)
	t := newTable(fmt.Sprintf("%s viewers, each of another page, against as many of one: %s players", count(views), count(r.Players)),
		"Store", "Views", "Writes", "Write p99", "All right after", "Of the writes with one", "Target")
	return t, r.eachSharedDeployment(ctx, func(s *deployment) error {
		var writes, updated [2]series
		for range r.Rounds {
			for i, step := range []int{0, 10} {
				written, caughtUp, err := r.writeToPages(ctx, s, views, step)
				if err != nil {
					return err
				}
				writes[i], updated[i] = append(writes[i], written), append(updated[i], caughtUp)
			}
		}
		ratios := writes[1].ratiosTo(writes[0])
		t.add(s.title, "1", perSecond(writes[0].rate()), millis(writes[0].p99()), seconds(updated[0].p99()))
		t.add(s.title, count(views), perSecond(writes[1].rate()), millis(writes[1].p99()), seconds(updated[1].p99()), formatRatios(ratios), atLeast(median(ratios), minShare, ""))
		return s.board.verify(ctx, s.node)
	})
}

// writeToPages puts each viewer's page step rows below the one before.
func (r *runner) writeToPages(ctx context.Context, s *deployment, viewers, step int) (writes, updated sample, err error) {
	group, err := s.connectViewers(ctx, viewers, r.Connections, firstScore, func(i int) string { return fmt.Sprint("limit=10&offset=", i*step) })
	defer group.close()
	if err != nil {
		return writes, updated, err
	}
	samples, err := runFor(ctx, r.Duration, r.stream(s, addScore))
	if err != nil {
		return writes, updated, err
	}
	ended, standings := time.Now(), s.board.standings()
	updated, err = group.awaitValues(ended, func(i int) int64 { return standings[len(standings)-1-i*step] })
	return samples[0], updated, err
}

// shardCosts keeps all of a board's shards in one store, so it shows what merging them costs and not what more machines give.
func shardCosts(ctx context.Context, r *runner) (*table, error) {
	deep := deepPage(r.Players)
	pairs := slices.Concat(samePairs(0, workloadsNamed("write", "top", "rank", "around")...), []pair{
		{"Add a score, no rank", unranked, unranked, 0},
		{"A page half-way down", deep, deep, 0},
	})
	return r.compareShapes(ctx, fmt.Sprintf("Shards in one store, against one shard: %s players", count(r.Players)),
		each(r.Shards, func(n int) shape { return sharded(n, pairs) })...)
}

func shardedRank(ctx context.Context, r *runner) (*table, error) {
	return r.compareShapes(ctx, fmt.Sprintf("A rank on 16 shards, against one shard: %s players", count(r.Players)), sharded(16, samePairs(0.6, workloadsNamed("rank")...)))
}

func sharded(n int, pairs []pair) shape {
	return shape{name: fmt.Sprint("shards", n), title: fmt.Sprint(n, " shards"), spec: boardSpec{settings: fmt.Sprint(`"shards":`, n)}, pairs: pairs}
}
