package sqlstore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ErrInUse refuses a data folder that another process has open.
var ErrInUse = errors.New("another server is using it: stop that one, give this one its own folder with --data, or run both on one Redis with --redis")

var errSourceInUse = errors.New("a server is using it, and the scores that it takes from now on would be left behind: stop it first, or make a backup with --to-data")

const lockFile = "rankcast.lock"

// lockFolder creates a folder if needed, and locks it against other processes.
func lockFolder(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if !wasLocked(dir) {
		if err := createCommitCount(dir); err != nil {
			return nil, err
		}
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o600))
	if taken, err := lock.TryLock(); !taken {
		return nil, cmp.Or(err, ErrInUse)
	}
	return lock, nil
}

// wasLocked reports whether a server or a copy has ever used a folder.
func wasLocked(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, lockFile))
	return err == nil
}

// lockFolderShared keeps servers out of a folder. It creates nothing, so the folder may be read-only.
func lockFolderShared(dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	if taken, err := lock.TryRLock(); !taken && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("data folder %q: %w", dir, cmp.Or(err, errSourceInUse))
	}
	return lock, nil
}
