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

// spareSmallHeap sets the collector's pace, now and after each collection, unless GOGC has.
// A heap of over a third of smallHeap is collected as usual.
func spareSmallHeap() {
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

// gcPercent is the GOGC that lets so many live bytes grow to about smallHeap, or else double.
func gcPercent(live uint64) int {
	const leastGoal = 4 << 20 // the runtime's, at 100%
	times := smallHeap / max(leastGoal, live)
	return 100 * max(1, int(times)-1)
}
