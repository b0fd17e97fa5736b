package redisstore

import (
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	prefix = "rankcast:"

	// layout changes whenever the keys or what they hold do.
	layout = "1"

	// layoutKey holds the layout of the stored data, under the same name in all.
	layoutKey = prefix + "layout"

	// ownerKey holds the name of the journal that stands behind this Redis, if one does.
	ownerKey = prefix + "database"

	// erasuresKey holds the erasures whose shards may still have receipts from before them.
	erasuresKey = prefix + layout + ":erasures"
)

// channel carries the notices. Redis shares channels among its databases.
func channel(database int) string {
	return prefix + layout + ":notices:" + strconv.Itoa(database)
}

// shardKeys starts every key of a shard. Redis Cluster places a key by its first
// pair of braces, so those in a table's name, which comes last, do not count.
type shardKeys string

func keysOf(shard store.Shard) shardKeys {
	return shardKeys(prefix + layout + ":{" + shard + "}:")
}

// state is a hash of the head and the writers' receipts. The shard exists while it does.
func (k shardKeys) state() string { return string(k) + "state" }

// shardOfState returns the shard whose state a key is, if it is one.
func shardOfState(key string) (store.Shard, bool) {
	_, tagged, _ := strings.Cut(key, "{")
	shard, _, _ := strings.Cut(tagged, "}")
	return store.Shard(shard), keysOf(store.Shard(shard)).state() == key
}

// directory is a sorted set of the names of the tables that have cells.
func (k shardKeys) directory() string { return string(k) + "tables" }

// base returns the keys that a script's own follow.
func (k shardKeys) base() []string {
	return append(make([]string, 0, 8), k.state(), k.directory())
}

// appendTable adds a table's keys, in the order in which tables.lua takes them.
func (k shardKeys) appendTable(keys []string, table store.Table) []string {
	if table.Kind != store.Records {
		keys = append(keys, string(k)+"rows:"+table.Name)
	}
	if table.Kind != store.Plain {
		keys = append(keys, string(k)+"hash:"+table.Name)
	}
	if table.Kind != store.Records && table.Ties == store.Dense {
		keys = append(keys, string(k)+"distinct:"+table.Name)
	}
	return keys
}

// tableWithAllKeys has every key that a table of this name can have.
func tableWithAllKeys(name string) store.Table {
	return store.Table{Name: name, Kind: store.Keyed, Ties: store.Dense}
}
