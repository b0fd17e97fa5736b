package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/rankcast/rankcast/rank/store"
)

// PeekFolder returns a read-only copy of one shard in a data folder, which a
// server may be using. It creates nothing. If the folder, its data or the shard
// does not exist, the error matches [fs.ErrNotExist].
func PeekFolder(ctx context.Context, dir string, shard store.Shard) (store.Store, error) {
	var copied readOnly
	err := peek(ctx, filepath.Join(dir, databaseFile), func(t txn) error {
		shards, err := t.shardNamed(shard)
		if err != nil {
			return err
		}
		if len(shards) == 0 {
			return fmt.Errorf("shard %s: %w", shard, fs.ErrNotExist)
		}
		copied.reader, err = restore(t, shards)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("data folder %q: %w", dir, err)
	}
	return copied, nil
}

var errReadOnly = errors.New("this is a read-only copy of the data folder")

type readOnly struct{ reader }

func (readOnly) Commit(context.Context, store.Shard, store.Batch) (store.Receipt, error) {
	return store.Receipt{}, errReadOnly
}

func (readOnly) Destroy(context.Context, store.Shard) error { return errReadOnly }
