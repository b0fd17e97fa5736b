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
	addBatch = call{method: http.MethodPost, path: "/scores/batch", body: `{"scores":[` + strings.Repeat(addScore.body+",", 99) + addScore.body + "]}", ranks: 100, points: 7, maxConnections: 4}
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

// A workload is a call that is a scenario by itself.
type workload struct {
	name, title string
	call        call
	targets     map[string]float64       // ratios to the baseline's rate, by store
	peerTargets map[storeAndPeer]float64 // multiples of a peer's rate
}

// A storeAndPeer is the key of a target. An empty store means every store.
type storeAndPeer struct{ store, peer string }

var workloads = []workload{
	{
		"write", "Add a score and get the rank", addScore,
		map[string]float64{"redis": 0.38, "embedded": 0.35, "postgres": 0.18},
		map[storeAndPeer]float64{{"redis", "Podium"}: 4, {"embedded", "Nakama"}: 6, {"postgres", "Nakama"}: 3},
	},
	{"write-id", "Add a score with a retry id", addWithID, nil, nil},
	{"top", "Top 10", topTen, forAllStores(0.85), map[storeAndPeer]float64{{"", "Podium"}: 7}},
	{"rank", "One player's rank", oneRank, forAllStores(0.5), map[storeAndPeer]float64{{"", "Podium"}: 2.5}},
	{"around", "Around me, 11 rows", aroundMe, forAllStores(0.28), map[storeAndPeer]float64{{"", "Podium"}: 3}},
}

func forAllStores(target float64) map[string]float64 {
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

func (w workload) run(ctx context.Context, r *runner) (*table, error) {
	var deployments []*deployment
	if err := r.eachSharedDeployment(ctx, func(s *deployment) error { deployments = append(deployments, s); return nil }); err != nil {
		return nil, err
	}
	peers, err := r.readyPeers(ctx)
	if err != nil {
		return nil, err
	}
	peers = slices.DeleteFunc(peers, func(p *peer) bool { return p.calls[w.name].method == "" })
	baseline, results, err := w.compare(ctx, r, deployments, peers)
	if err != nil {
		return nil, err
	}

	t := newTable(fmt.Sprintf("%s: %s players, %d connections", w.title, count(r.Players), r.Connections),
		append([]string{"Server", "Rate", "p50", "p99", "Of the floor", "Target"}, each(peers, func(p *peer) string { return "Times " + p.name })...)...)
	add := func(server, colour string, got series, rest ...string) {
		t.add(append([]string{server, perSecond(got.rate()), millis(got.p50()), millis(got.p99()), formatRatios(got.ratiosTo(baseline))}, rest...)...)
		if w.targets != nil {
			r.bars = append(r.bars, bar{w.title, server, colour, got.rate()})
		}
	}
	for i, s := range deployments {
		cells := []string{atLeast(median(results[i].ratiosTo(baseline)), w.targets[s.name], "")}
		for j, p := range peers {
			ratios := results[i].ratiosTo(results[len(deployments)+j])
			cell := formatRatios(ratios)
			if target := cmp.Or(w.peerTargets[storeAndPeer{s.name, p.name}], w.peerTargets[storeAndPeer{"", p.name}]); target > 0 {
				cell += "; " + atLeast(median(ratios), target, "")
			}
			cells = append(cells, cell)
		}
		add("Rankcast, "+s.title, ourColour, results[i], cells...)
	}
	for j, p := range peers {
		add(p.name, peerColour, results[len(deployments)+j])
	}
	add("Floor: a fixed reply", baselineColour, baseline)
	return t, nil
}

// compare returns the series of the deployments and then of the peers. It checks that each counted every write.
func (w workload) compare(ctx context.Context, r *runner, deployments []*deployment, peers []*peer) (baseline series, results []series, err error) {
	streams := each(deployments, func(s *deployment) stream { return r.stream(s, w.call) })
	before := make([]int64, len(peers))
	for i, p := range peers {
		streams = append(streams, stream{p.calls[w.name], string(p.addr), p.board, r.Connections})
		if before[i], err = p.foreignPoints(ctx); err != nil {
			return nil, nil, err
		}
	}
	if baseline, results, err = r.withBaseline(ctx, r.Connections, oneEach(streams)...); err != nil || w.call.points == 0 {
		return baseline, results, err
	}
	for _, s := range deployments {
		err = errors.Join(err, s.board.verify(ctx, s.node))
	}
	for i, p := range peers {
		after, failure := p.foreignPoints(ctx)
		if failure == nil && after != before[i] {
			failure = fmt.Errorf("%s is out by %d points", p.name, after-before[i])
		}
		err = errors.Join(err, failure)
	}
	return baseline, results, err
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
		for _, w := range workloads {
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
