package transfer

import (
	"cmp"
	"context"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// Entries visits rows in order, until visit fails. They are the same at every call.
type Entries func(visit func(rank.Entry) error) error

// WithEntries lends use the rows that Export would write, with scores decayed to
// now. It reads them slowly, to spare the store. They are then on disk, so use may take as long as it likes.
func WithEntries(ctx context.Context, h *rank.Host, slot rank.Slot, now time.Time, use func(Entries) error) error {
	rows, err := takeSnapshot(ctx, h, slot, inBackground)
	defer rows.close()
	if err != nil {
		return err
	}
	return use(func(visit func(rank.Entry) error) error {
		l := &line{slot: slot, now: now}
		return rows.each(func(row store.Row) error {
			if ctx.Err() != nil {
				return errCalledOff
			}
			l.advance(row)
			return visit(rank.Entry{Rank: l.rank, Player: l.ID, Score: cmp.Or(l.decayed, l.score), Tiebreak: l.tiebreak, Profile: l.profile})
		})
	})
}
