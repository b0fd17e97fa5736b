package sqlstore

import (
	"context"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const commitsFile = "rankcast.commits"

// A commitCount keeps the number of a folder's acknowledged commits in a separate file. A database that has
// lost its log, or was replaced by an older copy, looks intact: only this count shows that commits are missing.
//
// The count is written after a commit is durable and before it is acknowledged, and is not synced. So
// a power cut can leave it too low, but never too high.
type commitCount struct {
	count uint64
	file  *os.File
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
func (c *commitCount) open(ctx context.Context, dir string, db *DB) (err error) {
	if c.count, err = db.reader(ctx).commits(true); err == nil {
		c.file, err = writeCount(dir, 0, c.count)
	}
	return err
}

// add counts the requests that one transaction saved. Only the leader of the group commit calls it.
func (c *commitCount) add(requests []*saveRequest) {
	for _, r := range requests {
		if r.result.saved {
			c.count++
		}
	}
	_, _ = c.file.WriteAt(encodeCount(c.count), 0) // a failure loses no data, and the next call writes again
}

// close does nothing if the file is not open.
func (c *commitCount) close() error {
	if err := errors.Join(c.file.Sync(), c.file.Close()); c.file != nil && !errors.Is(err, fs.ErrClosed) {
		return err
	}
	return nil
}
