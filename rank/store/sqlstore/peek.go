package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// Peek returns a read-only copy of one shard of a place, which a server may be using. It creates
// nothing. If the place, its data or the shard does not exist, the error matches [fs.ErrNotExist].
func Peek(ctx context.Context, p Place, shard store.Shard) (store.Store, error) {
	var copied readOnly
	err := p.inspect(ctx, func(t *Tx, shards []shardRow) (err error) {
		i := slices.IndexFunc(shards, func(s shardRow) bool { return s.name == shard })
		if i < 0 {
			return fmt.Errorf("shard %s: %w", shard, fs.ErrNotExist)
		}
		copied.reader, err = restore(t, shards[i:i+1])
		return err
	})
	if err != nil && p.Folder != "" {
		err = fmt.Errorf("data folder %q: %w", p.Folder, err)
	}
	return copied, err
}

var errReadOnly = errors.New("this is a read-only copy of the data")

type readOnly struct{ reader }

func (readOnly) Commit(context.Context, store.Shard, store.Batch) (store.Receipt, error) {
	return store.Receipt{}, errReadOnly
}

func (readOnly) Destroy(context.Context, store.Shard) error { return errReadOnly }
