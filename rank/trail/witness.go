package trail

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// readerPatience is how long a reply may be kept waiting for a notice.
	readerPatience = 500 * time.Millisecond

	// maxKept bounds the bytes that a watch holds: its notes, and linkSize for each notice.
	maxKept  = 2 << 20
	linkSize = 128
)

// A Witness tells any number of readers who moved while they read, from one listener.
// It keeps nothing of a shard that nobody watches. Its methods may be called at once.
type Witness struct {
	needed chan struct{}

	mu      sync.Mutex
	watches map[store.Shard][]*Watch
}

// A Watch is one reader's interest in a table of a shard.
type Watch struct {
	witness *Witness
	shard   store.Shard
	table   string
	news    chan struct{}

	// Under the witness's lock.
	links map[store.Position]link // by where they lead
	kept  int
}

type link struct {
	previous store.Position
	note     []byte // nil if the table did not change
}

// NewWitness returns a witness, which hears nothing until it is Run.
func NewWitness() *Witness {
	return &Witness{needed: make(chan struct{}, 1), watches: map[store.Shard][]*Watch{}}
}

// Run listens until ctx ends, from the first Watch on: a node that lists nothing pays nothing.
func (w *Witness) Run(ctx context.Context, s store.Store) {
	select {
	case <-w.needed:
		s.Listen(ctx, w.Hear, func() {}) // a watch finds its own gaps
	case <-ctx.Done():
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Hear takes notices in any order, and more than once.
func (w *Witness) Hear(n store.Notice) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, watch := range w.watches[n.Shard] {
		if _, known := watch.links[n.Head.Position]; known || watch.kept > maxKept {
			continue
		}
		l := link{previous: n.Previous}
		if _, changed := n.Sizes[watch.table]; changed {
			l.note = n.Note
		}
		watch.links[n.Head.Position] = l
		watch.kept += linkSize + len(l.note)
		signal(watch.news)
	}
}

// Watch starts to keep notices, until Stop. Call it before the first read.
func (w *Witness) Watch(shard store.Shard, table store.Table) *Watch {
	signal(w.needed)
	watch := &Watch{witness: w, shard: shard, table: table.Name, news: make(chan struct{}, 1), links: map[store.Position]link{}}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watches[shard] = append(w.watches[shard], watch)
	return watch
}

// Stop ends a watch.
func (w *Watch) Stop() {
	w.witness.mu.Lock()
	defer w.witness.mu.Unlock()
	all := w.witness.watches
	if all[w.shard] = slices.DeleteFunc(all[w.shard], func(other *Watch) bool { return other == w }); len(all[w.shard]) == 0 {
		delete(all, w.shard)
	}
}

// Moved returns at least the players whose rows changed from one position to a later
// one, if whole. It is not when a notice was lost, too much was heard, or the store was rolled back.
func (w *Watch) Moved(from, to store.Position) (players map[string]bool, whole bool) {
	players = map[string]bool{}
	for timeout := time.After(readerPatience); to.Version > from.Version; {
		l, ok := w.await(to, timeout)
		if !ok {
			return players, false
		}
		if to = l.previous; l.note == nil {
			continue
		}
		note, err := batch.DecodeNote(l.note)
		if err != nil {
			return players, false
		}
		for player := range note.Mentioned() {
			players[string(player)] = true
		}
	}
	return players, to == from
}

func (w *Watch) await(to store.Position, timeout <-chan time.Time) (link, bool) {
	for {
		w.witness.mu.Lock()
		l, heard := w.links[to]
		full := w.kept > maxKept
		w.witness.mu.Unlock()
		if heard || full {
			return l, heard
		}
		select {
		case <-w.news:
		case <-timeout:
			return l, false
		}
	}
}
