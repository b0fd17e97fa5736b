package main

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

// openArchive is open for a site with a database.
func (s *site) openArchive(ctx context.Context) (store.Store, func() error, error) {
	if s.Redis == "" {
		return nil, nil, errors.New("--database stands behind Redis, so give --redis too; without Redis, the data is in the folder that --data names")
	}
	index, err := s.openIndex(ctx)
	if err != nil {
		return nil, nil, err
	}
	opened, err := s.join(ctx, index)
	if err != nil {
		return nil, nil, errors.Join(err, index.Close())
	}
	stop := background(opened.Run)
	return opened, func() error {
		stop()
		return errors.Join(opened.Close(), index.Close())
	}, nil
}

func (s *site) openIndex(ctx context.Context) (*redisstore.Store, error) {
	return redisstore.Open(ctx, s.Redis, redisstore.Options{Journalled: true, Volatile: s.Volatile, Log: s.log})
}

func (s *site) join(ctx context.Context, index store.Index) (*sqlstore.Store, error) {
	return sqlstore.Open(ctx, index, s.Database, sqlstore.Options{First: rank.CatalogShard, Log: s.log})
}

// databaseFlag spells the site's database, if it has one, without its password.
func (s *site) databaseFlag() string {
	if s.Database == "" {
		return ""
	}
	if link, err := url.Parse(s.Database); err == nil && !strings.Contains(link.RawQuery, "password") {
		if _, secret := link.User.Password(); !secret {
			return " --database " + shellWord(s.Database)
		}
	}
	return ` --database "$RANKCAST_DATABASE"`
}
