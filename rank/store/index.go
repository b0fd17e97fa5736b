package store

import (
	"context"
	"errors"
)

// An Index is a store that stands in front of a journal, and may lose or go
// back on anything. It only offers the steps of a repair: package archive
// decides which to take. All its methods may be called at once.
type Index interface {
	// These are as in Store. A shard that is being rebuilt does not exist to them.
	Read(ctx context.Context, shard Shard, queries []Query) ([]Answer, Head, error)
	Heads(ctx context.Context, shards []Shard) ([]Head, error)
	Listen(ctx context.Context, onNotice func(Notice), onGap func())

	// Apply is Commit, and if the shard moves keeps intent, unread, in its tail.
	// The journal is known to hold the given position, which confirms it.
	// The tail comes with a receipt, and with ErrStale.
	Apply(ctx context.Context, shard Shard, batch Batch, intent []byte, held Position) (Receipt, Tail, error)

	// Tail returns the state of a shard, with what is unconfirmed.
	Tail(ctx context.Context, shard Shard) (Tail, error)

	// States returns the state of each shard that can be reached, even with an error.
	States(ctx context.Context, shards []Shard) (map[Shard]ShardState, error)

	// Repair takes a step at one instant, or returns ErrMoved. It is safe to repeat.
	Repair(ctx context.Context, shard Shard, step Step) error

	// Tables returns the names of some of a shard's tables, if it has any, whatever its state.
	Tables(ctx context.Context, shard Shard) ([]string, error)

	// Shards lists the shards that can be reached and have a state, even with an error.
	Shards(ctx context.Context) ([]Shard, error)

	// Dump passes on each cell of a shard that nobody is changing, at least
	// once. It gives Unique ties as Shared: only queries tell them apart.
	Dump(ctx context.Context, shard Shard, put func(Cell) error) error

	// Owner returns the name of the journal that the index belongs to. If there
	// is none it returns none, and the index belongs to claim, unless that is empty.
	Owner(ctx context.Context, claim string) (string, error)

	// Era is a number that changes before a server that has restarted, or that
	// has replaced another, gives its first answer.
	Era() uint64
}

var (
	// ErrAway marks a read that failed for no fault of its own.
	ErrAway = errors.New("the store is away")

	// ErrUnready refuses a whole batch, because its shard has no life, is being
	// rebuilt, is behind the held position, or has too much that is unconfirmed.
	ErrUnready = errors.New("the shard is not in step with the journal")

	// ErrMoved refuses a step, because the shard is no longer as it was seen.
	ErrMoved = errors.New("the shard changed during its repair")
)

// A ShardState is where a shard of an Index stands. One that it has never heard of has the zero ShardState.
type ShardState struct {
	Incarnation int64  // the journal's number for the shard, which differs each time it is made
	Head        Head   // zero during a rebuild
	Rebuild     string // during one: its token and the number of its last step
	Confirmed   uint64 // the version up to which the journal is known to hold the shard
}

// A Tail is a ShardState, and the batches that have moved the shard since Confirmed, in order.
type Tail struct {
	ShardState
	Moves []Move
}

// A Move is a batch that moved its shard.
type Move struct {
	From, To Head
	Batch    BatchID
	Intent   string
	Refused  []int // the indexes of the changes that were not applied
}

// A Step takes a shard from one state to another, if it still has the Incarnation,
// Position and Rebuild of the first. Moves outside the new state's tail are
// forgotten. A step that takes the head away publishes the zero Head.
type Step struct {
	From, To ShardState
	Changes  []Change // only Put and Drop count

	// Spent are batches that must never be applied again, nor get a receipt.
	Spent []BatchID
}
