package redisstore

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichReplicasOfAClusterAreNeeded(t *testing.T) {
	t.Parallel()
	const (
		two   = "a h:1@11 myself,master - 0 0 1 connected 0-9\nb h:2@12 master - 0 0 2 connected 10-19\n"
		three = two + "c h:3@13 master - 0 0 3 connected 20-16383\nd h:4@14 slave c 0 0 3 connected\n"
	)
	mine := func(flags string) string { return "e h:5@15,name " + flags + " a 0 0 1 connected\n" }
	for flags, want := range map[string]int{"slave": 1, "slave,fail?": 1, "slave,fail": 0, "slave,noaddr": 0, "slave,nofailover": 0} {
		assert.Equal(t, want, clusterRoster(three+mine(flags)).needed(nil), flags)
	}
	assert.Zero(t, clusterRoster(two+mine("slave,fail?")).needed(nil), "two masters cannot fail over")

	withSpare := clusterRoster(three + mine("slave,nofailover") + "f h:6@16 slave a 0 0 1 connected\n")
	assert.Equal(t, 2, withSpare.needed([]string{"h:5"}), "an excused replica does not stand in for another")
}

func TestWhichReplicasASentinelExcuses(t *testing.T) {
	t.Parallel()
	fit := map[string]string{"flags": "slave", "slave-priority": "100", "master-host": "h", "master-link-down-time": "0", "down-after-milliseconds": "30000"}
	for change, want := range map[[2]string]bool{
		{"flags", "slave,disconnected"}:     false,
		{"flags", "s_down,slave"}:           true,
		{"role-reported", "master"}:         false, // it may just have been promoted
		{"master-host", "?"}:                true,
		{"slave-priority", "0"}:             true,
		{"master-link-down-time", "-1000"}:  false, // it has never synced, and could be promoted all the same
		{"master-link-down-time", "300000"}: false,
		{"master-link-down-time", "301000"}: true,
	} {
		fields := maps.Clone(fit)
		fields[change[0]] = change[1]
		assert.Equal(t, want, sentinelExcuses(fields), change)
	}
}
