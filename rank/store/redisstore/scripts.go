package redisstore

import (
	"embed"
	"regexp"
	"strings"

	"github.com/redis/go-redis/v9"
)

//go:embed lua/*.lua
var luaFiles embed.FS

// include is a line that stands for a file, since a script cannot load another.
var include = regexp.MustCompile(`(?m)^--include \S+$`)

var (
	readScript         = redis.NewScript(luaSource("read.lua"))
	destroyScript      = redis.NewScript(luaSource("destroy.lua"))
	sweepScript        = redis.NewScript(luaSource("sweep.lua"))
	inspectScript      = redis.NewScript(luaSource("inspect.lua"))
	expireScript       = redis.NewScript(luaSource("expire.lua"))
	queueErasureScript = redis.NewScript(luaSource("queue_erasure.lua"))

	commitScript = newWriteScript("commit.lua")
	mendScript   = newWriteScript("mend.lua")
)

// A writeScript has two forms. A Redis that is at maxmemory refuses the first
// before it starts, and runs the second.
type writeScript struct{ growing, freeing *redis.Script }

func newWriteScript(name string) writeScript {
	source := luaSource(name)
	return writeScript{growing: redis.NewScript("#!lua\n" + source), freeing: redis.NewScript("#!lua flags=allow-oom\n" + source)}
}

func (w writeScript) form(frees bool) *redis.Script {
	if frees {
		return w.freeing
	}
	return w.growing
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
