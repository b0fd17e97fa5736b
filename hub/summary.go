package hub

import (
	"bytes"
	"context"
	"fmt"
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

	// summaryInterval is the shortest time between two reads of one summary.
	summaryInterval = time.Second
)

// A summaryKind is a frame about a whole table, which a viewer may ask for besides their view.
type summaryKind int

const (
	segmentNames summaryKind = iota
	unrankedCount
	summaryKinds
)

type summaryKey struct {
	kind  summaryKind
	table rank.Table
}

// A summary keeps one such frame up to date. Any write may change it, so it is read again
// after a write, at most once in a summaryInterval.
type summary struct {
	summaryKey
	boardHub *boardHub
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
	cost    int // the look-ups that the last read took, besides the probe
}

// joinSummary subscribes a viewer to a summary. The caller must hold bh.mu.
func (bh *boardHub) joinSummary(v *viewer, kind summaryKind, table rank.Table) {
	key := summaryKey{kind, table}
	s := bh.summaries[key]
	if s == nil {
		s = &summary{summaryKey: key, boardHub: bh, members: map[*viewer]struct{}{}}
		s.ctx, s.cancel = context.WithCancel(bh.ctx)
		s.probe = bh.hub.cache.Lookup(bh.board.Load(), &rank.View{Table: table, Unranked: kind == unrankedCount})
		bh.summaries[key] = s
		bh.wake()
	}
	s.members[v] = struct{}{}
	v.summaries[kind].Store(s)
}

// remove undoes joinSummary. The caller must hold boardHub.mu.
func (s *summary) remove(v *viewer) {
	if delete(s.members, v); len(s.members) == 0 {
		s.cancel()
		delete(s.boardHub.summaries, s.summaryKey)
	}
}

func (s *summary) running() *atomic.Bool { return &s.busy }

func (s *summary) viewers() []*viewer {
	s.boardHub.mu.Lock()
	defer s.boardHub.mu.Unlock()
	return slices.Collect(maps.Keys(s.members))
}

func (s *summary) check(b *rank.Board) (due bool, until time.Time) {
	reply := s.probe.Peek(b)
	changed := s.written.Load() || reply == nil || !reply.ReadSet.SameState(s.readSet)
	return changed && time.Since(s.readAt) >= summaryInterval, until
}

func (s *summary) update(b *rank.Board) error {
	hub := s.boardHub.hub
	if !hub.lookUpLimiter.wait(s.ctx, 1+s.cost, b.ID, "views", s.anyCaller()) {
		return errRetryLater
	}
	s.written.Store(false)
	s.readSet, s.readAt = nil, time.Now()
	reply, err := s.probe.Get(b)
	var message []byte
	if err == nil && !reply.Stale {
		message, err = s.read(b, reply.Total)
	}
	if err == nil && reply.Stale || isOutage(err) {
		return errRetryLater
	}
	if err != nil {
		return err
	}
	s.readSet = reply.ReadSet
	if old := s.message.Load(); old == nil || !bytes.Equal(message, *old) {
		s.message.Store(&message)
		flushAll(s.viewers())
	}
	return nil
}

// read returns the frame, given the probe's total.
func (s *summary) read(b *rank.Board, total int) ([]byte, error) {
	if s.kind == unrankedCount {
		return fmt.Appendf(nil, `{"type":"unranked","total":%d}`, total), nil
	}
	list, err := s.boardHub.hub.host.Standings().Segments(s.boardHub.ctx, b, s.table, maxSegments)
	if err != nil {
		return nil, err
	}
	s.cost = len(list.Segments) / 4
	return encodeSegments(list), nil
}

// anyCaller picks the caller whose share of the limiter pays for a read.
func (s *summary) anyCaller() string {
	s.boardHub.mu.Lock()
	defer s.boardHub.mu.Unlock()
	for v := range s.members {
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
