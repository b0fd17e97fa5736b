//go:build !unix

package main

import "math"

// openFileLimit is large on a system that has no such limit.
func openFileLimit() int { return math.MaxInt32 }
