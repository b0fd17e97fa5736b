// Package storage opens any of Rankcast's stores in one call: a data folder, Redis,
// or Redis with a SQL database. The server's flags make the same choice through it.
package storage

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/localstore"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

// DefaultCacheMemory holds about three million rows.
const DefaultCacheMemory = 256 << 20

// Options say where the data is. Set Folder, or Redis, or Redis and Database.
type Options struct {
	// Folder is the folder of the embedded store, which one process may have open at a time.
	// It is created if it does not exist, and ignored if Redis is set.
	Folder string

	// Redis is a redis://, rediss://, redis+sentinel:// or redis+cluster:// URL.
	Redis string

	// RedisPrefix starts the name of every key and channel, so that installations can share a Redis. It is "rankcast" by default.
	RedisPrefix string

	// Database keeps every score in SQL as well as in Redis. It is a postgres:// or mysql:// URL, or the path of a SQLite file.
	Database string

	// Volatile accepts a Redis that could lose acknowledged scores.
	Volatile bool

	// CacheMemory is how many bytes a node on Redis may spend on copies of its most used shards.
	// Zero means DefaultCacheMemory, and a negative number means none.
	CacheMemory int

	// Log defaults to [slog.Default].
	Log *slog.Logger
}

// A Store is an open store, to pass to [rank.New].
type Store interface {
	store.Store

	// Close stops the store's background work and releases its files and connections.
	// Call it once, after the engine has stopped.
	Close() error
}

// Open opens a store and starts its background work. The context limits only the opening.
func Open(ctx context.Context, options Options) (Store, error) {
	switch {
	case options.Redis != "":
		return openRedis(ctx, options)
	case options.Database != "":
		return nil, errors.New("a database works only together with Redis: set Redis too, or else only Folder")
	case options.Folder == "":
		return nil, errors.New("no store was chosen: set Folder or Redis")
	}
	folder, err := sqlstore.OpenFolder(ctx, options.Folder, cmp.Or(options.Log, slog.Default()))
	if err != nil {
		return nil, err
	}
	return folderStore{folder, start(folder.Run)}, nil
}

func openRedis(ctx context.Context, o Options) (Store, error) {
	redis, err := redisstore.Open(ctx, o.Redis, redisstore.Options{Prefix: o.RedisPrefix, Journalled: o.Database != "", Volatile: o.Volatile, Log: o.Log})
	if err != nil {
		return nil, err
	}
	memory := max(0, cmp.Or(o.CacheMemory, DefaultCacheMemory))
	if o.Database == "" {
		return redisStore{localstore.New(redis, memory), redis}, nil
	}
	journalled, err := sqlstore.Open(ctx, redis, o.Database, sqlstore.Options{First: rank.CatalogShard, Log: o.Log})
	if err != nil {
		return nil, errors.Join(err, redis.Close())
	}
	return databaseStore{localstore.New(journalled, memory), journalled, redis, start(journalled.Run)}, nil
}

// The wrappers embed the concrete types, because callers find a store's optional methods by type assertion.
type (
	folderStore struct {
		*sqlstore.Folder
		stop func()
	}
	redisStore struct {
		*localstore.Store
		redis *redisstore.Store
	}
	databaseStore struct {
		*localstore.Store
		sql   *sqlstore.Store
		redis *redisstore.Store
		stop  func()
	}
)

func (s folderStore) Close() error {
	s.stop()
	return s.Folder.Close()
}

func (s redisStore) Close() error {
	s.Store.Close()
	return s.redis.Close()
}

func (s databaseStore) DB() *sqlstore.DB { return s.sql.DB() }

func (s databaseStore) JournalHeads(ctx context.Context, shards []store.Shard) ([]store.Head, error) {
	return s.sql.JournalHeads(ctx, shards)
}

func (s databaseStore) Close() error {
	s.stop()
	s.Store.Close()
	return errors.Join(s.sql.Close(), s.redis.Close())
}

// start calls run in a goroutine. The function that it returns cancels run and waits for it.
func start(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() { run(ctx) })
	return func() {
		cancel()
		group.Wait()
	}
}
