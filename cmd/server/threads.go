package main

import (
	"os"
	"runtime"
)

// fewestThreads leaves some threads for requests while a job, the collector and a
// sync to disk each hold one. With none free, Go looks at the network only every 10 ms.
const fewestThreads = 4

// spareThreads raises GOMAXPROCS on a small machine, unless the user has set it or a CPU quota has lowered it.
func spareThreads() {
	if cores := runtime.NumCPU(); cores < fewestThreads && runtime.GOMAXPROCS(0) == cores && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(fewestThreads)
	}
}
