package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// ErrNotEmpty refuses to copy over data.
var ErrNotEmpty = errors.New("it has data already, and a copy never replaces any: give an empty one")

// A Place says where a journal is stored: in Folder if that is set, and otherwise in Database, an address as for [Open].
type Place struct{ Folder, Database string }

func (p Place) address() string {
	if p.Folder != "" {
		return filepath.Join(p.Folder, databaseFile)
	}
	return p.Database
}

// Copy copies a snapshot of all data to an empty place, all or nothing. It verifies both the source
// and the copy, and calls progress with the bytes copied so far. A server may be using the source only
// if the destination is a folder. No error contains a password.
func Copy(ctx context.Context, from, to Place, progress func(done, total int)) error {
	if from.Folder != "" && to.Folder == "" {
		lock, err := lockFolderShared(from.Folder)
		if err != nil {
			return err
		}
		defer lock.Unlock() //nolint:errcheck // it ends with the process anyway
	}
	checkSource := func() error {
		if from.Folder != "" || to.Folder != "" {
			return nil
		}
		return checkNoNodes(ctx, from.Database)
	}
	if err := checkSource(); err != nil {
		return fmt.Errorf("cannot copy the source: %w", err)
	}
	var failure error // of the destination
	err := from.inspect(ctx, func(source *Tx, shards []shardRow) error {
		id, err := source.identity()
		if err != nil {
			return err
		}
		if len(shards) == 0 || id.importing {
			return fmt.Errorf("it has no data yet: %w", fs.ErrNotExist)
		}
		c := &copier{source: source, shards: shards, progress: progress, checkSource: checkSource}
		if err := verify(source, shards); err != nil {
			return err
		}
		failure = c.into(ctx, to)
		return nil
	})
	if failure != nil {
		return fmt.Errorf("cannot copy to the destination: %w", failure)
	}
	if err != nil {
		return fmt.Errorf("cannot read the source: %w", err)
	}
	return nil
}

type copier struct {
	source   *Tx
	shards   []shardRow
	progress func(done, total int)

	checkSource func() error // runs again at the end, because a node may have started meanwhile
}

func (c *copier) into(ctx context.Context, to Place) (err error) {
	if to.Folder != "" {
		lock, err := lockFolder(to.Folder)
		if err != nil {
			return err
		}
		defer lock.Unlock() //nolint:errcheck // it ends with the process anyway
		// Refuse a folder with the remains of damaged data, which would otherwise look empty.
		if err := to.inspect(ctx, func(*Tx, []shardRow) error { return nil }); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	db, err := create(to.address())
	if err != nil {
		return err
	}
	if to.Folder != "" {
		db.lock = noLock
	}
	err = db.setUp(ctx, func() error { return db.Write(ctx, c.write) })
	if err == nil && to.Folder != "" {
		var count commitCount
		err = errors.Join(count.open(ctx, to.Folder, db), count.close())
	}
	return errors.Join(err, db.close())
}

func (c *copier) write(to *Tx) error {
	present, err := to.liveShards()
	if err != nil {
		return err
	}
	if len(present) > 0 {
		return ErrNotEmpty
	}
	done, total := 0, 0
	for _, shard := range c.shards {
		total += shard.bytes()
	}
	advance := func(bytes int) error {
		done += bytes
		c.progress(done, total)
		return to.err
	}

	for _, shard := range c.shards {
		copied := shard
		copied.id, copied.noChecksums = newIncarnation(), false
		var totals pageTotals
		err := to.addShard(copied)
		if err == nil {
			err = c.source.pages(shard, func(p page) error {
				totals.add(p, 1)
				to.addPages(copied, p)
				return advance(len(p.cells))
			})
		}
		if err == nil {
			to.setChecksums(copied, totals)
			err = c.source.entries(shard, shard.checkpointed, func(e entry) error {
				to.addEntry(shard.name, e)
				return advance(e.size())
			})
		}
		if err != nil {
			return fmt.Errorf("shard %s: %w", shard.name, err)
		}
	}
	copies, err := to.liveShards()
	if err == nil {
		err = verify(to, copies)
	}
	if err != nil {
		return err
	}
	if err := c.checkSource(); err != nil {
		return fmt.Errorf("the source: %w", err)
	}
	return to.setIdentity(identity{})
}
