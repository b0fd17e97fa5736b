package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// release is the number of the latest release. Raise it together with CHANGELOG.md.
const release = "0.1.0"

// version is the text of --version.
func version() string {
	info, _ := debug.ReadBuildInfo() // a module's binary always has it
	return describeBuild(info.Settings)
}

// describeBuild gives the release and, if the go command recorded it, the commit that was built.
func describeBuild(settings []debug.BuildSetting) string {
	var commit, modified string
	for _, s := range settings {
		switch {
		case s.Key == "vcs.revision":
			commit = fmt.Sprintf("commit %.12s, ", s.Value)
		case s.Key == "vcs.modified" && s.Value == "true":
			modified = "modified, "
		}
	}
	return fmt.Sprintf("rankcast %s (%s%s%s)", release, commit, modified, runtime.Version())
}
