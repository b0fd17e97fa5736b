package hub

import (
	"time"

	"github.com/rankcast/rankcast/cache"
	"github.com/rankcast/rankcast/rank"
)

// A fieldProbe notices changes to a window, other than a tracker's own, that the players' fields are about.
type fieldProbe struct {
	item *cache.Item // a page with no rows
	seen *rank.ReadSet
}

// fieldProbes returns the tracker's probes under a board's settings. Only check and update call it, and they never overlap.
func (t *rankTracker) fieldProbes(b *rank.Board) (probes []*fieldProbe) {
	for _, w := range t.boardHub.hub.host.FieldWindows(b) {
		if own, _ := b.Window(t.key.table.Window); own == w && t.key.table.Segment == "" {
			continue
		}
		if t.fields[w.Name] == nil {
			t.fields[w.Name] = &fieldProbe{item: t.boardHub.hub.cache.Lookup(b, &rank.View{Table: rank.Table{Window: w.Name}})}
		}
		probes = append(probes, t.fields[w.Name])
	}
	return probes
}

// checkFields reports whether the players' fields may have changed. If not, it brings until forward to when they may.
func (t *rankTracker) checkFields(b *rank.Board, until time.Time) (due bool, _ time.Time) {
	for _, probe := range t.fieldProbes(b) {
		reply := probe.item.Peek(b)
		if reply == nil || !reply.ReadSet.SameState(probe.seen) {
			return true, until
		}
		until = rank.Earliest(until, reply.ReadSet.Until)
	}
	return false, until
}

// noteFieldChanges has every player looked up again if their fields may have changed.
func (t *rankTracker) noteFieldChanges(b *rank.Board) error {
	for _, probe := range t.fieldProbes(b) {
		reply, err := probe.item.Get(b)
		if err != nil {
			return err
		}
		if !reply.ReadSet.SameState(probe.seen) {
			probe.seen = reply.ReadSet
			t.boardHub.mu.Lock()
			t.others++
			t.boardHub.mu.Unlock()
		}
	}
	return nil
}
