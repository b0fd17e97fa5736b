package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// A workload is a call that is a scenario by itself. It takes turns on every store and on every peer that can do the
// same work.
type workload struct {
	name, title string
	call        call
	peerCall    string             // which of the peers' calls does the same work
	share       float64            // if set, multiplies --connections
	targets     map[string]float64 // multiples of the first peer's rate, by store
	charted     bool
	floor       bool // the bare handler takes turns too
	local       bool // the node should answer it with no Redis command
}

var workloads = []workload{
	{name: "write", title: "Add a score and get the rank", call: addScore, peerCall: "write", targets: map[string]float64{"redis": 1.1}, charted: true},
	{name: "write-many", title: "Add a score and get the rank", call: addScore, peerCall: "write", share: 8, targets: map[string]float64{"redis": 1.3}},
	{name: "client", title: "Add a score and get the rank, with the Go client's callers in place of connections", call: submitScore, peerCall: "write", share: 8, targets: map[string]float64{"redis": 3}},
	{name: "write-id", title: "Add a score with a retry id", call: addWithID, peerCall: "write"},
	{name: "top", title: "Top 10", call: topTen, peerCall: "top", charted: true, floor: true},
	{name: "rank", title: "One player's rank", call: oneRank, peerCall: "rank", targets: map[string]float64{"redis": 1.4}, charted: true, local: true},
	{name: "around", title: "Around me, 11 rows", call: aroundMe, peerCall: "around", targets: map[string]float64{"redis": 2}, charted: true, local: true},
	{name: "batch", title: "Batches of 100 scores, no ranks", call: unrankedBatch(), peerCall: "batch", share: 0.25, targets: map[string]float64{"redis": 0.6, "embedded": 1.4}},
}

func unrankedBatch() call {
	c := addBatch.where("rank=false")
	c.ranks, c.maxConnections = anyRanks, 0
	return c
}

func workloadsNamed(names ...string) []workload {
	return each(names, func(name string) workload {
		return workloads[slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })]
	})
}

func workloadScenarios() []scenario {
	return each(workloads, func(w workload) scenario { return scenario{w.name, w.run} })
}

func (w workload) connections(r *runner) int {
	return max(1, int(float64(r.Connections)*cmp.Or(w.share, 1)))
}

// A rival is something that a workload's rates are divided by.
type rival struct {
	name, colour string
	series
}

func (w workload) run(ctx context.Context, r *runner) (*table, error) {
	deployments, err := r.sharedDeployments(ctx)
	if err != nil {
		return nil, err
	}
	ours, rivals, err := w.compare(ctx, r, deployments)
	if err != nil {
		return nil, err
	}

	headings := slices.Insert(each(rivals, func(v rival) string { return "Times " + v.name }), 1, "Target")
	if w.local {
		headings = append(headings, "Redis commands for 1,000 requests")
	}
	t := newTable(fmt.Sprintf("%s: %s players, %d connections", w.title, count(r.Players), w.connections(r)),
		append([]string{"Server", "Rate", "p50", "p99"}, headings...)...)
	add := func(server, colour string, got series, rest ...string) {
		t.add(append([]string{server, perSecond(got.rate()), millis(got.p50()), millis(got.p99())}, rest...)...)
		if w.charted {
			r.bars = append(r.bars, bar{w.title, server, colour, got.rate()})
		}
	}
	for i, s := range deployments {
		cells := each(rivals, func(v rival) string { return formatRatios(ours[i].ratiosTo(v.series)) })
		cells = slices.Insert(cells, 1, atLeast(median(ours[i].ratiosTo(rivals[0].series)), w.targets[s.name], ""))
		if w.local && s.redis {
			commands, err := w.commandsPerThousand(ctx, r, s)
			if err != nil {
				return nil, err
			}
			cells = append(cells, commands)
		}
		add("Rankcast, "+s.title, ourColour, ours[i], cells...)
	}
	for _, v := range rivals {
		add(v.name, v.colour, v.series)
	}
	return t, nil
}

// compare returns a series for each deployment, and the rivals'. It checks that each server counted every write.
func (w workload) compare(ctx context.Context, r *runner, deployments []*deployment) (ours []series, rivals []rival, err error) {
	peers, err := r.readyPeers(ctx)
	if err != nil {
		return nil, nil, err
	}
	peers = slices.DeleteFunc(slices.Clone(peers), func(p *peer) bool { return p.calls[w.peerCall].method == "" })
	connections := w.connections(r)
	streams := each(deployments, func(s *deployment) stream { return stream{w.call, s.node.Addr(), s.board, connections} })
	before := make([]int64, len(peers))
	for i, p := range peers {
		streams, rivals = append(streams, stream{p.calls[w.peerCall], string(p.addr), p.board, connections}), append(rivals, rival{name: p.name, colour: peerColour})
		if before[i], err = p.foreignPoints(ctx); err != nil {
			return nil, nil, err
		}
	}
	if w.floor {
		bare, err := r.startHelper(ctx, bareHandler)
		if err != nil {
			return nil, nil, err
		}
		streams, rivals = append(streams, stream{topTen, bare.Addr(), peers[0].board, connections}), append(rivals, rival{name: "Floor", colour: baselineColour})
	}

	results, err := r.interleave(ctx, oneEach(streams)...)
	if err != nil {
		return nil, nil, err
	}
	for i := range rivals {
		rivals[i].series = results[len(deployments)+i]
	}
	if w.call.points == 0 {
		return results, rivals, nil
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
	return results, rivals, err
}

// commandsPerThousand runs the workload once more, and counts the commands that Redis ran meanwhile. A node also polls a
// few times a second, whatever its load, so the target is not zero.
func (w workload) commandsPerThousand(ctx context.Context, r *runner, s *deployment) (string, error) {
	const target = 2
	var samples []sample
	commands, err := s.commandsDuring(ctx, func() (err error) {
		samples, err = runFor(ctx, r.Duration, r.stream(s, w.call))
		return err
	})
	if err != nil {
		return "", err
	}
	got := 1000 * commands / samples[0].rate
	return fmt.Sprintf("%.1f; %s", got, atMost(got, target, "")), nil
}
