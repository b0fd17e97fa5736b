package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

const batchSize = 100

var (
	addScore  = call{method: http.MethodPost, path: "/scores", body: `{"player":"{player}","score":7}`, ranks: 1, points: 7}
	addWithID = call{method: http.MethodPost, path: "/scores", body: `{"player":"{player}","score":7,"id":"{id}"}`, ranks: 1, points: 7}
	topTen    = call{method: http.MethodGet, path: "/entries?limit=10", ranks: 10}
	oneRank   = call{method: http.MethodGet, path: "/players/{player}", ranks: 1}
	aroundMe  = call{method: http.MethodGet, path: "/players/{player}?around=5", ranks: 1 + 11}

	unranked = call{method: http.MethodPost, path: "/scores?rank=false", body: addScore.body, ranks: anyRanks, points: 7}
	addBatch = call{method: http.MethodPost, path: "/scores/batch", body: `{"scores":[` + strings.Repeat(addScore.body+",", batchSize-1) + addScore.body + "]}", ranks: batchSize, points: 7, maxConnections: 4}
	friend   = call{method: http.MethodGet, path: "/entries?player={player}", ranks: anyRanks}
)

func friends(n int) call {
	return call{method: http.MethodGet, path: fmt.Sprint("/entries?limit=", n, strings.Repeat("&player={player}", n)), ranks: n}
}

// deepPage reads a random page in the lower half of a board, so that the cache does not hide the cost.
func deepPage(players int) call {
	return call{method: http.MethodGet, path: "/entries?limit=10&offset={number}", ranks: 10, from: players / 2, among: players/2 - 10}
}

func (c call) at(rate int) call {
	c.rate = rate
	return c
}

func (c call) toLeaders() call {
	c.among = leaders
	return c
}

// topUnderWrites reads the top 10 while as many connections write. Writes go first to random players, which keeps the
// cached page valid, and then to the leaders, which evicts it.
func topUnderWrites(ctx context.Context, r *runner) (*table, error) {
	t := newTable(fmt.Sprintf("Top 10 under writes: %s players, %d readers and as many writers", count(r.Players), r.Connections),
		"Store", "Writes go to", "Writes", "Reads", "Read p50", "Read p99", "Floor", "Reads, of the floor")
	return t, r.eachSharedDeployment(ctx, func(s *deployment) error {
		for _, writes := range []struct {
			to   string
			call call
		}{{"anyone", addScore}, {"the top 10", addScore.toLeaders()}} {
			baseline, results, err := r.measure(ctx, s, r.Connections, topTen, writes.call)
			if err != nil {
				return err
			}
			reads := results[0]
			t.add(s.title, writes.to, perSecond(results[1].rate()), perSecond(reads.rate()), millis(reads.p50()), millis(reads.p99()),
				perSecond(baseline.rate()), formatRatios(reads.ratiosTo(baseline)))
		}
		return nil
	})
}

// oneClient measures requests that the server cannot batch with any other.
func oneClient(ctx context.Context, r *runner) (*table, error) {
	t := newTable(fmt.Sprintf("One client alone: %s players", count(r.Players)),
		"Store", "Work", "Rate", "p50", "p99", "Floor p50", "Floor p99", "Of the floor")
	return t, r.eachSharedDeployment(ctx, func(s *deployment) error {
		for _, w := range workloadsNamed("write", "write-id", "top", "rank", "around") {
			baseline, results, err := r.measure(ctx, s, 1, w.call)
			if err != nil {
				return err
			}
			got := results[0]
			t.add(s.title, w.title, perSecond(got.rate()), millis(got.p50()), millis(got.p99()),
				millis(baseline.p50()), millis(baseline.p99()), formatRatios(got.ratiosTo(baseline)))
		}
		return nil
	})
}

// fourNodes is the worst case for optimistic commits: every batch conflicts with another node's.
func fourNodes(ctx context.Context, r *runner) (*table, error) {
	nodes, _, err := r.nodes(ctx, onRedis, 4)
	if err != nil {
		return nil, err
	}
	b, err := newBoard(ctx, nodes[0], "contested", boardSpec{}, leaders)
	if err != nil {
		return nil, err
	}
	share := max(1, r.Connections/len(nodes))
	var streams []stream
	for _, node := range nodes {
		streams = append(streams, stream{addScore, node.Addr(), b, share})
	}
	baseline, results, err := r.withBaseline(ctx, share*len(nodes), streams)
	if err != nil {
		return nil, err
	}

	t := newTable(fmt.Sprintf("Four nodes add to ten players: %d connections each, every sum exact", share),
		"Node", "Rate", "p50", "p99", "Floor", "Of the floor")
	all := make(series, r.Rounds)
	for i, got := range results {
		if err := b.verify(ctx, nodes[i]); err != nil {
			return nil, err
		}
		for round, s := range got {
			all[round].rate += s.rate
		}
		t.add(count(i+1), perSecond(got.rate()), millis(got.p50()), millis(got.p99()), "", "")
	}
	t.add("All", perSecond(all.rate()), "", "", perSecond(baseline.rate()), formatRatios(all.ratiosTo(baseline)))
	return t, nil
}
