package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// PeekFolder returns a read-only copy of one shard in a data folder, which a
// server may be using. It creates nothing. If the folder, its data or the shard
// does not exist, the error matches [fs.ErrNotExist].
func PeekFolder(ctx context.Context, dir string, shard store.Shard) (store.Store, error) {
	copied, err := Place{Folder: dir}.peek(ctx, shard)
	if err != nil {
		return nil, fmt.Errorf("data folder %q: %w", dir, err)
	}
	return copied, nil
}

// PeekDatabase is like [PeekFolder], for a database address as for [Open].
func PeekDatabase(ctx context.Context, address string, shard store.Shard) (store.Store, error) {
	return Place{Database: address}.peek(ctx, shard)
}

func (p Place) peek(ctx context.Context, shard store.Shard) (store.Store, error) {
	var copied readOnly
	err := p.inspect(ctx, func(t *Tx, shards []shardRow) (err error) {
		i := slices.IndexFunc(shards, func(s shardRow) bool { return s.name == shard })
		if i < 0 {
			return fmt.Errorf("shard %s: %w", shard, fs.ErrNotExist)
		}
		copied.reader, err = restore(t, shards[i:i+1])
		return err
	})
	if err != nil {
		return nil, err
	}
	return copied, nil
}

var errReadOnly = errors.New("this is a read-only copy of the data")

type readOnly struct{ reader }

func (readOnly) Commit(context.Context, store.Shard, store.Batch) (store.Receipt, error) {
	return store.Receipt{}, errReadOnly
}

func (readOnly) Destroy(context.Context, store.Shard) error { return errReadOnly }
