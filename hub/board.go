package hub

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// minInterval is the shortest time between two checks of a board's topics. Changes within it are merged.
	minInterval = 10 * time.Millisecond

	// maxInterval is the longest time between two checks, so that changes which the cache finds by polling reach
	// viewers.
	maxInterval = 400 * time.Millisecond

	// A topic's pushes, and a rank tracker's passes, are pausePerViewer apart for each of the board's viewers, up to maxPause.
	// Otherwise a busy board would send a thousand viewers 40 frames a second each, and take a whole core from its writes.
	pausePerViewer, maxPause = 250 * time.Microsecond, 100 * time.Millisecond
)

// A boardHub holds the topics and rank trackers of one board, and has one goroutine that keeps them up to date.
type boardHub struct {
	hub    *Hub
	ctx    context.Context
	cancel context.CancelFunc
	woken  chan struct{}
	board  atomic.Pointer[rank.Board]

	settings    atomic.Pointer[[]byte] // the frame with the board's settings
	viewerCount atomic.Int64

	mu        sync.Mutex // also guards each topic's members and each tracker's players
	topics    map[string]*topic
	trackers  map[trackerKey]*rankTracker
	summaries map[summaryKey]*summary
	routers   map[rank.Table]*router
}

// An updater is a topic, a rankTracker, a summary or a router.
type updater interface {
	// check does whatever needs no read from the store, and reports whether update is due. If not, until is when the
	// passing of time may make it due, or zero.
	check(*rank.Board) (due bool, until time.Time)
	update(*rank.Board) error
	running() *atomic.Bool
	viewers() []*viewer
}

// addBoardHub starts the hub of a board. The caller must hold h.mu.
func (h *Hub) addBoardHub(b *rank.Board) *boardHub {
	bh := &boardHub{hub: h, woken: make(chan struct{}, 1), topics: map[string]*topic{}, trackers: map[trackerKey]*rankTracker{}}
	bh.ctx, bh.cancel = context.WithCancel(context.Background())
	bh.summaries, bh.routers = map[summaryKey]*summary{}, map[rank.Table]*router{}
	bh.board.Store(b)
	bh.settings.Store(new(encodeSettings(b)))
	h.boards[b.ID] = bh
	h.byGeneration.Store(b.Generation, bh)
	h.group.Go(bh.run)
	return bh
}

func (bh *boardHub) close() {
	bh.mu.Lock()
	defer bh.mu.Unlock()
	bh.cancel()
	bh.hub.byGeneration.CompareAndDelete(bh.board.Load().Generation, bh)
}

func (bh *boardHub) topic(key string) *topic {
	bh.mu.Lock()
	defer bh.mu.Unlock()
	return bh.topics[key]
}

func (bh *boardHub) viewers() (viewers []*viewer) {
	bh.mu.Lock()
	defer bh.mu.Unlock()
	for _, t := range bh.topics {
		viewers = append(viewers, t.members...)
	}
	return viewers
}

func (bh *boardHub) onChange(note *rank.Note) {
	bh.mu.Lock()
	for _, tracker := range bh.trackers {
		tracker.onChange(note)
	}
	for _, s := range bh.summaries {
		s.written.Store(true)
	}
	for _, r := range bh.routers {
		r.onChange(note)
	}
	bh.mu.Unlock()
	bh.wake()
}

// waitAfter returns how much is left of the pause after a push or a pass. It is not positive once the pause is over.
func (bh *boardHub) waitAfter(last time.Time) time.Duration {
	return time.Until(last.Add(min(time.Duration(bh.viewerCount.Load())*pausePerViewer, maxPause)))
}

func (bh *boardHub) wake() {
	select {
	case bh.woken <- struct{}{}:
	default:
	}
}

func (bh *boardHub) run() {
	timer := time.NewTimer(maxInterval)
	defer timer.Stop()
	for {
		select {
		case <-bh.ctx.Done():
			return
		case <-bh.woken:
		case <-timer.C:
		}
		timer.Reset(bh.dispatch())
		time.Sleep(minInterval)
	}
}

// dispatch starts the updates that are due, and returns how long to wait before the next check.
func (bh *boardHub) dispatch() time.Duration {
	bh.mu.Lock()
	updaters := make([]updater, 0, len(bh.topics)+len(bh.trackers))
	for _, t := range bh.topics {
		updaters = append(updaters, t)
	}
	for _, tracker := range bh.trackers {
		updaters = append(updaters, tracker)
	}
	for _, s := range bh.summaries {
		updaters = append(updaters, s)
	}
	for _, r := range bh.routers {
		updaters = append(updaters, r)
	}
	bh.mu.Unlock()

	b, now, wait := bh.board.Load(), bh.hub.host.Now(), maxInterval
	for _, u := range updaters {
		if u.running().Load() {
			continue
		}
		if due, until := u.check(b); due {
			u.running().Store(true)
			bh.hub.group.Go(func() { bh.runUpdate(u) })
		} else if until.After(now) {
			wait = min(wait, until.Sub(now))
		}
	}
	return wait
}

