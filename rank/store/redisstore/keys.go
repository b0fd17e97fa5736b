package redisstore

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

// DefaultPrefix is the Prefix of a store that is given none.
const DefaultPrefix = "rankcast"

// layout is the version of the stored format. It changes when older data cannot be read as it is.
const layout = "1"

// validPrefix leaves out braces, which would choose a cluster's slot, and the wildcards of SCAN and of ACL rules.
var validPrefix = regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,64}$`)

// A keyspace starts the name of every key and channel of one installation. It is the Prefix and a colon.
type keyspace string

// layoutKey holds the layout of the stored data. Its name is the same in every layout.
func (k keyspace) layoutKey() string { return string(k) + "layout" }

// ownerKey holds the name of the journal that this Redis is the index of, if there is one.
func (k keyspace) ownerKey() string { return string(k) + "database" }

// erasuresKey holds the erasures whose shards may still have receipts from before them.
func (k keyspace) erasuresKey() string { return string(k) + layout + ":erasures" }

// channel names the channel for notices. It includes the database, because Redis shares channels among databases.
func (k keyspace) channel(database int) string {
	return string(k) + layout + ":notices:" + strconv.Itoa(database)
}

// shardKeys is the prefix of a shard's keys. Redis Cluster hashes only the first pair of braces
// in a key, so braces in a table's name, which comes last, do not change the slot.
type shardKeys string

func (k keyspace) of(shard store.Shard) shardKeys {
	return shardKeys(string(k) + layout + ":{" + string(shard) + "}:")
}

// state is the key of a hash with the shard's head and the writers' receipts. The shard exists while this key does.
func (k shardKeys) state() string { return string(k) + "state" }

// shardOfState returns the shard that a key is the state of, or false for any other key.
func (k keyspace) shardOfState(key string) (store.Shard, bool) {
	_, tagged, _ := strings.Cut(key, "{")
	shard, _, _ := strings.Cut(tagged, "}")
	return store.Shard(shard), k.of(store.Shard(shard)).state() == key
}

// directory is the key of a sorted set with the names of the tables that have cells.
func (k shardKeys) directory() string { return string(k) + "tables" }

// base returns the first two keys of every script that uses tables.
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

// tableWithAllKeys returns the kind of table that uses all three keys, for code that knows only a table's name.
func tableWithAllKeys(name string) store.Table {
	return store.Table{Name: name, Kind: store.Keyed, Ties: store.Dense}
}
