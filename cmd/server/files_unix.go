//go:build unix

package main

import (
	"math"
	"syscall"
)

// openFileLimit returns the soft limit, which Go raises to the hard one as a program starts.
func openFileLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
