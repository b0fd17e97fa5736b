package hub

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
)

// A Route chooses a subscription's Key and Source by one player's fields, such as their group. Viewers whose routes
// choose the same key share a topic, and a viewer moves to another topic when the choice changes.
type Route struct {
	Player string

	// Trigger is the name that an op passes to Tx.ReportChange when it may change the choice. It stands for this player
	// alone. The choice is also made again in each new period, and after a change of settings.
	Trigger string

	// Choose gets the player's fields in the table of the subscription's View.
	Choose func(rank.Fields) (key string, source cache.Source)
}

// chooseFirst sets the Key and Source with which a subscription that has a Route begins.
func (h *Hub) chooseFirst(ctx context.Context, b *rank.Board, sub *Subscription) error {
	slot, err := sub.View.Find(b, h.host.Now())
	if err != nil {
		return err
	}
	fields, err := h.host.PlayerFields(ctx, slot, sub.Route.Player)
	if err == nil {
		sub.Key, sub.Source = sub.Route.Choose(fields[0])
	}
	return err
}

// A router keeps the viewers who have a Route in one table on the right topics. Unlike a rankTracker, it does nothing for
// most writes.
type router struct {
	boardHub *boardHub
	table    rank.Table
	busy     atomic.Bool
	ctx      context.Context // ends when the last viewer has left
	cancel   context.CancelFunc

	// probe is a page that no write evicts. So it gets a new ReadSet only for a new period, new settings or a lost notice.
	probe   *cache.Item
	readSet *rank.ReadSet // only check and update use it, and they never overlap

	// Guarded by boardHub.mu. Both are by Trigger.
	members map[string][]*viewer
	pending map[string]struct{} // to be looked up
}

// route adds a viewer to the router of their table. The caller must hold bh.mu.
func (bh *boardHub) route(v *viewer) {
	table, trigger := v.sub.View.Table, v.sub.Route.Trigger
	r := bh.routers[table]
	if r == nil {
		r = &router{boardHub: bh, table: table, members: map[string][]*viewer{}, pending: map[string]struct{}{}}
		r.ctx, r.cancel = context.WithCancel(bh.ctx)
		r.probe = bh.hub.cache.NewItem(r.readProbe)
		bh.routers[table] = r
	}
	r.members[trigger] = append(r.members[trigger], v)
	r.pending[trigger] = struct{}{} // the choice may have changed since chooseFirst
	bh.wake()
}

// unroute undoes route. The caller must hold bh.mu.
func (bh *boardHub) unroute(v *viewer) {
	r, trigger := bh.routers[v.sub.View.Table], v.sub.Route.Trigger
	r.members[trigger] = slices.DeleteFunc(r.members[trigger], func(other *viewer) bool { return other == v })
	if len(r.members[trigger]) == 0 {
		delete(r.members, trigger)
		delete(r.pending, trigger)
	}
	if len(r.members) == 0 {
		r.cancel()
		delete(bh.routers, r.table)
	}
}

func (r *router) readProbe(ctx context.Context, b *rank.Board) (*rank.Page, error) {
	page, err := r.boardHub.hub.host.Standings().Page(ctx, b, &rank.View{Table: r.table})
	if err == nil {
		page.DependOn()
	}
	return page, err
}

// onChange queues the triggers that a commit reported. The caller must hold boardHub.mu.
func (r *router) onChange(note *rank.Note) {
	for _, change := range note.Tables {
		r.queue(change.Table)
	}
}

// queue has a trigger's player looked up, if they have viewers. The caller must hold boardHub.mu.
func (r *router) queue(trigger string) {
	if r.members[trigger] != nil {
		r.pending[trigger] = struct{}{}
	}
}

func (r *router) running() *atomic.Bool { return &r.busy }

func (r *router) viewers() []*viewer {
	r.boardHub.mu.Lock()
	defer r.boardHub.mu.Unlock()
	return slices.Concat(slices.Collect(maps.Values(r.members))...)
}

func (r *router) check(b *rank.Board) (due bool, until time.Time) {
	reply := r.probe.Peek(b)
	if reply == nil {
		return true, until
	}
	r.boardHub.mu.Lock()
	defer r.boardHub.mu.Unlock()
	return len(r.pending) > 0, reply.ReadSet.Until
}

func (r *router) update(b *rank.Board) error {
	reply, err := r.probe.Get(b)
	if err == nil && !reply.Stale {
		err = r.lookUp(b, r.nextChunk(reply.ReadSet))
	}
	if err == nil && reply.Stale || isOutage(err) {
		return errRetryLater
	}
	return err
}

// nextChunk takes some pending triggers, and returns the viewers of each. If the probe has been read again, all are pending.
func (r *router) nextChunk(readSet *rank.ReadSet) (chunk [][]*viewer) {
	r.boardHub.mu.Lock()
	defer r.boardHub.mu.Unlock()
	if readSet != r.readSet {
		r.readSet = readSet
		for trigger := range r.members {
			r.queue(trigger)
		}
	}
	for trigger := range r.pending {
		delete(r.pending, trigger)
		if chunk = append(chunk, slices.Clone(r.members[trigger])); len(chunk) == chunkSize {
			break
		}
	}
	return chunk
}

// lookUp reads the fields of a chunk's players, and moves their viewers. If it cannot, it queues them again.
func (r *router) lookUp(b *rank.Board, chunk [][]*viewer) error {
	if len(chunk) == 0 {
		return nil
	}
	hub, players := r.boardHub.hub, make([]string, len(chunk))
	for i, viewers := range chunk {
		players[i] = viewers[0].sub.Route.Player
	}
	var fields []rank.Fields
	err := errRetryLater
	if hub.lookUpLimiter.wait(r.ctx, len(players), b.ID, "ranks", chunk[0][0].sub.Caller) {
		fields, err = hub.host.PlayerFields(r.boardHub.ctx, r.readSet.Slot, players...)
	}
	if err != nil {
		r.boardHub.mu.Lock()
		defer r.boardHub.mu.Unlock()
		for _, viewers := range chunk {
			r.queue(viewers[0].sub.Route.Trigger)
		}
		return err
	}
	for i, viewers := range chunk {
		for _, v := range viewers {
			key, source := v.sub.Route.Choose(fields[i])
			if hub.move(b, v, &Subscription{View: v.sub.View, Key: key, Source: source}) {
				v.flush()
			}
		}
	}
	return nil
}
