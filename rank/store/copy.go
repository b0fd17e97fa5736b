package store

import (
	"context"
	"time"
)

// A Copier is a Store that has some of its shards in this process's memory.
type Copier interface {
	// Copy returns a shard's copy, for use at once, or nil. The copy is at least as new as every position that the
	// store has returned or announced to this process. It lacks no batch that was committed over MaxCopyAge ago.
	Copy(shard Shard) Copy
}

// MaxCopyAge is how far a Copy may be behind its store, if a notice was lost.
const MaxCopyAge = time.Second

// A Copy answers without a call to another machine. It goes on changing, so each answer comes with its position.
type Copy interface {
	// Read is as in Store, but takes no Scan.
	Read(queries []Query) ([]Answer, Head)

	// Get returns the value of a cell.
	Get(table, id string) (string, Position)

	// Contended reports whether another writer has just made an Exact batch fail, and so may do that again.
	Contended() bool
}

// An Origin is a store whose shards can be copied. Its notices have Writes.
type Origin interface {
	// DumpParts reads a shard in small parts, between which the shard may change. The first part may be empty. A cell that
	// exists throughout is in at least one part, unless another server takes over meanwhile: check the parts' Sizes.
	// Unique ties are reported as Shared, because the two are stored alike.
	DumpParts(ctx context.Context, shard Shard, visit func(Part) error) error
}

// A Part is some of a shard's cells, as they were at a head.
type Part struct {
	Head   Head
	Change Change // only Put and Drop count
	Left   int    // about how many more cells of the same table will follow

	// Sizes has the size at Head of each table of which this is the last part.
	Sizes map[string]int
}

// Writes are what a batch changed. They are decoded only on request, since most listeners do not need them.
type Writes interface {
	// Decode returns changes with the same effect as those that were applied. They have only Put and Drop.
	Decode() ([]Change, error)

	// Size returns the number of bytes that they take until then.
	Size() int
}
