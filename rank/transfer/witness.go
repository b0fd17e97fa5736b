package transfer

import (
	"context"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/trail"
)

// listenTimeout is how long the store may take to start passing on notices.
const listenTimeout = 3 * time.Second

var errMissed = fault.Overloaded.New("the node lost track of the board's changes, so the export could lack a player; try again")

// A witness hears at least the players who move in a table.
type witness = trail.Trails[map[string]bool]

// watch calls do once a witness is listening.
func watch(ctx context.Context, s store.Store, slot board.Slot, do func(*witness) error) error {
	table, shards := slot.Rows(false).Name, map[store.Shard]bool{}
	for shard := range slot.Board.Shards {
		shards[slot.Board.Target(shard).Shard] = true
	}
	w := trail.New(func(moved *map[string]bool, n *store.Notice, note *batch.Note) {
		if _, changed := n.Sizes[table]; !changed {
			return
		}
		if *moved == nil {
			*moved = map[string]bool{}
		}
		for player := range note.Mentioned() {
			(*moved)[string(player)] = true
		}
	})
	hear := func(n store.Notice) {
		if shards[n.Shard] {
			w.Hear(n)
		}
	}
	var listener sync.WaitGroup
	defer listener.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	listening := make(chan struct{})
	listener.Go(func() { s.Listen(ctx, hear, sync.OnceFunc(func() { close(listening) })) })
	select {
	case <-listening:
		return do(w)
	case <-time.After(listenTimeout):
		return batch.ErrOutOfDate
	}
}
