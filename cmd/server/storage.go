package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/rankcast/rankcast/rank/storage"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

// A byteSize is a flag such as 512MB or 2GiB.
type byteSize int

// UnmarshalText is called by the parser. It refuses a size that is surely missing its unit.
func (b *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size > math.MaxInt || 0 < size && size < humanize.MByte {
		return fmt.Errorf("%q is not 0 or a size of 1MB or more, such as 512MB or 2GiB", text)
	}
	*b = byteSize(size)
	return nil
}

// openStore opens the store that the flags choose.
func (cfg *config) openStore(ctx context.Context) (storage.Store, error) {
	if cfg.Database != "" && cfg.Redis == "" {
		return nil, errors.New("--database works together with Redis, so give --redis too; without Redis, the data is in the folder that --data names")
	}
	return storage.Open(ctx, storage.Options{
		Folder: cfg.Data, Redis: cfg.Redis, RedisPrefix: cfg.RedisPrefix, Database: cfg.Database, Volatile: cfg.Volatile,
		CacheMemory: cmp.Or(int(cfg.CacheMemory), -1), Log: cfg.log,
	})
}

// journalLocation returns the folder or database that has the journal. Redis without a database has none.
func (cfg *config) journalLocation() (place sqlstore.Place, ok bool) {
	if cfg.Database != "" {
		return sqlstore.Place{Database: cfg.Database}, true
	}
	return sqlstore.Place{Folder: cfg.Data}, cfg.Redis == ""
}

// writeURLFile records the server's URL in the data folder, and returns a function that removes the file. A failure is
// only a warning, so that a server can start on a full disk.
func (cfg *config) writeURLFile(url string) (remove func()) {
	if err := os.WriteFile(cfg.urlFile(), []byte(url), 0o600); err != nil {
		cfg.log.Warn("rankcast keys rotate will not find this server", "error", err)
	}
	return func() { _ = os.Remove(cfg.urlFile()) } // if this fails, the next server overwrites the file
}

// urlFile is the path of the file in which a running server records its URL, for `rankcast keys rotate`.
func (cfg *config) urlFile() string { return filepath.Join(cfg.Data, "server.url") }

// background calls run in a goroutine. The function that it returns cancels run and waits for it.
func background(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() { run(ctx) })
	return func() {
		cancel()
		group.Wait()
	}
}
