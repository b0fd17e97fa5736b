package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/rankcast/rankcast/rank/storage"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

// open opens the store that the flags choose.
func (s *site) open(ctx context.Context) (storage.Store, error) {
	if s.Database != "" && s.Redis == "" {
		return nil, errors.New("--database works together with Redis, so give --redis too; without Redis, the data is in the folder that --data names")
	}
	return storage.Open(ctx, storage.Options{Folder: s.Data, Redis: s.Redis, Database: s.Database, Volatile: s.Volatile, Log: s.log})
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
