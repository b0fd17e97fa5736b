package transfer

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// noticeTimeout is how long a notice may take before it counts as lost.
const noticeTimeout = 3 * time.Second

var errMissed = fault.Overloaded.New("the node lost track of the board's changes, so the export could lack a player; try again")

// A witness hears who moves in a table, and knows whether it heard everything.
type witness struct {
	table  string
	shards []store.Shard

	mu     sync.Mutex
	trails []trail
}

// A trail is an unbroken chain of one shard's notices.
type trail struct {
	from, to store.Position
	moved    map[string]bool // nil once it has been handed over
	grown    chan struct{}
}

// watch calls do once a witness is listening.
func watch(ctx context.Context, s store.Store, slot board.Slot, do func(*witness) error) error {
	w := &witness{table: slot.Rows(false).Name}
	for shard := range slot.Board.Shards {
		w.shards = append(w.shards, slot.Board.Target(shard).Shard)
		w.trails = append(w.trails, trail{moved: map[string]bool{}, grown: make(chan struct{}, 1)})
	}
	var listener sync.WaitGroup
	defer listener.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	listening := make(chan struct{})
	listener.Go(func() { s.Listen(ctx, w.hear, sync.OnceFunc(func() { close(listening) })) })
	select {
	case <-listening:
		return do(w)
	case <-time.After(noticeTimeout):
		return batch.ErrOutOfDate
	}
}

func (w *witness) hear(notice store.Notice) {
	shard := slices.Index(w.shards, notice.Shard)
	if shard < 0 {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	t := &w.trails[shard]
	if t.moved == nil {
		return
	}
	if notice.Previous != t.to {
		t.from = notice.Previous
	}
	t.to = notice.Head.Position
	if _, changed := notice.Sizes[w.table]; changed {
		note, err := batch.DecodeNote(notice.Note)
		if err != nil {
			t.from = t.to
		}
		for player := range note.Named() {
			t.moved[string(player)] = true
		}
	}
	select {
	case t.grown <- struct{}{}:
	default:
	}
}

// moved returns at least the players whose rows moved between two positions of a shard, or errMissed.
func (w *witness) moved(ctx context.Context, shard int, first, last store.Position) (map[string]bool, error) {
	for timeout := time.After(noticeTimeout); ; {
		w.mu.Lock()
		t := w.trails[shard]
		heard := first == last || t.to.Version >= last.Version
		if heard {
			w.trails[shard].moved = nil
		}
		w.mu.Unlock()

		switch {
		case first == last:
			return nil, nil
		case heard && t.from.Version <= first.Version && first.Version < last.Version:
			return t.moved, nil
		case heard:
			return nil, errMissed
		}
		select {
		case <-t.grown:
		case <-timeout:
			return nil, errMissed
		case <-ctx.Done():
			return nil, errCalledOff
		}
	}
}
