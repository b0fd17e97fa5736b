package main

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

// open opens the site's store and starts its background work. The function that it returns ends both.
func (s *site) open(ctx context.Context) (store.Store, func() error, error) {
	if s.Database != "" {
		return s.openArchive(ctx)
	}
	if s.Redis != "" {
		redis, err := redisstore.Open(ctx, s.Redis, redisstore.Options{Volatile: s.Volatile, Log: s.log})
		if err != nil {
			return nil, nil, err
		}
		return redis, redis.Close, nil
	}
	folder, err := sqlstore.OpenFolder(ctx, s.Data, s.log)
	if err != nil {
		return nil, nil, err
	}
	stop := background(folder.Run)
	return folder, func() error {
		stop()
		return folder.Close()
	}, nil
}

// place returns where the site's journal is. A Redis alone has none.
func (s *site) place() (place sqlstore.Place, ok bool) {
	if s.Database != "" {
		return sqlstore.Place{Database: s.Database}, true
	}
	return sqlstore.Place{Folder: s.Data}, s.Redis == ""
}

// writeURLFile returns a function that removes the file. A server can do without it, as it must on a full disk.
func (s *site) writeURLFile(url string) (remove func()) {
	if err := os.WriteFile(s.urlFile(), []byte(url), 0o600); err != nil {
		s.log.Warn("rankcast keys rotate will not find this server", "error", err)
	}
	return func() { _ = os.Remove(s.urlFile()) } // the next server replaces one that stays
}

// urlFile is where the server that has the data folder says how to reach it.
func (s *site) urlFile() string { return filepath.Join(s.Data, "server.url") }

// background runs work until the function that it returns is called, which waits for it.
func background(run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() { run(ctx) })
	return func() {
		cancel()
		group.Wait()
	}
}
