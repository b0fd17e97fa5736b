package batch

import (
	"context"

	"github.com/rankcast/rankcast/rank/store"
)

// Try runs ops on the shard's cells as Write does, and sets their Err, but commits nothing. It
// takes no turn in the queue of writes, and the cells that the ops see may be from several instants.
func (s Shard) Try(ctx context.Context, ops ...*Op) error {
	for tx := newTx(ops); ; {
		wanted := tx.pass(ops)
		if len(wanted) == 0 {
			return nil
		}
		answers, err := s.Read(ctx, wanted...)
		if err != nil {
			return err
		}
		tx.load(answers, store.Position{})
	}
}
