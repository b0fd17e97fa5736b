package hub

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
)

const (
	// maxSegments is how many segments a frame lists.
	maxSegments = 200

	// segmentsInterval is the shortest time between two reads of one list of segments.
	segmentsInterval = time.Second
)

// A segmentList keeps up to date the names of the segments in one window and period. Any write may
// add one, so it reads them again after a write, at most once in a segmentsInterval.
type segmentList struct {
	boardHub *boardHub
	table    rank.Table
	probe    *cache.Item // a page with no rows, whose ReadSet shows a new period or a lost notice
	busy     atomic.Bool
	ctx      context.Context // ends when the last viewer has left
	cancel   context.CancelFunc
	written  atomic.Bool // a notice has come since the last read began
	message  atomic.Pointer[[]byte]

	members map[*viewer]struct{} // guarded by boardHub.mu

	// Only check and update use these, and they never overlap.
	readSet *rank.ReadSet
	readAt  time.Time
	count   int
}

// listSegments subscribes a viewer to the segments of their view's window and period. The caller must hold bh.mu.
func (bh *boardHub) listSegments(v *viewer) {
	table := rank.Table{Window: v.sub.View.Window, Period: v.sub.View.Period}
	l := bh.segmentLists[table]
	if l == nil {
		l = &segmentList{boardHub: bh, table: table, members: map[*viewer]struct{}{}}
		l.ctx, l.cancel = context.WithCancel(bh.ctx)
		l.probe = bh.hub.cache.Lookup(bh.board.Load(), &rank.View{Table: table})
		bh.segmentLists[table] = l
		bh.wake()
	}
	l.members[v] = struct{}{}
	v.segments.Store(l)
}

// remove undoes listSegments. The caller must hold boardHub.mu.
func (l *segmentList) remove(v *viewer) {
	if delete(l.members, v); len(l.members) == 0 {
		l.cancel()
		delete(l.boardHub.segmentLists, l.table)
	}
}

func (l *segmentList) running() *atomic.Bool { return &l.busy }

func (l *segmentList) viewers() []*viewer {
	l.boardHub.mu.Lock()
	defer l.boardHub.mu.Unlock()
	return slices.Collect(maps.Keys(l.members))
}

func (l *segmentList) check(b *rank.Board) (due bool, until time.Time) {
	reply := l.probe.Peek(b)
	changed := l.written.Load() || reply == nil || !reply.ReadSet.SameState(l.readSet)
	return changed && time.Since(l.readAt) >= segmentsInterval, until
}

func (l *segmentList) update(b *rank.Board) error {
	hub := l.boardHub.hub
	if !hub.lookUpLimiter.wait(l.ctx, 1+l.count/4, b.ID, "views", l.anyCaller()) {
		return errRetryLater
	}
	l.written.Store(false)
	l.readSet, l.readAt = nil, time.Now()
	reply, err := l.probe.Get(b)
	var list *rank.SegmentList
	if err == nil && !reply.Stale {
		list, err = hub.host.Standings().Segments(l.boardHub.ctx, b, l.table, maxSegments)
	}
	if err == nil && reply.Stale || isOutage(err) {
		return errRetryLater
	}
	if err != nil {
		return err
	}
	l.readSet, l.count = reply.ReadSet, len(list.Segments)
	if message, old := encodeSegments(list), l.message.Load(); old == nil || !bytes.Equal(message, *old) {
		l.message.Store(&message)
		flushAll(l.viewers())
	}
	return nil
}

// anyCaller picks the caller whose share of the limiter pays for a read.
func (l *segmentList) anyCaller() string {
	l.boardHub.mu.Lock()
	defer l.boardHub.mu.Unlock()
	for v := range l.members {
		return v.sub.Caller
	}
	return ""
}

func encodeSegments(list *rank.SegmentList) []byte {
	frame := struct {
		Type     string   `json:"type"`
		Segments []string `json:"segments"`
		Next     string   `json:"next,omitzero"`
	}{Type: "segments", Next: list.Next}
	for _, segment := range list.Segments {
		frame.Segments = append(frame.Segments, segment.Segment)
	}
	return encode(frame)
}
