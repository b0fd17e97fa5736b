// Package store defines the interface between the rules of a leaderboard and the storage of its data.
//
// A store knows nothing of scores. It keeps tables of cells, grouped in shards. It reads one shard
// atomically, and commits changes by compare-and-set: only if the cells that they were computed from are
// unchanged. Package storetest checks an implementation against everything written here.
package store

import (
	"context"
	"errors"
	"time"
)

// A Store keeps shards. It is safe for concurrent use.
type Store interface {
	// Read answers the queries in order, from one snapshot. A shard that does not exist has the zero Head and no tables.
	Read(ctx context.Context, shard Shard, queries []Query) ([]Answer, Head, error)

	// Commit applies a batch atomically, and returns once the position in the receipt is as durable as the
	// store can make it. After any error but ErrStale, the batch may or may not have been applied.
	Commit(ctx context.Context, shard Shard, batch Batch) (Receipt, error)

	// Heads returns the head of each shard, in order. With an error it may still return them, zero for those not reached.
	Heads(ctx context.Context, shards []Shard) ([]Head, error)

	// Destroy deletes a shard atomically, publishes a notice with the zero Head, and frees the
	// tables. Calling it again finishes an interrupted call.
	Destroy(ctx context.Context, shard Shard) error

	// Listen calls onNotice with the notices of all shards until ctx ends. Notices can be
	// lost, so it calls onGap whenever its subscription begins, the first time too, or is
	// found to be broken. The callbacks must neither block nor call the store.
	Listen(ctx context.Context, onNotice func(Notice), onGap func())
}

// A Clock is a Store or an Index that runs on another machine. Time returns that machine's time.
type Clock interface {
	Time(ctx context.Context) (time.Time, error)
}

// ResendWindow is the least time for which a store remembers a writer's last batch.
const ResendWindow = 5 * time.Minute

// ErrStale refuses a whole batch, because its shard does not exist or has a higher Rev.
var ErrStale = errors.New("the shard is gone or has newer settings")

// A RefusalError says why a store that is reachable will not take a call. Clients see its text, so it
// names no path, address or secret: wrap it in an error that has those. Clients are told of any
// other failure only that the store did not answer.
type RefusalError string

func (r RefusalError) Error() string { return string(r) }

// ErrFull refuses a whole batch, because the store has no room in memory or on disk.
const ErrFull = RefusalError("the store is full; give it more room, or delete players or boards")

// A Shard names a set of tables that are read and changed together. The name is
// made of ASCII letters, digits and dots.
type Shard string

// A Head is a shard's current position and revision.
type Head struct {
	Position Position
	Rev      uint64 // the highest Batch.Rev so far; 0 if the shard does not exist

	// Stale means that a Read was answered from a copy, because the store is unreachable.
	Stale bool
}

// A Batch is a list of changes, tried in order.
type Batch struct {
	ID BatchID

	// Rev is the revision of the settings under which the changes were computed. It is at
	// least 1, and becomes the shard's Rev.
	Rev uint64

	// Create makes the shard if it does not exist.
	Create bool

	Purpose Purpose

	// Seen, unless zero, is the position at which the expected cells were read. If the shard
	// is still at that position, the store may skip checking them.
	Seen Position

	// Exact takes the place of the expected cells: the batch is applied only to a shard that is at Seen.
	// Otherwise every change is refused, with no Now, and the shard does not move.
	Exact bool

	// Private keeps the changes out of the batch's Notice. A copy of the shard cannot follow such a batch.
	Private bool

	Changes []Change

	// Note is published in the batch's Notice. The store does not interpret it.
	Note []byte
}

// A Purpose says why a batch is written. A store whose memory is full refuses only an
// ordinary Write, because the other batches are needed to make room.
type Purpose uint8

// The purposes.
const (
	Write   Purpose = iota
	Upkeep          // the bookkeeping of tasks, and freeing what has expired
	Erasure         // a deletion that was asked for, of which no trace should stay on disk
)

// A Change is applied or refused as a whole. It is refused if a cell in Expect has another value
// when its turn comes. It is also refused if it expects a cell that an earlier refused change in
// the batch would have put, so that changes to a cell keep their order.
type Change struct {
	Expect []Cell
	Put    []Cell
	Drop   []string // names of tables to empty, after Put; freed in the background
	Then   []Query  // answered straight after the change, before the next one
}

// Writes reports whether the change has a Put or a Drop.
func (c *Change) Writes() bool { return len(c.Put)+len(c.Drop) > 0 }

// A Receipt is the outcome of a batch.
type Receipt struct {
	Notice  Notice
	Results []Result // one for each change
}

// A Result is the outcome of a change.
type Result struct {
	Refused bool
	Now     []string // if refused: the value of each Expect cell at the end of the batch
	Answers []Answer // if not: one for each Then
}

// A Notice announces a shard's new position. A batch moves its shard to a new position,
// and is published, if it raises the Rev or applies a change with a Put or a Drop.
// Otherwise the notice in its receipt has Previous equal to Head.Position.
type Notice struct {
	Shard    Shard
	Previous Position
	Head     Head
	Sizes    map[string]int // the new size of each table that was dropped or had a row put; putting a record adds none
	Note     []byte
	Writes   Writes // set only by the Listen of an Origin
}

// Moved reports whether the shard has a new position.
func (n *Notice) Moved() bool { return n.Previous != n.Head.Position }
