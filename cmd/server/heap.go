package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// smallHeap is how far the heap may always grow before it is collected. A node on
// Redis keeps next to nothing, so it would otherwise collect a hundred times a second.
const smallHeap = 48 << 20

// largeHeap is the live size from which the heap grows by half between collections, instead of doubling.
// That keeps down the memory of a node that has as many sockets as it takes.
const largeHeap = 128 << 20

// paceCollector sets the collector's pace, now and after each collection, unless GOGC has.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

func pace(before int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(live)
	percent := gcPercent(live[0].Value.Uint64() + live[1].Value.Uint64())
	if percent != before { // setting it stops the world
		debug.SetGCPercent(percent)
	}
	runtime.AddCleanup(new(*byte), pace, percent)
}

// gcPercent is the GOGC for so many live bytes.
func gcPercent(live uint64) int {
	if live >= largeHeap {
		return 50
	}
	const leastGoal = 4 << 20 // the runtime's, at 100%
	times := smallHeap / max(leastGoal, live)
	return 100 * max(1, int(times)-1)
}
