package sqlstore

import (
	"cmp"
	"context"
	"time"

	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

// statementCost is the cost of finding a page, counted in bytes written. It keeps a step through many tiny tables short.
const statementCost = 4 << 10

// A checkpoint applies a shard's oldest entries to its pages, in short transactions called steps. It
// marks the entries as checkpointed only at the end, so it is safe to stop after any step.
type checkpoint struct {
	db        *DB
	limits    limits
	shard     shardRow
	restRatio int // the pause after a step, as a multiple of the step's duration

	work                 int        // bytes handled in this transaction
	growth               pageTotals // how this transaction changes the shard's totals
	old, changes, merged []pair     // buffers
}

// An entryRange describes the entries that a checkpoint covers.
type entryRange struct {
	last  store.Head
	bytes int
}

func (c *checkpoint) run(ctx context.Context) error {
	if err := c.db.Write(ctx, func(t *Tx) error { return t.beginCheckpoint(c.shard, c.limits.lease) }); err != nil {
		return err
	}
	c.shard.fence++

	changes, taken, err := c.collect(ctx)
	if err != nil || taken.bytes == 0 {
		return err
	}
	if err := c.apply(ctx, changes); err != nil {
		return err
	}
	return c.db.Write(ctx, func(t *Tx) error { return t.finishCheckpoint(c.shard, taken) })
}

// collect reads the entries to checkpoint, and returns their net effect.
func (c *checkpoint) collect(ctx context.Context) (changes delta, taken entryRange, err error) {
	// Read all the entries before decoding any, because SQLite's log grows while a reader is open.
	var effects []effect
	renew := c.leaseRenewer(ctx)
	err = c.db.read(ctx, func(t *Tx) error {
		return t.entries(c.shard, c.shard.checkpointed, func(e entry) error {
			effects, taken = append(effects, e.effect), entryRange{e.head, taken.bytes + e.size()}
			if taken.bytes >= c.limits.maxCheckpoint {
				return errStop
			}
			return renew()
		})
	})
	changes = delta{}
	for rest, replayed := wait.Pace(ctx, c.restRatio), 0; err == nil && len(effects) > 0; effects = effects[1:] {
		if replayed += len(effects[0]); replayed > c.limits.step/4 {
			replayed = 0
			rest()
		}
		err = cmp.Or(effects[0].replay(changes), renew(), ctx.Err())
		effects[0] = nil
	}
	return changes, taken, err
}

// leaseRenewer returns a function that renews the lease when that is due. Call it often.
func (c *checkpoint) leaseRenewer(ctx context.Context) func() error {
	renewed := time.Now()
	return func() error {
		if c.limits.lease == 0 || time.Since(renewed) < c.limits.lease/4 {
			return nil
		}
		renewed = time.Now()
		return c.step(ctx, func(*Tx) error { return nil })
	}
}

// apply writes the changes to the pages.
func (c *checkpoint) apply(ctx context.Context, changes delta) error {
	tables := changes.sorted()
	for rest := wait.Pace(ctx, c.restRatio); len(tables) > 0; rest() {
		err := c.step(ctx, func(t *Tx) (err error) {
			for err == nil && len(tables) > 0 && c.work < c.limits.step {
				switch table := tables[0]; {
				case table.dropped:
					_, table.dropped, err = c.countRemoved(t.removeLastPage(c.shard, table.table.Name))
				case table.changes.Len() > 0:
					err = c.rewrite(t, table)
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

// step runs do in a transaction, which commits only if no other checkpoint has taken over. It checks
// that last, because the check locks the shard's row, which every write needs.
func (c *checkpoint) step(ctx context.Context, do func(*Tx) error) error {
	c.work, c.growth = 0, pageTotals{}
	err := c.db.Write(ctx, func(t *Tx) error {
		if err := do(t); err != nil {
			return err
		}
		return t.renewCheckpoint(c.shard, c.limits.lease, c.growth)
	})
	if err == nil {
		c.shard.fence++
	}
	return err
}

// rewrite finds the page for a table's next change, and replaces it with pages that include the changes in its range.
func (c *checkpoint) rewrite(t *Tx, table *tableDelta) error {
	name := table.table.Name
	p, inside, err := c.countRemoved(t.removePageFrom(c.shard, name, table.firstID()))
	c.changes = table.take(c.changes[:0], c.limits.step/2, p.lastID)
	if !inside && err == nil {
		p, _, err = c.countRemoved(t.removeLastPage(c.shard, name))
	}
	if err != nil {
		return err
	}
	if _, c.old, err = p.decode(c.old[:0]); err != nil {
		return err
	}
	c.merged = merge(c.merged[:0], c.old, c.changes)

	if size := sizeOf(c.merged); inside && size > 0 && size < c.limits.page/4 {
		next, _, err := c.countRemoved(t.removePageFrom(c.shard, name, p.lastID))
		if err != nil {
			return err
		}
		if _, c.merged, err = next.decode(c.merged); err != nil {
			return err
		}
	}
	for _, p := range paginate(table.table, c.merged, c.limits.page) {
		t.addPages(c.shard, p)
		c.work += len(p.cells)
		c.growth.add(p, 1)
	}
	return t.err
}

// countRemoved passes on the result of removing a page, and adds it to the step's work and growth.
func (c *checkpoint) countRemoved(p page, found bool, err error) (page, bool, error) {
	c.work += statementCost + len(p.cells)/4
	if found {
		c.growth.add(p, -1)
	}
	return p, found, err
}
