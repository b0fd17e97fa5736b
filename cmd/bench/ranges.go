package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// scoreRanges simulates a month, with no server. A player's pace is log-normal, and
// they score on one day in five, so scores are skewed and drift upward.
func scoreRanges(_ context.Context, l *lab) (*table, error) {
	const parts, days, sigma, activeShare = 16, 30, 1.0, 0.2
	random := rand.New(rand.NewPCG(1, 2))
	paces, scores := make([]float64, l.Players), make([]float64, l.Players)
	for i := range paces {
		paces[i] = 100 * math.Exp(sigma*random.NormFloat64())
	}

	t := newTable(fmt.Sprintf("The fullest of %d parts, in times an even share: a simulated month of %s players with log-normal scores", parts, count(l.Players)),
		"Day", "Players", "Equal ranges up to the day's best", "Ranges that were even on day 1", "Hash of the id")
	var cuts []float64
	for day := 1; day <= days; day++ {
		var listed []float64
		for i := range scores {
			if random.Float64() < activeShare {
				scores[i] += paces[i] * random.ExpFloat64()
			}
			if scores[i] > 0 {
				listed = append(listed, scores[i])
			}
		}
		if !slices.Contains([]int{1, 7, 15, days}, day) {
			continue
		}
		slices.Sort(listed)
		for part := len(cuts) + 1; part < parts; part++ {
			cuts = append(cuts, listed[len(listed)*part/parts])
		}
		fullest := func(partOf func(player int) int) string {
			sizes := make([]int, parts)
			for player, score := range scores {
				if score > 0 {
					sizes[partOf(player)]++
				}
			}
			return fmt.Sprintf("%.2f", float64(slices.Max(sizes)*parts)/float64(len(listed)))
		}
		t.add(count(day), count(len(listed)),
			fullest(func(player int) int { return min(parts-1, int(scores[player]/listed[len(listed)-1]*parts)) }),
			fullest(func(player int) int { part, _ := slices.BinarySearch(cuts, scores[player]); return part }),
			fullest(func(player int) int { return int(xxhash.Sum64String(playerID(player)) % parts) }))
	}
	return t, nil
}
