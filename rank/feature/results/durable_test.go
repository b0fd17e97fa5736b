package results_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/memstore"
)

// A journalledStore is like Redis in front of a database. While the database is down, reads work and no commit is confirmed.
type journalledStore struct {
	store.Store
	isDown atomic.Bool
}

func (s *journalledStore) Commit(ctx context.Context, shard store.Shard, batch store.Batch) (store.Receipt, error) {
	if s.isDown.Load() {
		return store.Receipt{}, errors.New("the database is down")
	}
	return s.Store.Commit(ctx, shard, batch)
}

func TestNoSealOrEventIsActedOnUntilTheStoreConfirmsIt(t *testing.T) {
	t.Parallel()
	s, ctx := &journalledStore{Store: memstore.New()}, t.Context()
	n := newNode(t, s, `{"shards":2,"windows":[{`+daily+`}]}`)
	n.score("A9 B5")
	n.wait(day)
	b, err := n.LoadBoard(ctx, "game")
	require.NoError(t, err)

	s.isDown.Store(true)
	assert.Equal(t, "1 A 9, 2 B 5", n.rows(monday))
	_, err = n.Seal(ctx, b.Windows[0])
	assert.Error(t, err, "the recorder would copy rows that a crash can undo")
	_, err = n.feed.Read(ctx, "game", "", 0)
	assert.Error(t, err, "a consumer would have an id that a crash can give to another event")

	s.isDown.Store(false)
	assert.Len(t, n.events(), 1)
}
