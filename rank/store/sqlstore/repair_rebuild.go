package sqlstore

import (
	"cmp"
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	// maxLargeRebuilds limits the large rebuilds that a node runs at once. Each holds a database
	// connection, and more would leave none for writes and small shards.
	maxLargeRebuilds = 2
	largeShard       = 1 << 20 // bytes

	progressInterval = 2 * time.Second
)

// A rebuild empties a shard in the index, and fills it from a snapshot of the journal. It streams the
// data, so its memory does not grow with the shard. It is a sink.
type rebuild struct {
	*repair
	ctx   context.Context
	state shardRow
	steps int
	chunk stepBuilder
	err   error // of the first step that failed
}

// rebuild runs a rebuild. If the journal has no such shard, that removes it from the index.
func (r *repair) rebuild(ctx context.Context) error {
	state, err := r.db.shard(ctx, r.shard)
	if err != nil {
		return err
	}
	if state.bytes() >= largeShard {
		select {
		case r.rebuildSlots <- struct{}{}:
			defer func() { <-r.rebuildSlots }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return r.readShard(ctx, func(t *Tx, state shardRow) error {
		// A damaged journal must not destroy what the index has, nor pass for an empty shard.
		// Otherwise nothing is at stake, and the rebuild verifies the data as it reads it.
		if r.seen.Head.Rev != 0 || state.head.Rev == 0 {
			if err := verifyShard(t, state); err != nil {
				return err
			}
		}
		r.token = rand.Text()
		return (&rebuild{repair: r, ctx: ctx, state: state}).run(t)
	})
}

// ownsRebuild reports whether this repair started the given rebuild, and so need not wait for it.
func (r *repair) ownsRebuild(rebuild string) bool {
	return r.token != "" && strings.HasPrefix(rebuild, r.token)
}

func (b *rebuild) run(t *Tx) error {
	began, expired := time.Now(), isTombstone(b.seen)
	// This query can be slow, so it comes first: after clear, other nodes would take the pause for a stalled rebuild.
	spent, err := t.lastBatches(b.state)
	if err == nil {
		err = b.clear()
	}
	if err != nil {
		return err
	}
	switch {
	case b.state.id == 0:
		var end store.ShardState
		if destroyed, err := t.wasDestroyed(b.shard); err != nil {
			return err
		} else if destroyed && !expired {
			end = newTombstone(b.seen.Incarnation)
		}
		return b.step(b.ctx, store.Step{To: end})
	case b.state.head.Rev == 0:
		return b.step(b.ctx, store.Step{To: confirmedState(b.seen.Incarnation, store.Head{})})
	}

	done, logged := 0, began
	err = load(t, b.state, b, func(bytes int) error {
		if done += bytes; time.Since(logged) >= progressInterval {
			logged = time.Now()
			b.logRepair("rebuilding Redis from the database", "percent", 100*done/b.state.bytes())
		}
		return b.err
	})
	if err != nil {
		return err
	}
	for _, id := range spent {
		b.chunk.markSpent(id)
	}
	if err = b.step(b.ctx, b.chunk.take(confirmedState(b.seen.Incarnation, b.state.head))); err == nil {
		b.logRepair("rebuilt Redis from the database", "bytes", b.state.bytes(), "took", time.Since(began).Round(time.Millisecond))
	}
	return err
}

// clear marks the shard as being rebuilt, which blocks reads, writes and other rebuilds, and drops its tables.
func (b *rebuild) clear() error {
	for b.flush(); b.err == nil; b.flush() {
		tables, err := b.index.Tables(b.ctx, b.shard)
		if err != nil || len(tables) == 0 {
			return err
		}
		for _, table := range tables {
			b.chunk.Drop(table)
		}
	}
	return b.err
}

func (b *rebuild) Put(cell store.Cell) {
	b.chunk.Put(cell)
	b.flushIfFull()
}

func (b *rebuild) Drop(table string) {
	b.chunk.Drop(table)
	b.flushIfFull()
}

func (b *rebuild) flushIfFull() {
	if b.chunk.weight >= b.limits.chunk {
		b.flush()
	}
}

// flush sends the collected changes as a step. Steps are numbered, so an index that was rolled back refuses the next.
func (b *rebuild) flush() {
	b.steps++
	step := b.chunk.take(store.ShardState{Incarnation: cmp.Or(b.state.id, b.seen.Incarnation), Rebuild: b.token + "." + strconv.Itoa(b.steps)})
	if b.err == nil {
		b.err = b.step(b.ctx, step)
	}
}
