package redisstore

import (
	"cmp"
	"strings"
)

// info is the reply to INFO, by field.
type info map[string]string

func parseInfo(reply string) info {
	fields := info{}
	for line := range strings.Lines(reply) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			fields[name] = value
		}
	}
	return fields
}

// mode returns how the server runs. Valkey calls the field server_mode.
func (i info) mode() mode { return mode(cmp.Or(i["redis_mode"], i["server_mode"], string(standalone))) }

// evicts reports whether the server can evict our keys. The volatile policies
// evict only keys with a time to live, and the store gives none to any key.
func (i info) evicts() bool {
	policy := i["maxmemory_policy"]
	return i["maxmemory"] != "0" && policy != "noeviction" && !strings.HasPrefix(policy, "volatile-")
}

// onlineReplicas counts the replicas that WAIT counts. One that is being sent a full copy is not among them.
func (i info) onlineReplicas() (n int) {
	for name, value := range i {
		if strings.HasPrefix(name, "slave") && strings.Contains(value, ",state=online") {
			n++
		}
	}
	return n
}

// reconfigurations returns a text that changes whenever the server runs a command that can
// turn its append-only file off and on. It is empty if the server has run none.
func (i info) reconfigurations() string {
	return i["cmdstat_config|set"] + i["cmdstat_config|resetstat"] + i["cmdstat_replicaof"] + i["cmdstat_slaveof"]
}

// mayLackAOF reports whether the server may still be writing its first
// append-only file. Until that is finished, a crash loses all its data.
//
// INFO shows the first rewrite just like any later one. So a rewrite counts as
// the first unless the server has not been reconfigured since it started or was
// last found safe, or was found safe during this same rewrite.
func (i info) mayLackAOF(lastSafe info) bool {
	running := i["aof_rewrite_in_progress"] == "1"
	if !running && i["aof_rewrite_scheduled"] != "1" {
		return false
	}
	sameRewrite := running && lastSafe["aof_rewrite_in_progress"] == "1" && i["aof_rewrites"] == lastSafe["aof_rewrites"]
	return !sameRewrite && i.reconfigurations() != lastSafe.reconfigurations()
}
