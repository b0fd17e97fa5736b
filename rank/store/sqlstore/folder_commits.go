package sqlstore

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

const commitsFile = "rankcast.commits"

// A commitCount keeps the number of a folder's acknowledged commits in a separate file. A database that has
// lost its log, or was replaced by an older copy, looks intact: only this count shows that commits are missing.
//
// The count is written after a commit is durable and before it is acknowledged, and is not synced. So
// a power cut can leave it too low, but never too high.
type commitCount struct {
	queuing sync.Mutex
	queued  uint64

	recording sync.Mutex
	recorded  uint64
	file      *os.File
}

func encodeCount(n uint64) []byte { return withChecksum(nil, binary.BigEndian.AppendUint64(nil, n)) }

// writeCount opens a folder's count with an extra flag, and writes and syncs a value.
func writeCount(dir string, flag int, count uint64) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(filepath.Clean(dir), commitsFile), os.O_CREATE|os.O_WRONLY|flag, 0o600)
	if err != nil {
		return nil, err
	}
	stored := encodeCount(count)
	if _, err = file.Write(stored); err == nil {
		err = errors.Join(file.Truncate(int64(len(stored))), file.Sync())
	}
	if err == nil {
		return file, nil
	}
	if err = errors.Join(err, file.Close()); flag == os.O_EXCL {
		err = errors.Join(err, os.Remove(file.Name()))
	}
	return nil, err
}

// createCommitCount marks a folder as new, so that it may lack a database.
func createCommitCount(dir string) error {
	file, err := writeCount(dir, os.O_EXCL, 0)
	if err == nil {
		return file.Close()
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// readCommitCount returns a folder's count, and whether the folder must have a database. A missing or
// damaged count reads as 0, and then any folder that was ever locked must have one.
func readCommitCount(dir string) (count uint64, used bool, err error) {
	stored, err := os.ReadFile(filepath.Join(filepath.Clean(dir), commitsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, false, err
	}
	data, ok := cutChecksum(nil, stored)
	if !ok || len(data) != 8 {
		return 0, wasLocked(dir), nil
	}
	count = binary.BigEndian.Uint64(data)
	return count, count > 0, nil
}

// open sets the count to the number of commits in a folder's migrated database.
func (c *commitCount) open(ctx context.Context, dir string, db *DB) error {
	count, err := db.reader(ctx).commits(true)
	if err == nil {
		c.queued, c.recorded = count, count
		c.file, err = writeCount(dir, 0, count)
	}
	return err
}

// enqueue queues r, unless it is nil. It returns what the count will be once everything queued is saved.
func (c *commitCount) enqueue(q *groupCommit, r *saveRequest) uint64 {
	c.queuing.Lock()
	defer c.queuing.Unlock()
	if r != nil {
		q.add(r)
		c.queued++
	}
	return c.queued
}

// record writes the count of durable commits. A failure loses no data, and the next call tries again.
func (c *commitCount) record(count uint64) {
	c.recording.Lock()
	defer c.recording.Unlock()
	if count > c.recorded {
		if _, err := c.file.WriteAt(encodeCount(count), 0); err == nil {
			c.recorded = count
		}
	}
}

func (c *commitCount) close() error {
	c.recording.Lock()
	defer c.recording.Unlock()
	file := c.file
	if c.file = nil; file == nil {
		return nil
	}
	return errors.Join(file.Sync(), file.Close())
}
