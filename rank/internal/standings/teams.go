package standings

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/store"
)

// findTeams turns a slot into that of the teams or the members that a table names.
func (t Table) findTeams(slot board.Slot) (board.Slot, error) {
	switch {
	case t.OfTeams && t.Team != "":
		return slot, fault.Invalid.New("of=teams ranks the teams and team lists the members of one; give one of them")
	case t.OfTeams:
		return slot.Totals(), slot.CheckTeams()
	case t.Team != "":
		return slot.Members(t.Team), cmp.Or(slot.CheckTeams(), input.CheckID("team", t.Team))
	}
	return slot, nil
}

// readOutboxes comes before a read of teams' rows. A change leaves its outbox only once it is in those rows,
// so a reply that does not say "settling" has every earlier write.
func (t *reading) readOutboxes() (err error) {
	if t.Slot.HasOutbox() {
		_, err = t.askAll()
	}
	return err
}

// hasQueued reports whether any shard's outbox has a change to a slot that was queued by a time.
func (r *Reader) hasQueued(ctx context.Context, slot board.Slot, by time.Time) (bool, error) {
	answers, err := r.begin(ctx, slot, by).askAll(slot.ProgressQueries()...)
	return err == nil && slices.ContainsFunc(answers, func(found []store.Answer) bool {
		return len(found[0].Rows) > 0 && found[0].Rows[0].Key <= slot.OutboxKey(by)
	}), err
}
