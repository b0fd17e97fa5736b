package main

import (
	"fmt"
	"runtime/debug"
)

// version is what the go command stamped: a tag, or else a date and a commit.
func version() string {
	info, _ := debug.ReadBuildInfo() // a module's binary always has it
	return fmt.Sprintf("rankcast %s (%s)", info.Main.Version, info.GoVersion)
}
