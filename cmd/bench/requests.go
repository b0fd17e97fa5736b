package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

var (
	addScore  = call{method: http.MethodPost, path: "/scores", body: `{"player":"{player}","score":7}`, ranks: 1, points: 7}
	addWithID = call{method: http.MethodPost, path: "/scores", body: `{"player":"{player}","score":7,"id":"{id}"}`, ranks: 1, points: 7}
	topTen    = call{method: http.MethodGet, path: "/entries?limit=10", ranks: 10}
	oneRank   = call{method: http.MethodGet, path: "/players/{player}", ranks: 1}
	aroundMe  = call{method: http.MethodGet, path: "/players/{player}?around=5", ranks: 1 + 11}

	unranked = call{method: http.MethodPost, path: "/scores?rank=false", body: addScore.body, ranks: anyRanks, points: 7}
	addBatch = call{method: http.MethodPost, path: "/scores/batch", body: `{"scores":[` + strings.Repeat(addScore.body+",", 99) + addScore.body + "]}", ranks: 100, points: 7, most: 4}
	friend   = call{method: http.MethodGet, path: "/entries?player={player}", ranks: anyRanks}
)

func friends(n int) call {
	return call{method: http.MethodGet, path: fmt.Sprint("/entries?limit=", n, strings.Repeat("&player={player}", n)), ranks: n}
}

// deepPage is one of the thousands of pages past the middle of a board, so that a cache does not hide its cost.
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

// A workload is a call that is a scenario by itself.
type workload struct {
	name, title string
	call        call
	targets     map[string]float64 // shares of the floor, by store
	leads       map[rivals]float64 // multiples of a peer's rate
}

// rivals are a store, or any if that is empty, and a peer.
type rivals struct{ store, peer string }

var workloads = []workload{
	{
		"write", "Add a score and get the rank", addScore,
		map[string]float64{"redis": 0.38, "embedded": 0.35, "postgres": 0.18},
		map[rivals]float64{{"redis", "Podium"}: 4, {"embedded", "Nakama"}: 6, {"postgres", "Nakama"}: 3},
	},
	{"write-id", "Add a score with a retry id", addWithID, nil, nil},
	{"top", "Top 10", topTen, everywhere(0.85), map[rivals]float64{{"", "Podium"}: 7}},
	{"rank", "One player's rank", oneRank, everywhere(0.5), map[rivals]float64{{"", "Podium"}: 2.5}},
	{"around", "Around me, 11 rows", aroundMe, everywhere(0.28), map[rivals]float64{{"", "Podium"}: 3}},
}

func everywhere(target float64) map[string]float64 {
	targets := map[string]float64{}
	for _, s := range stores {
		targets[s.name] = target
	}
	return targets
}

func workloadsNamed(names ...string) []workload {
	return each(names, func(name string) workload {
		return workloads[slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })]
	})
}

func workloadScenarios() []scenario {
	return each(workloads, func(w workload) scenario { return scenario{w.name, w.run} })
}

func (w workload) run(ctx context.Context, l *lab) (*table, error) {
	var sites []*site
	if err := l.onEachStore(ctx, func(s *site) error { sites = append(sites, s); return nil }); err != nil {
		return nil, err
	}
	peers, err := l.readyPeers(ctx)
	if err != nil {
		return nil, err
	}
	peers = slices.DeleteFunc(peers, func(p *peer) bool { return p.calls[w.name].method == "" })
	floor, results, err := w.race(ctx, l, sites, peers)
	if err != nil {
		return nil, err
	}

	t := newTable(fmt.Sprintf("%s: %s players, %d connections", w.title, count(l.Players), l.Connections),
		append([]string{"Server", "Rate", "p50", "p99", "Of the floor", "Target"}, each(peers, func(p *peer) string { return "Times " + p.name })...)...)
	add := func(server, colour string, got series, rest ...string) {
		t.add(append([]string{server, perSecond(got.rate()), millis(got.p50()), millis(got.p99()), spread(got.over(floor))}, rest...)...)
		if w.targets != nil {
			l.bars = append(l.bars, bar{w.title, server, colour, got.rate()})
		}
	}
	for i, s := range sites {
		cells := []string{atLeast(median(results[i].over(floor)), w.targets[s.name], "")}
		for j, p := range peers {
			ratios := results[i].over(results[len(sites)+j])
			cell := spread(ratios)
			if target := cmp.Or(w.leads[rivals{s.name, p.name}], w.leads[rivals{"", p.name}]); target > 0 {
				cell += "; " + atLeast(median(ratios), target, "")
			}
			cells = append(cells, cell)
		}
		add("Rankcast, "+s.title, ourColour, results[i], cells...)
	}
	for j, p := range peers {
		add(p.name, peerColour, results[len(sites)+j])
	}
	add("Floor: a fixed reply", floorColour, floor)
	return t, nil
}

// race returns the series of the sites, then of the peers, and checks that each counted what it was sent.
func (w workload) race(ctx context.Context, l *lab, sites []*site, peers []*peer) (floor series, results []series, err error) {
	streams := each(sites, func(s *site) stream { return l.stream(s, w.call) })
	before := make([]int64, len(peers))
	for i, p := range peers {
		streams = append(streams, stream{p.calls[w.name], string(p.addr), p.board, l.Connections})
		if before[i], err = p.unexplained(ctx); err != nil {
			return nil, nil, err
		}
	}
	if floor, results, err = l.besideFloor(ctx, l.Connections, singly(streams)...); err != nil || w.call.points == 0 {
		return floor, results, err
	}
	for _, s := range sites {
		err = errors.Join(err, s.board.verify(ctx, s.node))
	}
	for i, p := range peers {
		after, failure := p.unexplained(ctx)
		if failure == nil && after != before[i] {
			failure = fmt.Errorf("%s is out by %d points", p.name, after-before[i])
		}
		err = errors.Join(err, failure)
	}
	return floor, results, err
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
			t.add(s.title, writes.to, perSecond(results[1].rate()), perSecond(reads.rate()), millis(reads.p50()), millis(reads.p99()),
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
			t.add(s.title, w.title, perSecond(got.rate()), millis(got.p50()), millis(got.p99()),
				millis(floor.p50()), millis(floor.p99()), spread(got.over(floor)))
		}
		return nil
	})
}

// fourNodes is the worst case for optimistic commits: every batch meets another on the same rows.
func fourNodes(ctx context.Context, l *lab) (*table, error) {
	nodes, _, err := l.nodes(ctx, onRedis, 4)
	if err != nil {
		return nil, err
	}
	b, err := newBoard(ctx, nodes[0], "contested", recipe{}, leaders)
	if err != nil {
		return nil, err
	}
	share := max(1, l.Connections/len(nodes))
	var streams []stream
	for _, node := range nodes {
		streams = append(streams, stream{addScore, node.Addr(), b, share})
	}
	floor, results, err := l.besideFloor(ctx, share*len(nodes), streams)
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
