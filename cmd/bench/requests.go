package main

import (
	"context"
	"fmt"
	"net/http"
)

var (
	addScore  = call{method: http.MethodPost, path: "/scores", body: `{"player":"{player}","score":7}`, ranks: 1, points: 7}
	addWithID = call{method: http.MethodPost, path: "/scores", body: `{"player":"{player}","score":7,"id":"{id}"}`, ranks: 1, points: 7}
	topTen    = call{method: http.MethodGet, path: "/entries?limit=10", ranks: 10}
	oneRank   = call{method: http.MethodGet, path: "/players/{player}", ranks: 1}
	aroundMe  = call{method: http.MethodGet, path: "/players/{player}?around=5", ranks: 1 + 11}
)

func (c call) toLeaders() call {
	c.among = leaders
	return c
}

// A workload is a call that is a scenario by itself.
type workload struct {
	name, title string
	call        call
	targets     map[string]float64 // shares of the floor, by store
}

var workloads = []workload{
	{"write", "Add a score and get the rank", addScore, map[string]float64{"redis": 0.38, "embedded": 0.35}},
	{"write-id", "Add a score with a retry id", addWithID, nil},
	{"top", "Top 10", topTen, everywhere(0.85)},
	{"rank", "One player's rank", oneRank, everywhere(0.5)},
	{"around", "Around me, 11 rows", aroundMe, everywhere(0.28)},
}

func everywhere(target float64) map[string]float64 {
	targets := map[string]float64{}
	for _, s := range stores {
		targets[s.name] = target
	}
	return targets
}

func workloadScenarios() []scenario {
	return each(workloads, func(w workload) scenario { return scenario{w.name, w.run} })
}

func (w workload) run(ctx context.Context, l *lab) (*table, error) {
	t := newTable(fmt.Sprintf("%s: %s players, %d connections", w.title, count(l.Players), l.Connections),
		"Store", "Rate", "p50", "p99", "Floor", "Of the floor", "Target")
	return t, l.onEachStore(ctx, func(s *site) error {
		floor, results, err := l.measure(ctx, s, l.Connections, w.call)
		if err != nil {
			return err
		}
		got := results[0]
		t.add(s.store, perSecond(got.rate()), millis(got.p50()), millis(got.p99()),
			perSecond(floor.rate()), spread(got.over(floor)), atLeast(median(got.over(floor)), w.targets[s.store], ""))
		return nil
	})
}

// topUnderWrites reads the top 10 while as many connections write: first to
// anyone, which leaves the cache alone, then to the leaders, which never does.
func topUnderWrites(ctx context.Context, l *lab) (*table, error) {
	t := newTable(fmt.Sprintf("Top 10 under writes: %s players, %d readers and as many writers", count(l.Players), l.Connections),
		"Store", "Writes go to", "Writes", "Reads", "Read p50", "Read p99", "Floor", "Reads, of the floor")
	return t, l.onEachStore(ctx, func(s *site) error {
		for _, writes := range []struct {
			to   string
			call call
		}{{"anyone", addScore}, {"the top 10", addScore.toLeaders()}} {
			floor, results, err := l.measure(ctx, s, l.Connections, topTen, writes.call)
			if err != nil {
				return err
			}
			reads := results[0]
			t.add(s.store, writes.to, perSecond(results[1].rate()), perSecond(reads.rate()), millis(reads.p50()), millis(reads.p99()),
				perSecond(floor.rate()), spread(reads.over(floor)))
		}
		return nil
	})
}

// oneClient shows the cost of a request that has no others to be merged with.
func oneClient(ctx context.Context, l *lab) (*table, error) {
	t := newTable(fmt.Sprintf("One client alone: %s players", count(l.Players)),
		"Store", "Work", "Rate", "p50", "p99", "Floor p50", "Floor p99", "Of the floor")
	return t, l.onEachStore(ctx, func(s *site) error {
		for _, w := range workloads {
			floor, results, err := l.measure(ctx, s, 1, w.call)
			if err != nil {
				return err
			}
			got := results[0]
			t.add(s.store, w.title, perSecond(got.rate()), millis(got.p50()), millis(got.p99()),
				millis(floor.p50()), millis(floor.p99()), spread(got.over(floor)))
		}
		return nil
	})
}

// fourNodes is the worst case for optimistic commits: every batch meets another on the same rows.
func fourNodes(ctx context.Context, l *lab) (*table, error) {
	nodes, err := l.nodes(ctx, onRedis, 4)
	if err != nil {
		return nil, err
	}
	b, err := newBoard(ctx, nodes[0], "contested", `{}`, leaders)
	if err != nil {
		return nil, err
	}
	share := max(1, l.Connections/len(nodes))
	var streams []stream
	for _, node := range nodes {
		streams = append(streams, stream{addScore, node.Addr(), b, share})
	}
	floor, results, err := l.inTurns(ctx, share*len(nodes), streams...)
	if err != nil {
		return nil, err
	}

	t := newTable(fmt.Sprintf("Four nodes add to ten players: %d connections each, every sum exact", share),
		"Node", "Rate", "p50", "p99", "Floor", "Of the floor")
	all := make(series, l.Rounds)
	for i, got := range results {
		if err := b.verify(ctx, nodes[i]); err != nil {
			return nil, err
		}
		for round, s := range got {
			all[round].rate += s.rate
		}
		t.add(count(i+1), perSecond(got.rate()), millis(got.p50()), millis(got.p99()), "", "")
	}
	t.add("All", perSecond(all.rate()), "", "", perSecond(floor.rate()), spread(all.over(floor)))
	return t, nil
}
