package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Windows of each kind. Days are counted from a time zone in which it is about noon, so that none ends during a run.
const (
	allTime = `{"name":"all"}`
	daily   = `{"name":"daily","every":"day"}`
	weekly  = `{"name":"weekly","every":"week"}`
	monthly = `{"name":"monthly","every":"month"}`
	carried = `{"name":"carried","every":"day","carry":0.5}`
	sliding = `{"name":"sliding","last":"72h","step":"1h"}`
	decayed = `{"name":"decayed","decay":0.9,"per":"24h"}`
	summed  = `{"name":"summed","sum":"daily","periods":7}`
)

func windows(specs ...string) string {
	return fmt.Sprintf(`"timezone":"Etc/GMT%+d","windows":[%s]`, time.Now().UTC().Hour()-12, strings.Join(specs, ","))
}

func dated(at time.Time) string { return `,"at":"` + at.UTC().Format(time.RFC3339) + `"` }

// windowCosts measures reads of every kind of window, on a board filled with yesterday's scores, and writes to two
// other boards.
func windowCosts(ctx context.Context, r *runner) (*table, error) {
	reads := shape{name: "kinds", title: "Every kind of window", spec: boardSpec{
		settings: windows(allTime, daily, carried, sliding, decayed, summed),
		extra:    dated(time.Now().Add(-24 * time.Hour)),
		score:    func(random *rand.Rand, _ int) int { return 2 + random.IntN(r.Players) }, // so that everyone has a carry
	}}
	for _, w := range workloadsNamed("top", "rank") {
		for _, window := range []string{"daily&period=previous", "carried", "sliding", "decayed", "summed"} {
			name, _, _ := strings.Cut(window, "&")
			reads.pairs = append(reads.pairs, pair{w.title + ", " + name, w.call.where("window=" + window), w.call, 0.9})
		}
	}
	return r.compareShapes(ctx, fmt.Sprintf("Windows against a plain board: %s players", count(r.Players)), reads,
		shape{name: "periods", title: "All time, day, week, month", spec: boardSpec{settings: windows(allTime, daily, weekly, monthly)}, pairs: samePairs(0.5, workloadsNamed("write")...)},
		shape{name: "mixed", title: "All time, carried, sliding, decayed", spec: boardSpec{settings: windows(allTime, carried, sliding, decayed)}, pairs: samePairs(0.5, workloadsNamed("write")...)},
	)
}