func (bh *boardHub) runUpdate(u updater) {
	known := bh.board.Load()
	err := bh.hub.host.WithBoard(bh.ctx, known.Name, func(b *rank.Board) error {
		if b.ID != known.ID {
			// Load the board from the store, because this node's cached settings may be those of an earlier board of
			// this name.
			if b, err := bh.hub.host.LoadBoard(bh.ctx, b.Name); err != nil || b.ID != known.ID {
				return errors.Join(err, rank.CodeNoBoard.New("the board was made anew"))
			}
			return store.ErrStale
		}
		bh.applySettings(b)
		return u.update(b)
	})
	u.running().Store(false)

	var code websocket.StatusCode
	switch {
	case err == nil:
		bh.wake() // to pick up the changes that arrived during the update
		return
	case errors.Is(err, errRetryLater) || bh.ctx.Err() != nil:
		return
	case rank.HasCode(err, rank.CodeNoBoard):
		code = closeNoBoard
	case rank.HasCode(err, rank.CodeInvalid, rank.CodeNoWindow, rank.CodeNoPeriod):
		code = closeInvalid
	default:
		code = websocket.StatusTryAgainLater
	}
	for _, v := range u.viewers() {
		v.close(code, string(rank.ErrorOf(err).Code))
	}
}

// errRetryLater ends an update without closing its viewers. The next check starts it again.
var errRetryLater = errors.New("the update must be retried later")

func isOutage(err error) bool { return rank.HasCode(err, rank.CodeUnavailable, rank.CodeOverloaded) }

// applySettings switches to a board's newer settings. It first closes the viewers who lose access, so that they are
// sent nothing that was read under the new settings.
func (bh *boardHub) applySettings(b *rank.Board) {
	if b.Rev <= bh.board.Load().Rev {
		return
	}
	bh.mu.Lock()
	defer bh.mu.Unlock()
	old := bh.board.Load()
	if b.Rev <= old.Rev || bh.ctx.Err() != nil {
		return
	}
	for _, t := range bh.topics {
		for _, v := range t.members {
			v.checkAccess(b)
		}
	}
	bh.hub.byGeneration.CompareAndDelete(old.Generation, bh)
	bh.hub.byGeneration.Store(b.Generation, bh)
	settings := encodeSettings(b)
	changed := !bytes.Equal(settings, *bh.settings.Load())
	if changed {
		bh.settings.Store(&settings)
	}
	if bh.board.Store(b); changed || !bytes.Equal(old.Announcement, b.Announcement) {
		for _, t := range bh.topics {
			t.startBroadcast()
		}
	}
}

// add makes a viewer a member of their topic, and starts tracking their player if they have one.
func (bh *boardHub) add(v *viewer) {
	bh.mu.Lock()
	defer bh.mu.Unlock()
	v.checkAccess(bh.board.Load())
	v.topic.addMember(v)
	bh.viewerCount.Add(1)
	if v.sub.Route != nil {
		bh.route(v)
	}
	if v.sub.Me != "" {
		bh.track(v)
	}
	if v.sub.Segments {
		bh.joinSummary(v, segmentNames, rank.Table{Window: v.sub.View.Window, Period: v.sub.View.Period})
	}
	if v.sub.CountUnranked {
		bh.joinSummary(v, unrankedCount, v.sub.View.Table)
	}
}

// switchTopic puts a viewer on another topic, whose next frame they get whole. The caller must hold Hub.mu.
func (bh *boardHub) switchTopic(v *viewer, t *topic) {
	bh.mu.Lock()
	defer bh.mu.Unlock()
	if v.index >= 0 {
		v.topic.removeMember(v)
		t.addMember(v)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.topic, v.number = t, 0
}

func (bh *boardHub) remove(v *viewer) {
	bh.mu.Lock()
	defer bh.mu.Unlock()
	v.topic.removeMember(v)
	bh.viewerCount.Add(-1)
	if v.sub.Route != nil {
		bh.unroute(v)
	}
	if v.sub.Me != "" {
		bh.untrack(v)
	}
	for kind := range summaryKinds {
		if s := v.summaries[kind].Load(); s != nil {
			s.remove(v)
		}
	}
}
