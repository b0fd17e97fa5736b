package hub

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
)

// chunkSize is how many look-ups go in one read from the store, and localChunkSize in one from the node's copy of the board.
const chunkSize, localChunkSize = 256, 1024

// A rankTracker keeps up to date the ranks of the `me=` players in one table. Any write may change any rank, so after a
// write it makes a pass over all its players, as fast as the limiter allows. Players who scored have priority.
type rankTracker struct {
	boardHub *boardHub
	key      trackerKey
	probe    *cache.Item            // a page with no rows, which gets a new ReadSet after every change to the table
	fields   map[string]*fieldProbe // by window
	busy     atomic.Bool
	ctx      context.Context // ends when the last viewer has left
	cancel   context.CancelFunc

	// Guarded by boardHub.mu.
	players   map[string]*trackedPlayer
	priority  []*trackedPlayer
	remaining []*trackedPlayer // the players left in the current pass
	passStart version          // of the table when the pass began
	passedAt  time.Time        // when the pass began
	others    int              // counts the changes outside the table: to how a neighbour looks, or to the players' fields
	tables    []string         // the names in the store of the tables of ranked and of unranked players
}

type trackerKey struct {
	table  rank.Table
	gap    bool
	around int
}

func trackerKeyOf(sub *Subscription) trackerKey {
	return trackerKey{sub.View.Table, sub.Gap, sub.Around}
}

// cost is how many look-ups one player counts as. The rows around them cost what a filtered view of that size does.
func (k trackerKey) cost() int {
	if k.around == 0 {
		return 1
	}
	return 2 + 2*k.around/10
}

// A version identifies a state of a tracker's table. What was looked up stays valid until it changes.
type version struct {
	readSet *rank.ReadSet // the probe's
	others  int
}

func (v version) same(other version) bool {
	return v.others == other.others && v.readSet.SameState(other.readSet)
}

// A trackedPlayer is a player, and the viewers who named them in `me=`.
type trackedPlayer struct {
	id          string
	state       atomic.Pointer[meState]
	viewers     []*viewer
	hasPriority bool
	readAt      version // at the last look-up
}

// track adds a viewer's player to the tracker of their table. The caller must hold bh.mu.
func (bh *boardHub) track(v *viewer) {
	key := trackerKeyOf(&v.sub)
	t := bh.trackers[key]
	if t == nil {
		t = &rankTracker{boardHub: bh, key: key, fields: map[string]*fieldProbe{}, players: map[string]*trackedPlayer{}}
		t.ctx, t.cancel = context.WithCancel(bh.ctx)
		t.probe = bh.hub.cache.Lookup(bh.board.Load(), &rank.View{Table: key.table})
		bh.trackers[key] = t
	}
	p := t.players[v.sub.Me]
	if p == nil {
		p = &trackedPlayer{id: v.sub.Me}
		t.players[p.id] = p
		t.givePriority(p)
		bh.wake()
	}
	p.viewers = append(p.viewers, v)
	v.me.Store(p)
}

// untrack undoes track. The caller must hold bh.mu.
func (bh *boardHub) untrack(v *viewer) {
	t, p := bh.trackers[trackerKeyOf(&v.sub)], v.me.Load()
	if p.viewers = slices.DeleteFunc(p.viewers, func(other *viewer) bool { return other == v }); len(p.viewers) == 0 {
		delete(t.players, p.id)
	}
	if len(t.players) == 0 {
		t.cancel()
		delete(bh.trackers, t.key)
	}
}

// onChange gives priority to the players whom a commit renamed, or changed in the table. The caller must hold boardHub.mu.
func (t *rankTracker) onChange(note *rank.Note) {
	for _, player := range note.Invalidated {
		t.givePriority(t.players[player])
	}
	if t.key.around > 0 && len(note.Invalidated) > 0 {
		t.others++
	}
	if !slices.ContainsFunc(t.tables, note.Changed) {
		return
	}
	for player := range note.MovedPlayers() {
		t.givePriority(t.players[string(player)])
	}
}

