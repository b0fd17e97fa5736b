package hub

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
)

// sweepChunk is how many players a sweeper looks up in one read.
const chunkSize = 256

// A sweeper keeps up the ranks of the players whom viewers follow in one table.
// Any write may change any rank, so after one it looks them all up, as fast as
// the budget allows, and first those who scored.
type rankTracker struct {
	boardHub *boardHub
	key      trackerKey
	probe    *cache.Item // has no rows, and so a new readSet after every change to the table
	busy     atomic.Bool
	ctx      context.Context // ends when the last viewer has left
	cancel   context.CancelFunc

	// Guarded by the room.
	players   map[string]*trackedPlayer
	priority  []*trackedPlayer
	remaining []*trackedPlayer // of the sweep under way
	passStart *rank.ReadSet    // that the sweep began at
	table     string           // the name of its rows
}

type trackerKey struct {
	table rank.Table
	gap   bool
}

// A followed is a player, and the viewers who follow them.
type trackedPlayer struct {
	id          string
	message     atomic.Pointer[[]byte]
	rank        rank.Rank
	viewers     []*viewer
	hasPriority bool
	readAt      *rank.ReadSet // the probe's when they were last looked up: while it stands, so does their rank
}

// follow is called with the room locked.
func (bh *boardHub) track(v *viewer) {
	key := trackerKey{v.sub.View.Table, v.sub.Gap}
	t := bh.trackers[key]
	if t == nil {
		t = &rankTracker{boardHub: bh, key: key, players: map[string]*trackedPlayer{}}
		t.ctx, t.cancel = context.WithCancel(bh.ctx)
		t.probe = bh.hub.cache.Lookup(bh.board.Load(), &rank.View{Table: key.table})
		bh.trackers[key] = t
	}
	p := t.players[v.sub.Me]
	if p == nil {
		p = &trackedPlayer{id: v.sub.Me}
		t.players[p.id] = p
		t.prioritize(p)
		bh.wake()
	}
	p.viewers = append(p.viewers, v)
	v.me.Store(p)
}

// unfollow is called with the room locked.
func (bh *boardHub) untrack(v *viewer) {
	t, p := bh.trackers[trackerKey{v.sub.View.Table, v.sub.Gap}], v.me.Load()
	if p.viewers = slices.DeleteFunc(p.viewers, func(other *viewer) bool { return other == v }); len(p.viewers) == 0 {
		delete(t.players, p.id)
	}
	if len(t.players) == 0 {
		t.cancel()
		delete(bh.trackers, t.key)
	}
}

// hear puts first the players who have scored in the table. It is called with the room locked.
func (t *rankTracker) onChange(note *rank.Note) {
	if !note.Changed(t.table) {
		return
	}
	for player := range note.Mentioned() {
		t.prioritize(t.players[string(player)])
	}
}

// hurry is called with the room locked.
func (t *rankTracker) prioritize(p *trackedPlayer) {
	if p == nil {
		return
	}
	if p.readAt = nil; !p.hasPriority {
		p.hasPriority, t.priority = true, append(t.priority, p)
	}
}

func (t *rankTracker) running() *atomic.Bool { return &t.busy }

func (t *rankTracker) viewers() (viewers []*viewer) {
	t.boardHub.mu.Lock()
	defer t.boardHub.mu.Unlock()
	for _, p := range t.players {
		viewers = append(viewers, p.viewers...)
	}
	return viewers
}

func (t *rankTracker) check(b *rank.Board) (due bool, until time.Time) {
	reply := t.probe.Peek(b)
	t.boardHub.mu.Lock()
	defer t.boardHub.mu.Unlock()
	if reply == nil || !reply.ReadSet.SameState(t.passStart) || len(t.priority)+len(t.remaining) > 0 {
		return true, until
	}
	return false, reply.ReadSet.Until
}

func (t *rankTracker) update(b *rank.Board) error {
	reply, err := t.probe.Get(b)
	if err == nil && !reply.Stale {
		err = t.lookUpChunk(reply.ReadSet)
	}
	if err == nil && reply.Stale || rank.HasCode(err, rank.CodeUnavailable, rank.CodeOverloaded) {
		return errRetryLater
	}
	return err
}

func (t *rankTracker) lookUpChunk(readSet *rank.ReadSet) error {
	players := t.nextChunk(readSet)
	if len(players) == 0 {
		return nil
	}
	ids := make([]string, len(players))
	for i, p := range players {
		ids[i] = p.id
	}
	// Ranks have a share of their own, so that no number of filtered views can crowd them out.
	if !t.boardHub.hub.lookUpLimiter.wait(t.ctx, len(ids), t.boardHub.board.Load().ID, "ranks", t.anyCaller()) {
		return errRetryLater
	}
	ranks, err := t.boardHub.hub.host.Standings().Ranks(t.boardHub.ctx, readSet.Slot, ids, t.key.gap)

	var changed []*viewer
	t.boardHub.mu.Lock()
	for i, p := range players {
		if err != nil {
			t.prioritize(p)
		} else if r := ranks[i]; p.message.Load() == nil || r.Rank != p.rank.Rank || r.Key != p.rank.Key {
			p.rank, changed = r, append(changed, p.viewers...)
			p.message.Store(new(encodeMe(p.id, r)))
		}
	}
	t.boardHub.mu.Unlock()
	flushEach(changed)
	return err
}

// anyCaller picks whose turn a look-up takes, as [topic.anyCaller] does.
func (t *rankTracker) anyCaller() string {
	t.boardHub.mu.Lock()
	defer t.boardHub.mu.Unlock()
	for _, p := range t.players {
		return p.viewers[0].sub.Caller
	}
	return ""
}

// take returns the next players to look up. Those who scored never have a
// whole chunk, or they would starve those who are only overtaken.
func (t *rankTracker) nextChunk(readSet *rank.ReadSet) []*trackedPlayer {
	t.boardHub.mu.Lock()
	defer t.boardHub.mu.Unlock()
	if len(t.remaining) == 0 && !readSet.SameState(t.passStart) {
		t.passStart, t.table = readSet, readSet.Slot.Rows(false).Name
		for _, p := range t.players {
			t.remaining = append(t.remaining, p)
		}
		slices.SortFunc(t.remaining, func(a, b *trackedPlayer) int { return strings.Compare(a.id, b.id) })
	}
	players := make([]*trackedPlayer, 0, chunkSize)
	add := func(p *trackedPlayer) {
		if !readSet.SameState(p.readAt) {
			p.readAt, players = readSet, append(players, p)
		}
	}
	for ; len(t.priority) > 0 && len(players) < chunkSize-min(len(t.remaining), chunkSize/4); t.priority = t.priority[1:] {
		t.priority[0].hasPriority = false
		add(t.priority[0])
	}
	for ; len(t.remaining) > 0 && len(players) < chunkSize; t.remaining = t.remaining[1:] {
		add(t.remaining[0])
	}
	return players
}
