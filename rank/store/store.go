// Package store is the contract between the rules of a leaderboard and the
// place that keeps its data.
//
// A store knows nothing of scores. It keeps tables of cells, grouped in shards,
// answers queries about one shard at one instant, and commits changes on the
// condition that the cells they were computed from are unchanged. Package
// storetest checks an implementation against everything written here.
package store

import (
	"context"
	"errors"
	"time"
)

// A Store keeps shards. All its methods may be called at once.
type Store interface {
	// Read answers the queries, in order, as of one instant. A shard that does
	// not exist has the zero Head and no tables.
	Read(ctx context.Context, shard Shard, queries []Query) ([]Answer, Head, error)

	// Commit applies a batch at one instant, and returns once the position in
	// the receipt is as durable as the store can make it. After any error but
	// ErrStale the batch may or may not have been applied.
	Commit(ctx context.Context, shard Shard, batch Batch) (Receipt, error)

	// Heads returns the head of each shard, in order.
	Heads(ctx context.Context, shards []Shard) ([]Head, error)

	// Destroy ends a shard at one instant, publishes a notice with the zero
	// Head, and frees the tables. Calling it again finishes an interrupted call.
	Destroy(ctx context.Context, shard Shard) error

	// Listen passes on the notices of all shards until ctx ends. Notices can be
	// lost: it calls missed each time it starts to hear them, the first time
	// too, and each time it finds that it has stopped. The callbacks must
	// neither block nor call the store.
	Listen(ctx context.Context, onNotice func(Notice), onGap func())
}

// A Clock is a Store or an Index that runs on another machine, and tells that machine's time.
type Clock interface {
	Time(ctx context.Context) (time.Time, error)
}

// ResendWindow is the least time for which a store remembers a writer's last batch.
const ResendWindow = 5 * time.Minute

// ErrStale refuses a whole batch, because its shard does not exist or has seen
// a later Rev.
var ErrStale = errors.New("the shard is gone or has newer settings")

// ErrFull refuses a whole batch, because the store has no room in memory or on disk.
var ErrFull = errors.New("the store is full")

// A Shard names a set of tables that are read and changed together. The name is
// made of ASCII letters, digits and dots.
type Shard string

// A Head is the state of a shard, in brief.
type Head struct {
	Position Position
	Rev      uint64 // the highest Batch.Rev so far; 0 if the shard does not exist

	// Stale says that a Read was answered from a copy, because the store itself is away.
	Stale bool
}

// A Batch is a list of changes, tried in order.
type Batch struct {
	ID BatchID

	// Rev is the revision of the settings that the changes were computed
	// under, at least 1. It becomes the shard's.
	Rev uint64

	// Create makes the shard if it does not exist.
	Create bool

	Purpose Purpose

	// Seen, unless zero, promises that every Expect holds if the shard is still
	// at this position, which spares the store the checking.
	Seen Position

	Changes []Change

	// Note is published, unread, in the batch's Notice.
	Note []byte
}

// A Purpose says why a batch is written. A store whose memory is full refuses
// only an ordinary Write, or nothing could make room.
type Purpose uint8

// The purposes.
const (
	Write   Purpose = iota
	Upkeep          // the bookkeeping of tasks, and freeing what has expired
	Erasure         // a deletion that was asked for, of which no trace should stay on disk
)

// A Change is applied whole or refused whole. It is refused if a cell in Expect
// has another value when its turn comes, or is one that a refused change
// earlier in the batch would have put: so changes to a cell keep their order.
type Change struct {
	Expect []Cell
	Put    []Cell
	Drop   []string // names of tables to empty, after Put; freed in the background
	Then   []Query  // answered straight after the change, before the next one
}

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

// A Notice tells that a shard moved on. A batch moves its shard, and is
// published, if it raises the Rev or applies a change with a Put or a Drop.
// Otherwise its receipt has Previous equal to Head.Position.
type Notice struct {
	Shard    Shard
	Previous Position
	Head     Head
	Sizes    map[string]int // rows now in each table that was dropped or had a row put; records are left out unless dropped
	Note     []byte
}
