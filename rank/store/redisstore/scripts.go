package redisstore

import (
	"embed"
	"regexp"
	"strings"

	"github.com/redis/go-redis/v9"
)

//go:embed lua/*.lua
var luaFiles embed.FS

// include matches a line that is replaced with the file that it names, since a script cannot load another.
var include = regexp.MustCompile(`(?m)^--include \S+$`)

var (
	readScript         = redis.NewScript(luaSource("read.lua"))
	dumpScript         = redis.NewScript(luaSource("dump.lua"))
	destroyScript      = redis.NewScript(luaSource("destroy.lua"))
	freeTablesScript   = redis.NewScript(luaSource("free_tables.lua"))
	readTailScript     = redis.NewScript(luaSource("read_tail.lua"))
	expireScript       = redis.NewScript(luaSource("expire.lua"))
	queueErasureScript = redis.NewScript(luaSource("queue_erasure.lua"))

	commitScript = newWriteScript("commit.lua")
	repairScript = newWriteScript("repair.lua")
)

// A writeScript has two variants. A Redis that has reached maxmemory refuses to start the normal one, but runs allowOOM.
type writeScript struct{ normal, allowOOM *redis.Script }

func newWriteScript(name string) writeScript {
	source := luaSource(name)
	return writeScript{normal: redis.NewScript("#!lua\n" + source), allowOOM: redis.NewScript("#!lua flags=allow-oom\n" + source)}
}

func (w writeScript) variant(frees bool) *redis.Script {
	if frees {
		return w.allowOOM
	}
	return w.normal
}

func luaSource(name string) string {
	source, err := luaFiles.ReadFile("lua/" + name)
	if err != nil {
		panic(err)
	}
	// A checkout on Windows may have changed the line ends.
	return include.ReplaceAllStringFunc(strings.ReplaceAll(string(source), "\r\n", "\n"), func(line string) string {
		return luaSource(strings.Fields(line)[1])
	})
}
