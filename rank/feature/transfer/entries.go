package transfer

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
)

// Entries visits rows in order, until visit fails. They are the same at every call.
type Entries func(visit func(rank.Entry) error) error

// WithEntries lends use the rows of a snapshot, with scores decayed to now.
//
// Deprecated: call [rank.Host.Snapshot], as this does.
func WithEntries(ctx context.Context, h *rank.Host, slot rank.Slot, now time.Time, use func(Entries) error) error {
	table := rank.Table{Window: slot.Name, Segment: slot.Segment}
	if slot.HasPeriods() {
		table.Period = slot.Calendar.Label(slot.Calendar.At(slot.Period))
	}
	snapshot, err := h.Snapshot(ctx, slot.Board, table, rank.InBackground)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return use(func(visit func(rank.Entry) error) error {
		return snapshot.Each(ctx, now, func(entry rank.Entry, _ string) error { return visit(entry) })
	})
}
