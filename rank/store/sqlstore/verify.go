package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/rankcast/rankcast/rank/store"
)

// A Report says what Check has read.
type Report struct {
	Shards, Bytes int

	// Unchecked says that the data has no checksums yet, so only its structure was verified.
	Unchecked bool
}

// Check reads a snapshot of all data, and returns an error that lists whatever is damaged or missing.
// A server may be using the data, and Check changes none. No error contains a password.
func Check(ctx context.Context, place Place) (report Report, err error) {
	err = place.inspect(ctx, func(t *Tx, shards []shardRow) error {
		for _, shard := range shards {
			report = Report{report.Shards + 1, report.Bytes + shard.bytes(), shard.noChecksums}
		}
		return verify(t, shards)
	})
	return report, err
}

// verify checks a database's structure, and reads the whole of each shard. It reports every shard that is damaged.
func verify(t *Tx, shards []shardRow) error {
	if err := t.checkStructure(); err != nil {
		return err
	}
	var damage []error
	for _, shard := range shards {
		err := verifyShard(t, shard)
		if err == nil {
			continue
		}
		if damage = append(damage, fmt.Errorf("shard %s: %w", shard.name, err)); !errors.Is(err, errDamaged) {
			break
		}
	}
	return errors.Join(damage...)
}

func verifyShard(t *Tx, shard shardRow) error {
	return load(t, shard, discard{}, func(int) error { return nil })
}

// discard is a sink that keeps nothing.
type discard struct{}

func (discard) Put(store.Cell) {}
func (discard) Drop(string)    {}

// inspect runs do on a snapshot of a place and its live shards, without migrating it. It refuses a folder
// that lacks acknowledged commits. If the place never had data, the error matches [fs.ErrNotExist].
func (p Place) inspect(ctx context.Context, do func(*Tx, []shardRow) error) error {
	var acknowledged uint64
	var used bool
	if p.Folder != "" {
		// The count is read first, as a running server raises it only after the database has the commits.
		var err error
		if acknowledged, used, err = readCommitCount(p.Folder); err != nil {
			return err
		}
		// Given an empty file, SQLite would delete the log.
		if used && isMissingOrEmpty(p.address()) {
			return damaged("%s is missing or empty, though the folder has been used (to start afresh, empty the folder)", databaseFile)
		}
	}
	found := false
	err := readOnce(ctx, p.address(), func(t *Tx) error {
		found = true
		shards, checked, err := t.storedShards()
		if err == nil && acknowledged > 0 {
			err = t.checkCommits(acknowledged, checked)
		}
		if err != nil {
			return err
		}
		return do(t, shards)
	})
	if used && !found && errors.Is(err, fs.ErrNotExist) {
		return damaged("%[1]s has none of Rankcast's tables, though the folder has been used: it was cut short, or %[1]s-wal was lost", databaseFile)
	}
	return wrapDamage(err)
}
