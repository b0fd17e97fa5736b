package changefeed

import (
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// readerPatience is how long a reply may be kept waiting for a notice.
	readerPatience = 500 * time.Millisecond

	// maxKept bounds the bytes that a watch holds: its notes, and linkSize for each notice.
	maxKept  = 2 << 20
	linkSize = 128
)

// A Watch tells one reader who moved in a table of a shard during a short listing.
// It keeps notes as they come, and decodes only those that Moved needs.
type Watch struct {
	Stop func()

	table string
	news  chan struct{}

	mu    sync.Mutex
	links map[store.Position]link // by where they lead
	kept  int
}

type link struct {
	previous store.Position
	note     []byte // nil if the table did not change
}

// Watch starts to keep notices, until Stop. Call it before the first read.
func (w *Feed) Watch(shard store.Shard, table store.Table) *Watch {
	watch := &Watch{table: table.Name, news: make(chan struct{}, 1), links: map[store.Position]link{}}
	watch.Stop = w.add(shard, &follower{heard: watch.hear}) // a watch finds its own gaps
	return watch
}

// hear takes notices in any order, and more than once.
func (w *Watch) hear(n store.Notice) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, known := w.links[n.Head.Position]; known || w.kept > maxKept {
		return
	}
	l := link{previous: n.Previous}
	if _, changed := n.Sizes[w.table]; changed {
		l.note = n.Note
	}
	w.links[n.Head.Position] = l
	w.kept += linkSize + len(l.note)
	select {
	case w.news <- struct{}{}:
	default:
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
		w.mu.Lock()
		l, heard := w.links[to]
		full := w.kept > maxKept
		w.mu.Unlock()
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
