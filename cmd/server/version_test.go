package main

import (
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheVersionIsTheChangelogsLatestWithTheCommit(t *testing.T) {
	t.Parallel()
	changelog, err := os.ReadFile("../../CHANGELOG.md")
	require.NoError(t, err)
	heading := regexp.MustCompile(`(?m)^## (\d+\.\d+\.\d+)`).FindSubmatch(changelog)
	require.NotNil(t, heading)
	latest := "rankcast " + string(heading[1])

	require.Equal(t, latest+" ("+runtime.Version()+")", describeBuild(nil))
	settings := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}, {Key: "vcs.modified", Value: "false"}}
	require.Equal(t, latest+" (commit 0123456789ab, "+runtime.Version()+")", describeBuild(settings))
	settings[1].Value = "true"
	require.Equal(t, latest+" (commit 0123456789ab, modified, "+runtime.Version()+")", describeBuild(settings))
}
