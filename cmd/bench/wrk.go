package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// topUnderWrk measures the top 10 with wrk, which costs less than this program and so shows more of a server's own cost.
func topUnderWrk(ctx context.Context, r *runner) (*table, error) {
	const target = 0.85
	deployments, err := r.sharedDeployments(ctx)
	if err != nil {
		return nil, err
	}
	bare, err := r.startHelper(ctx, bareHandler)
	if err != nil {
		return nil, err
	}
	urls := append(each(deployments, func(s *deployment) string { return s.node.URL() }), bare.URL())
	results, err := r.takeTurns(len(urls), func(i int) ([]sample, error) {
		rate, err := r.wrk(ctx, urls[i]+deployments[0].board.path+topTen.path)
		return []sample{{rate: rate}}, err
	})
	if err != nil {
		return nil, err
	}

	t := newTable(fmt.Sprintf("Top 10 under wrk: %s players, %d connections", count(r.Players), r.Connections), "Server", "Rate", "Of the floor", "Target")
	floor := results[len(deployments)]
	for i, s := range deployments {
		ratios := results[i].ratiosTo(floor)
		t.add("Rankcast, "+s.title, perSecond(results[i].rate()), formatRatios(ratios), atLeast(median(ratios), target, ""))
	}
	t.add("Floor", perSecond(floor.rate()))
	return t, nil
}

var wrkFailure = regexp.MustCompile(`Non-2xx|Socket errors`)

// wrk returns the requests a second. It runs for whole seconds.
func (r *runner) wrk(ctx context.Context, url string) (float64, error) {
	length := max(1, int(r.Duration/time.Second))
	out, err := exec.CommandContext(ctx, "wrk", "--threads", "1", "--connections", strconv.Itoa(r.Connections), "--duration", strconv.Itoa(length), //nolint:gosec // the run's own server
		"--timeout", "60", "--header", "Authorization: Bearer "+writeKey, url).CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("running wrk: %w: %s", err, out)
	}
	if wrkFailure.Match(out) {
		return 0, fmt.Errorf("requests failed: %s", out)
	}
	return parseMetric(string(out), "Requests/sec:")
}
