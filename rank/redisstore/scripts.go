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
	readScript    = redis.NewScript(luaSource("read.lua"))
	commitScript  = redis.NewScript(luaSource("commit.lua"))
	destroyScript = redis.NewScript(luaSource("destroy.lua"))
	sweepScript   = redis.NewScript(luaSource("sweep.lua"))
	inspectScript = redis.NewScript(luaSource("inspect.lua"))

	// A full Redis takes the steps of a repair that put no cell.
	mendScript = redis.NewScript("#!lua\n" + luaSource("mend.lua"))
	freeScript = redis.NewScript("#!lua flags=allow-oom\n" + luaSource("mend.lua"))
)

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
