package localstore

import (
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// An exact batch is sent without its queries, so the copy must be able to answer them if the batch is applied. One rule
// ensures that: while a predicted commit is in flight, the copy takes no other way forward. That holds
// even for a copy that has been dropped meanwhile, which the caller still has.

// predict returns the commit that a batch will be unless it is refused, or nil if the copy could not apply that. It is
// recorded before the batch is sent, because its notice may come before its receipt. It takes the lock. The copy may be nil.
func (c *shardCopy) predict(batch *store.Batch) *commit {
	if c == nil || !batch.Exact || !slices.ContainsFunc(batch.Changes, func(change store.Change) bool { return change.Writes() }) {
		return nil
	}
	own := &commit{previous: batch.Seen, head: store.Head{Position: batch.Seen.Next(batch.ID), Rev: batch.Rev}, changes: batch.Changes}
	c.mu.Lock()
	defer c.mu.Unlock()
	if own.previous != c.head.Position {
		if own.after = c.inFlightTo(own.previous); own.after == nil || own.after.previous != c.head.Position {
			return nil
		}
	}
	// A copy follows one line of predictions, and each of those has one caller.
	taken := slices.ContainsFunc(c.inFlight, func(k *commit) bool { return k.head.Position.Version == own.head.Position.Version })
	if taken || c.contradictsPrediction(own.head.Position) || !c.loaded || c.invalid || c.fromJournal {
		return nil
	}
	c.inFlight = append(c.inFlight, own)
	return own
}

// forget undoes predict, and applies the commits that the prediction held back.
func (c *shardCopy) forget(own *commit) {
	c.inFlight, own.after = slices.DeleteFunc(c.inFlight, func(k *commit) bool { return k == own }), nil
	c.follow()
}

// inFlightTo returns the predicted commit that leads to a position, or nil.
func (c *shardCopy) inFlightTo(position store.Position) *commit {
	for _, k := range c.inFlight {
		if k.head.Position == position {
			return k
		}
	}
	return nil
}

// contradictsPrediction reports whether a predicted commit needs another position at the same version.
func (c *shardCopy) contradictsPrediction(position store.Position) bool {
	rivals := func(needed store.Position) bool { return needed.Version == position.Version && needed != position }
	return slices.ContainsFunc(c.inFlight, func(k *commit) bool { return rivals(k.previous) || rivals(k.head.Position) })
}

// applyPredictions applies the predicted commits that lead to a position, at which the shard has been seen.
func (c *shardCopy) applyPredictions(position store.Position) {
	own := c.inFlightTo(position)
	if own == nil {
		return
	}
	if own.after != nil {
		c.apply(own.after) // does nothing if the copy has it already
	}
	c.apply(own)
}