// givePriority queues a player, if not nil, ahead of the current pass. The caller must hold boardHub.mu.
func (t *rankTracker) givePriority(p *trackedPlayer) {
	if p == nil {
		return
	}
	if p.readAt = (version{}); !p.hasPriority {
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
	if reply == nil {
		return true, until
	}
	due, until = t.checkFields(b, reply.ReadSet.Until)
	t.boardHub.mu.Lock()
	defer t.boardHub.mu.Unlock()
	if !(version{reply.ReadSet, t.others}).same(t.passStart) {
		wait := t.boardHub.waitAfter(t.passedAt)
		due, until = due || wait <= 0, rank.Earliest(until, t.boardHub.hub.host.Now().Add(wait))
	}
	return due || len(t.priority)+len(t.remaining) > 0, until
}

func (t *rankTracker) update(b *rank.Board) error {
	reply, err := t.probe.Get(b)
	if err == nil {
		err = t.noteFieldChanges(b)
	}
	if err == nil && !reply.Stale {
		err = t.lookUpChunk(reply.ReadSet)
	}
	if err == nil && reply.Stale || isOutage(err) {
		return errRetryLater
	}
	return err
}

func (t *rankTracker) lookUpChunk(readSet *rank.ReadSet) error {
	hub, ctx := t.boardHub.hub, rank.WithLocalReads(t.boardHub.ctx)
	limiter, size := hub.lookUpLimiter, chunkSize
	if hub.host.Standings().IsLocal(ctx, readSet.Slot.Board) {
		limiter, size = hub.localLookUpLimiter, localChunkSize
	}
	players := t.nextChunk(readSet, size/t.key.cost())
	if len(players) == 0 {
		return nil
	}
	ids := make([]string, len(players))
	for i, p := range players {
		ids[i] = p.id
	}
	// Ranks have their own share of the limiter, so that filtered views cannot starve them.
	if !limiter.wait(t.ctx, len(ids)*t.key.cost(), t.boardHub.board.Load().ID, "ranks", t.anyCaller()) {
		return errRetryLater
	}
	followed, err := hub.host.Standings().Follow(ctx, readSet.Slot, ids, t.key.gap, t.key.around)
	var fields []rank.Fields
	if err == nil {
		fields, err = hub.host.PlayerFields(ctx, readSet.Slot, ids...)
	}

	var changed []*viewer
	t.boardHub.mu.Lock()
	for i, p := range players {
		if err != nil {
			t.givePriority(p)
		} else if old := p.state.Load(); old == nil || !old.Same(&followed[i]) || !maps.Equal(old.fields, fields[i]) {
			changed = append(changed, p.viewers...)
			p.state.Store(newMeState(followed[i], fields[i], t.key.around > 0))
		}
	}
	t.boardHub.mu.Unlock()
	if t.key.around > 0 {
		for _, v := range changed {
			hub.countAround(v, v.newestMe())
		}
	}
	flushEach(changed)
	return err
}

// anyCaller picks the caller whose share of the limiter pays for a look-up.
func (t *rankTracker) anyCaller() string {
	t.boardHub.mu.Lock()
	defer t.boardHub.mu.Unlock()
	for _, p := range t.players {
		return p.viewers[0].sub.Caller
	}
	return ""
}

// nextChunk returns the next players to look up. It reserves a quarter of the chunk for the current pass, so that
// players who keep scoring cannot starve the others.
func (t *rankTracker) nextChunk(readSet *rank.ReadSet, size int) []*trackedPlayer {
	t.boardHub.mu.Lock()
	defer t.boardHub.mu.Unlock()
	now := version{readSet, t.others}
	if len(t.remaining) == 0 && !now.same(t.passStart) && t.boardHub.waitAfter(t.passedAt) <= 0 {
		t.passedAt = time.Now()
		t.passStart, t.tables = now, []string{readSet.Slot.Rows(false).Name, readSet.Slot.Unranked().Name}
		for _, p := range t.players {
			t.remaining = append(t.remaining, p)
		}
		slices.SortFunc(t.remaining, func(a, b *trackedPlayer) int { return strings.Compare(a.id, b.id) })
	}
	players := make([]*trackedPlayer, 0, size)
	add := func(p *trackedPlayer) {
		if !now.same(p.readAt) {
			p.readAt, players = now, append(players, p)
		}
	}
	for ; len(t.priority) > 0 && len(players) < size-min(len(t.remaining), size/4); t.priority = t.priority[1:] {
		t.priority[0].hasPriority = false
		add(t.priority[0])
	}
	for ; len(t.remaining) > 0 && len(players) < size; t.remaining = t.remaining[1:] {
		add(t.remaining[0])
	}
	return players
}
