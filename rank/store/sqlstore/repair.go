package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

// rebuildPoll is how often a node checks on a rebuild or a recovery that another node is doing.
const rebuildPoll = 25 * time.Millisecond

// A repair makes one shard agree between the index and the journal. Each step is a compare-and-set on the
// shard's state in the index, so several nodes may repair at once, and any may stop or pause at any point.
type repair struct {
	*Store
	shard store.Shard

	seen   store.ShardState // the shard's state in the index, as last read or written
	since  time.Time        // when that state was first read
	result saveResult       // the journal's latest answer
	token  string           // identifies this repair's rebuild
}

// repair returns the job that repairs a shard, and starts one if this node has none.
func (s *Store) repair(shard store.Shard) *job {
	return s.repairs.join(shard, func(ctx context.Context) error {
		for r := (&repair{Store: s, shard: shard}); ; {
			switch done, err := r.advance(ctx); {
			case err != nil && !errors.Is(err, store.ErrMoved):
				s.pending.touch(shard)
				return fmt.Errorf("repair shard %s: %w", shard, err)
			case done:
				return nil
			}
		}
	})
}

// advance reads the index and then the journal, and takes the next action that they call for. In that order
// a busy index can seem behind, so it counts as behind only if it still lacks the previous round's head.
func (r *repair) advance(ctx context.Context) (done bool, err error) {
	if r.ownerChanged.Load() {
		return false, errOtherOwner
	}
	era := r.index.Era()
	tail, err := r.index.Tail(ctx, r.shard)
	if err != nil {
		return false, err
	}
	if tail.ShardState != r.seen {
		r.seen, r.since = tail.ShardState, time.Now()
	}
	v, err := r.confirm(ctx, r.shard, tail, era)
	if err != nil {
		return false, err
	}
	last := r.result
	r.result = v

	switch {
	case v.incarnation == 0 && isGone(tail.ShardState):
		return true, nil
	case v.incarnation != 0 && isTombstone(tail.ShardState):
		return false, r.resolveTombstone(ctx, v.incarnation)
	case v.journalBehind:
		return false, r.recover(ctx, v)
	case v.isRecoveredFrom(tail):
		return false, r.step(ctx, store.Step{To: store.ShardState{Incarnation: v.incarnation, Head: tail.Head, Confirmed: v.head.Position.Version}})
	case v.incarnation != 0 && tail.Rebuild != "" && !r.ownsRebuild(tail.Rebuild) && time.Since(r.since) < r.limits.rebuildLease:
		wait.For(ctx, rebuildPoll)
		return false, ctx.Err()
	case v.incarnation == 0 || v.incarnation != tail.Incarnation || tail.Rebuild != "":
		return false, r.rebuild(ctx)
	case v.head == tail.Head && len(tail.Moves) > 0:
		return true, r.step(ctx, store.Step{To: confirmedState(r.seen.Incarnation, v.head)})
	case v.head == tail.Head || v.saved && last.incarnation == v.incarnation && tail.Head.Position.Version >= last.head.Position.Version:
		return true, nil
	case v.saved && last.incarnation != v.incarnation:
		return false, nil // the next round shows whether the index is really behind
	case v.saved:
		return false, r.replay(ctx)
	case len(tail.Moves) > 0:
		return false, r.undo(ctx, tail.Moves[len(tail.Moves)-1])
	}
	return false, r.rebuild(ctx)
}

// readShard runs do on a snapshot of the journal, or returns ErrMoved if the shard has changed since the
// journal's latest answer. The index must not be given a later head, which a synchronous standby may lack.
func (r *repair) readShard(ctx context.Context, do func(*Tx, shardRow) error) error {
	return r.db.read(ctx, func(t *Tx) error {
		row, err := t.shard(r.shard)
		if err != nil || row.id != r.result.incarnation || row.head != r.result.head {
			return cmp.Or(err, store.ErrMoved)
		}
		return do(t, row)
	})
}

// confirmedState is the state of a shard in the index whose head the journal is known to have.
func confirmedState(incarnation int64, head store.Head) store.ShardState {
	return store.ShardState{Incarnation: incarnation, Head: head, Confirmed: head.Position.Version}
}

func (r *repair) step(ctx context.Context, step store.Step) error {
	step.From = r.seen
	err := r.index.Repair(ctx, r.shard, step)
	if err == nil {
		r.seen = step.To
	}
	return err
}

// undo reverses a batch in the index that does not continue the journal's history.
func (r *repair) undo(ctx context.Context, move store.Move) error {
	changes, err := decodeIntent(move)
	if err != nil {
		return err
	}
	change, ok := undoChange(changes)
	if !ok {
		return r.rebuild(ctx)
	}
	// A damaged head in the journal would make an acknowledged batch look like one to undo.
	if err := r.readShard(ctx, (*Tx).verifyHead); err != nil {
		return err
	}
	to := r.seen
	to.Head = move.From
	if err = r.step(ctx, store.Step{To: to, Changes: []store.Change{change}, Spent: []store.BatchID{move.Batch}}); err == nil {
		r.logRepair("undid a batch in Redis that was never acknowledged", "version", move.To.Position.Version)
	}
	return err
}

// replay applies the entries that the index lacks. No step splits an entry.
func (r *repair) replay(ctx context.Context) error {
	from := r.seen.Head.Position
	err := r.readShard(ctx, func(t *Tx, state shardRow) error {
		if found, err := t.hasPosition(state, from); err != nil || !found {
			return cmp.Or(err, store.ErrMoved)
		}
		var c stepBuilder
		return t.entries(state, from.Version, func(e entry) error {
			if err := e.effect.replay(&c); err != nil {
				return err
			}
			if c.markSpent(e.batch); c.weight < r.limits.chunk && e.head != state.head {
				return nil
			}
			return r.step(ctx, c.take(confirmedState(r.seen.Incarnation, e.head)))
		})
	})
	if to := r.seen.Head.Position; to != from {
		r.logRepair("replayed the journal into Redis", "from", from.Version, "to", to.Version)
	}
	return err
}

// logRepair logs a repair, and schedules a check of all shards, because the same fault has usually affected others.
func (r *repair) logRepair(message string, details ...any) {
	r.pending.checkAll.Store(true)
	r.log.With("shard", r.shard).Info(message, details...)
}
