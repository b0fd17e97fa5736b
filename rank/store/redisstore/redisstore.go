// Package redisstore is a [store.Store] in Redis 7.0 or later, or Valkey: one
// server, a master under Sentinel, or a cluster.
//
// Each read or commit is one Lua script, so it is atomic and takes one round trip. All the keys
// of a shard are in one cluster slot. Notices are published on one Pub/Sub channel.
//
// Unless the data is declared volatile, the store writes only to servers that sync each write and cannot
// evict its keys, and it checks that every second. A commit waits for the connected replicas. Sentinel, and a
// cluster with a replica, are refused, because they can promote a replica that is behind.
//
// A Store is also a [store.Index]. With a journal behind it, Redis only has to keep from evicting its keys.
package redisstore

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/store"
)

// Options are the settings of a Store. The zero value is safe.
type Options struct {
	// Prefix and a colon start the name of every key and channel. Stores with different
	// prefixes share a Redis and see nothing of each other. The default is DefaultPrefix.
	Prefix string

	// Volatile accepts a Redis that could lose acknowledged writes, and waits
	// for no replica.
	Volatile bool

	// Journalled is for a store that is used as an Index. Redis then need not sync, and commits
	// wait for no replica. Without this option, a Redis that has an Owner is refused.
	Journalled bool

	// Log is told when the subscription breaks or recovers, and when Redis is unsafe or has
	// lost data. The default is [slog.Default].
	Log *slog.Logger
}

// A Store keeps shards in Redis. It is safe for concurrent use.
type Store struct {
	client  redis.UniversalClient
	cluster *redis.ClusterClient // the same client, if it is for a cluster
	mode    mode
	keys    keyspace
	channel string

	clockMaster stickyMaster

	volatile     bool
	journalled   bool
	seenServers  sync.Map      // the ids of the servers that were ever connected to
	era          atomic.Uint64 // grows with seenServers
	safety       safety
	losses       atomic.Pointer[lossDetector] // set by Listen, unless there is a journal
	resendWindow time.Duration
	log          *slog.Logger
}

var _ store.Store = (*Store)(nil)

// Open connects to Redis, and refuses a server that is unsuitable or unsafe. The URL is one of
//
//	redis://[USER:PASSWORD@]HOST:PORT[/DATABASE]
//	redis+sentinel://HOST:PORT[/DATABASE]?master_name=NAME[&addr=HOST:PORT]
//	redis+cluster://[USER:PASSWORD@]HOST:PORT[?addr=HOST:PORT]
//
// with rediss in place of redis for TLS, and any other options that go-redis
// takes. Under Sentinel, USER:PASSWORD@ logs in to the Sentinels, and the
// options username and password to the master. No error holds a password.
//
// With TLS, each host's certificate must have that host's name, or the one in
// the option tls_server_name. The option tls_ca_file names a private CA, and
// tls_cert_file and tls_key_file a client certificate.
func Open(ctx context.Context, url string, options Options) (*Store, error) {
	s := &Store{volatile: options.Volatile, journalled: options.Journalled, resendWindow: store.ResendWindow, log: cmp.Or(options.Log, slog.Default())}
	prefix := cmp.Or(options.Prefix, DefaultPrefix)
	if !validPrefix.MatchString(prefix) {
		return nil, fmt.Errorf("the Redis prefix %.70q must be 1 to 64 letters, digits and _ . : -", prefix)
	}
	s.keys = keyspace(prefix + ":")
	address, err := s.connect(url)
	if err != nil {
		return nil, err
	}
	if err = s.checkAtStart(ctx); err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("cannot use Redis at %s: %w", address, err)
	}
	return s, nil
}

// Close closes the connections. Calls in progress fail.
func (s *Store) Close() error { return s.client.Close() }
