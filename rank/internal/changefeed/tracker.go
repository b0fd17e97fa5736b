package changefeed

import (
	"context"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// A tracker decodes its notices once they take flushBytes, and drops further ones at maxBytes.
	flushBytes = 1 << 20
	maxBytes   = 8 << 20

	// noticeBytes is about how much memory a notice takes, without its note.
	noticeBytes = 128
)

// Changes say whose rows changed in a table between a reader's first read and its last.
type Changes struct {
	// Players may also have some whose rows did not change.
	Players PlayerSet

	// Complete is false if players may be missing: a notice was lost or dropped, or the store was rolled back.
	Complete bool
}

// A Tracker finds the Changes to some tables of a shard while one goroutine reads them in several parts.
// Each notice names the position before it, so a lost notice shows as a break in that chain.
// Notices are decoded only if the shard changed between the reads.
type Tracker struct {
	Stop func()

	tables  []store.Table
	timeout time.Duration
	arrived chan struct{}

	// Only the reader uses these. The changes go up to checked, and last is the position of the latest read.
	changes       Changes
	checked, last store.Position

	mu      sync.Mutex
	notices map[store.Position]notice // by the position that each leads to
	bytes   int
}

type notice struct {
	previous store.Position
	note     []byte // nil if the table did not change
}

// Track collects a shard's notices until Stop. Call it before the first read.
// A notice counts as lost once the tracker has waited for it for the timeout.
func (f *Feed) Track(shard store.Shard, table store.Table, timeout time.Duration, more ...store.Table) *Tracker {
	t := &Tracker{
		tables: append([]store.Table{table}, more...), timeout: timeout, arrived: make(chan struct{}, 1),
		changes: Changes{Complete: true}, notices: map[store.Position]notice{},
	}
	t.Stop = f.add(shard, &follower{onNotice: t.receive})
	return t
}

// receive takes notices in any order, and more than once.
func (t *Tracker) receive(n store.Notice) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, known := t.notices[n.Head.Position]; known || t.bytes > maxBytes {
		return
	}
	kept := notice{previous: n.Previous}
	for _, table := range t.tables {
		if _, changed := n.Sizes[table.Name]; changed {
			kept.note = n.Note
		}
	}
	t.notices[n.Head.Position] = kept
	t.bytes += noticeBytes + len(kept.note)
	select {
	case t.arrived <- struct{}{}:
	default:
	}
}

// Observe takes the shard's position at each read. It frees the notices
// up to there if they take much memory, so a reader may go on for any length of time.
func (t *Tracker) Observe(ctx context.Context, position store.Position) {
	if t.last = position; t.checked == (store.Position{}) {
		t.checked = position
	}
	t.mu.Lock()
	large := t.bytes > flushBytes
	t.mu.Unlock()
	if large {
		t.Changes(ctx)
	}
}

// Changes waits for the notices up to the last position that was observed, and returns all changes since the first.
func (t *Tracker) Changes(ctx context.Context) Changes {
	if t.last != t.checked && !t.followChain(ctx) {
		t.changes.Complete = false
	}
	t.checked = t.last

	t.mu.Lock()
	defer t.mu.Unlock()
	for position, n := range t.notices {
		if position.Version <= t.checked.Version {
			delete(t.notices, position)
			t.bytes -= noticeBytes + len(n.note)
		}
	}
	return t.changes
}

// TakePlayers removes and returns the players that were found so far, if there are at least so many. Changes then lacks them.
func (t *Tracker) TakePlayers(least int) (taken PlayerSet) {
	if t.changes.Players.Len() >= least {
		taken, t.changes.Players = t.changes.Players, PlayerSet{}
	}
	return taken
}

// followChain goes back through the notices from last, adds their players, and reports whether it got to checked.
func (t *Tracker) followChain(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	position := t.last
	for position.Version > t.checked.Version {
		n, ok := t.await(ctx, position)
		if !ok {
			return false
		}
		if position = n.previous; n.note == nil {
			continue
		}
		note, err := batch.DecodeNote(n.note)
		if err != nil {
			return false
		}
		for player := range note.MovedPlayers() {
			t.changes.Players.Add(player)
		}
	}
	return position == t.checked
}

// await returns the notice that leads to a position, unless there is no room for it or ctx ends first.
func (t *Tracker) await(ctx context.Context, position store.Position) (notice, bool) {
	for {
		t.mu.Lock()
		n, received := t.notices[position]
		full := t.bytes > maxBytes
		t.mu.Unlock()
		if received || full {
			return n, received
		}
		select {
		case <-t.arrived:
		case <-ctx.Done():
			return n, false
		}
	}
}
