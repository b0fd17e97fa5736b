package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/schollz/progressbar/v3"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/redisstore"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

type copyCommand struct {
	ToData     string `placeholder:"FOLDER" help:"Copy to a data folder."`
	ToDatabase string `placeholder:"URL" help:"Copy to a database: a postgres:// or mysql:// URL, or the path of a SQLite file."`
	ToRedis    string `placeholder:"URL" help:"The Redis of that database, to fill now under --redis-prefix. Otherwise the first node to start fills it."`
}

// Validate is called by the parser.
func (c *copyCommand) Validate() error {
	if (c.ToData == "") == (c.ToDatabase == "") || c.ToRedis != "" && c.ToDatabase == "" {
		return errors.New("say where to: either --to-data FOLDER, or --to-database URL with --to-redis URL")
	}
	return nil
}

func (c *copyCommand) Run(ctx context.Context, cfg *config) error {
	from, ok := cfg.journalLocation()
	if !ok {
		return errors.New("a Redis is copied by way of its database: give --database. If it has none, start a node with an empty one, which takes in what Redis has")
	}
	if c.ToRedis == "" {
		return c.copyJournal(ctx, from)
	}

	// The Redis is opened before its database, to check that it is empty before anything is copied.
	index, err := redisstore.Open(ctx, c.ToRedis, redisstore.Options{Prefix: cfg.RedisPrefix, Journalled: true, Volatile: cfg.Volatile, Log: cfg.log})
	if err != nil {
		return err
	}
	defer index.Close()
	shards, err := index.Shards(ctx)
	if err != nil {
		return err
	}
	owner, err := index.Owner(ctx, "")
	if err != nil {
		return err
	}
	if len(shards) > 0 || owner != "" {
		return fmt.Errorf("cannot copy to that Redis: %w", sqlstore.ErrNotEmpty)
	}
	if err := c.copyJournal(ctx, from); err != nil {
		return err
	}

	filled, err := sqlstore.Open(ctx, index, c.ToDatabase, sqlstore.Options{First: rank.CatalogShard, Log: cfg.log})
	if err == nil {
		err = errors.Join(filled.Repair(ctx), filled.Close())
	}
	if err != nil {
		return fmt.Errorf("the database has everything, and a node will fill Redis from it, but this command could not: %w", err)
	}
	fmt.Fprintln(os.Stderr, "Redis is filled.")
	return nil
}

func (c *copyCommand) copyJournal(ctx context.Context, from sqlstore.Place) error {
	var bar *progressbar.ProgressBar
	err := sqlstore.Copy(ctx, from, sqlstore.Place{Folder: c.ToData, Database: c.ToDatabase}, func(done, total int) {
		if bar == nil {
			bar = newBar("Copying", int64(total), true)
		}
		_ = bar.Set(done) // a bar that cannot be drawn is no reason to stop
	})
	if bar != nil {
		_ = bar.Clear() // as above
	}
	if err == nil {
		fmt.Fprintln(os.Stderr, "Copied all boards, settings and generated secrets.")
	}
	return err
}
