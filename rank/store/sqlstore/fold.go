package sqlstore

import (
	"cmp"
	"context"
	"time"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/wait"
)

// statementCost is the number of bytes that take as long to write as finding a
// page does, so that a step through many tiny tables is short too.
const statementCost = 4 << 10

// A fold moves a shard's oldest entries into its pages, in short transactions.
// The entries count as folded only at the end, so it may stop after any of them.
type fold struct {
	db     *DB
	limits limits
	shard  shardState
	rest   int // how many times longer than a step the pause after it is

	work                 int        // bytes handled in this transaction
	growth               pageTotals // of this transaction
	old, changes, merged []pair     // buffers
}

// A span is a run of entries that a fold takes.
type span struct {
	last  store.Head
	bytes int
}

func (f *fold) run(ctx context.Context) error {
	if err := f.db.Write(ctx, func(t *Tx) error { return t.claim(f.shard, f.limits.lease) }); err != nil {
		return err
	}
	f.shard.turn++

	changes, taken, err := f.gather(ctx)
	if err != nil || taken.bytes == 0 {
		return err
	}
	if err := f.apply(ctx, changes); err != nil {
		return err
	}
	return f.db.Write(ctx, func(t *Tx) error { return t.retire(f.shard, taken) })
}

// gather returns the net effect of the entries to fold.
func (f *fold) gather(ctx context.Context) (changes delta, taken span, err error) {
	// They are read first and played afterwards, as an open reader makes SQLite's log grow.
	var effects []effect
	renew := f.renewer(ctx)
	err = f.db.read(ctx, func(t *Tx) error {
		return t.entries(f.shard, f.shard.folded, func(e entry) error {
			effects, taken = append(effects, e.effect), span{e.head, taken.bytes + e.size()}
			if taken.bytes >= f.limits.maxFold {
				return errEnough
			}
			return renew()
		})
	})
	changes = delta{}
	for rest, played := wait.Pace(ctx, f.rest), 0; err == nil && len(effects) > 0; effects = effects[1:] {
		if played += len(effects[0]); played > f.limits.step/4 {
			played = 0
			rest()
		}
		err = cmp.Or(effects[0].play(changes), renew(), ctx.Err())
		effects[0] = nil
	}
	return changes, taken, err
}

// renewer returns a function that keeps the lease, if it is called often.
func (f *fold) renewer(ctx context.Context) func() error {
	renewed := time.Now()
	return func() error {
		if f.limits.lease == 0 || time.Since(renewed) < f.limits.lease/4 {
			return nil
		}
		renewed = time.Now()
		return f.step(ctx, func(*Tx) error { return nil })
	}
}

// apply writes the changes to the pages.
func (f *fold) apply(ctx context.Context, changes delta) error {
	tables := changes.sorted()
	for rest := wait.Pace(ctx, f.rest); len(tables) > 0; rest() {
		err := f.step(ctx, func(t *Tx) (err error) {
			for err == nil && len(tables) > 0 && f.work < f.limits.step {
				switch table := tables[0]; {
				case table.dropped:
					_, table.dropped, err = f.took(t.takeLastPage(f.shard, table.table.Name))
				case table.changes.Len() > 0:
					err = f.rewrite(t, table)
				default:
					tables = tables[1:]
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// step runs do in a transaction, which commits only if it is still this fold's turn.
// The turn is checked last, as that locks the shard's row, which every write needs.
func (f *fold) step(ctx context.Context, do func(*Tx) error) error {
	f.work, f.growth = 0, pageTotals{}
	err := f.db.Write(ctx, func(t *Tx) error {
		if err := do(t); err != nil {
			return err
		}
		return t.hold(f.shard, f.limits.lease, f.growth)
	})
	if err == nil {
		f.shard.turn++
	}
	return err
}

// rewrite replaces the page that a table's next change belongs in, and takes
// from the table the changes that went into it.
func (f *fold) rewrite(t *Tx, table *tableDelta) error {
	name := table.table.Name
	p, inside, err := f.took(t.takePageFrom(f.shard, name, table.firstID()))
	f.changes = table.take(f.changes[:0], f.limits.step/2, p.lastID)
	if !inside && err == nil {
		p, _, err = f.took(t.takeLastPage(f.shard, name))
	}
	if err != nil {
		return err
	}
	if _, f.old, err = p.decode(f.old[:0]); err != nil {
		return err
	}
	f.merged = merge(f.merged[:0], f.old, f.changes)

	if size := sizeOf(f.merged); inside && size > 0 && size < f.limits.page/4 {
		next, _, err := f.took(t.takePageFrom(f.shard, name, p.lastID))
		if err != nil {
			return err
		}
		if _, f.merged, err = next.decode(f.merged); err != nil {
			return err
		}
	}
	for _, p := range paginate(table.table, f.merged, f.limits.page) {
		if err := t.addPages(f.shard, p); err != nil {
			return err
		}
		f.work += len(p.cells)
		f.growth.add(p, 1)
	}
	return nil
}

// took accounts for a page that was taken out, if one was.
func (f *fold) took(p page, found bool, err error) (page, bool, error) {
	f.work += statementCost + len(p.cells)/4
	if found {
		f.growth.add(p, -1)
	}
	return p, found, err
}
