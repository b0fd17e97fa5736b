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
const sweepChunk = 256

// A sweeper keeps up the ranks of the players whom viewers follow in one table.
// Any write may change any rank, so after one it looks them all up, as fast as
// the budget allows, and first those who scored.
type sweeper struct {
	room  *room
	key   sweepKey
	probe *cache.View // has no rows, and so a new readSet after every change to the table
	busy  atomic.Bool
	ctx   context.Context // ends when the last viewer has left
	end   context.CancelFunc

	// Guarded by the room.
	players map[string]*followed
	urgent  []*followed
	rest    []*followed   // of the sweep under way
	swept   *rank.ReadSet // that the sweep began at
	table   string        // the name of its rows
}

type sweepKey struct {
	table rank.Table
	gap   bool
}

// A followed is a player, and the viewers who follow them.
type followed struct {
	id      string
	frame   atomic.Pointer[[]byte]
	rank    rank.Rank
	viewers []*viewer
	urgent  bool
	readAt  *rank.ReadSet // the probe's when they were last looked up: while it stands, so does their rank
}

// follow is called with the room locked.
func (r *room) follow(v *viewer) {
	key := sweepKey{v.sub.View.Table, v.sub.Gap}
	s := r.tables[key]
	if s == nil {
		s = &sweeper{room: r, key: key, players: map[string]*followed{}}
		s.ctx, s.end = context.WithCancel(r.ctx)
		s.probe = r.hub.cache.View(r.board.Load(), &rank.View{Table: key.table})
		r.tables[key] = s
	}
	p := s.players[v.sub.Me]
	if p == nil {
		p = &followed{id: v.sub.Me}
		s.players[p.id] = p
		s.hurry(p)
		r.wake()
	}
	p.viewers = append(p.viewers, v)
	v.me.Store(p)
}

// unfollow is called with the room locked.
func (r *room) unfollow(v *viewer) {
	s, p := r.tables[sweepKey{v.sub.View.Table, v.sub.Gap}], v.me.Load()
	if p.viewers = slices.DeleteFunc(p.viewers, func(other *viewer) bool { return other == v }); len(p.viewers) == 0 {
		delete(s.players, p.id)
	}
	if len(s.players) == 0 {
		s.end()
		delete(r.tables, s.key)
	}
}

// hear puts first the players who have scored in the table. It is called with the room locked.
func (s *sweeper) hear(note *rank.Note) {
	if !note.Changed(s.table) {
		return
	}
	for player := range note.Mentioned() {
		s.hurry(s.players[string(player)])
	}
}

// hurry is called with the room locked.
func (s *sweeper) hurry(p *followed) {
	if p == nil {
		return
	}
	if p.readAt = nil; !p.urgent {
		p.urgent, s.urgent = true, append(s.urgent, p)
	}
}

func (s *sweeper) running() *atomic.Bool { return &s.busy }

func (s *sweeper) viewers() (viewers []*viewer) {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	for _, p := range s.players {
		viewers = append(viewers, p.viewers...)
	}
	return viewers
}

func (s *sweeper) look(b *rank.Board) (due bool, until time.Time) {
	reply := s.probe.Peek(b)
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	if reply == nil || !reply.ReadSet.SameState(s.swept) || len(s.urgent)+len(s.rest) > 0 {
		return true, until
	}
	return false, reply.ReadSet.Until
}

func (s *sweeper) run(b *rank.Board) error {
	reply, err := s.probe.Get(b)
	if err == nil && !reply.Stale {
		err = s.sweep(reply.ReadSet)
	}
	if err == nil && reply.Stale || rank.HasCode(err, rank.CodeUnavailable, rank.CodeOverloaded) {
		return errLater
	}
	return err
}

func (s *sweeper) sweep(readSet *rank.ReadSet) error {
	players := s.take(readSet)
	if len(players) == 0 {
		return nil
	}
	ids := make([]string, len(players))
	for i, p := range players {
		ids[i] = p.id
	}
	// Ranks have a share of their own, so that no number of filtered views can crowd them out.
	if !s.room.hub.lookUps.wait(s.ctx, len(ids), s.room.board.Load().ID, "ranks", s.anyCaller()) {
		return errLater
	}
	ranks, err := s.room.hub.host.Standings().Ranks(s.room.ctx, readSet.Slot, ids, s.key.gap)

	var told []*viewer
	s.room.mu.Lock()
	for i, p := range players {
		if err != nil {
			s.hurry(p)
		} else if r := ranks[i]; p.frame.Load() == nil || r.Rank != p.rank.Rank || r.Key != p.rank.Key {
			p.rank, told = r, append(told, p.viewers...)
			p.frame.Store(new(encodeMe(p.id, r)))
		}
	}
	s.room.mu.Unlock()
	flushEach(told)
	return err
}

// anyCaller picks whose turn a look-up takes, as [topic.anyCaller] does.
func (s *sweeper) anyCaller() string {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	for _, p := range s.players {
		return p.viewers[0].sub.Caller
	}
	return ""
}

// take returns the next players to look up. Those who scored never have a
// whole chunk, or they would starve those who are only overtaken.
func (s *sweeper) take(readSet *rank.ReadSet) []*followed {
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	if len(s.rest) == 0 && !readSet.SameState(s.swept) {
		s.swept, s.table = readSet, readSet.Slot.Rows(false).Name
		for _, p := range s.players {
			s.rest = append(s.rest, p)
		}
		slices.SortFunc(s.rest, func(a, b *followed) int { return strings.Compare(a.id, b.id) })
	}
	players := make([]*followed, 0, sweepChunk)
	add := func(p *followed) {
		if !readSet.SameState(p.readAt) {
			p.readAt, players = readSet, append(players, p)
		}
	}
	for ; len(s.urgent) > 0 && len(players) < sweepChunk-min(len(s.rest), sweepChunk/4); s.urgent = s.urgent[1:] {
		s.urgent[0].urgent = false
		add(s.urgent[0])
	}
	for ; len(s.rest) > 0 && len(players) < sweepChunk; s.rest = s.rest[1:] {
		add(s.rest[0])
	}
	return players
}
