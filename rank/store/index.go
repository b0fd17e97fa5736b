package store

import (
	"context"
	"errors"
)

// An Index is a store in front of a journal. It may lose data or roll back, because it can be repaired from the journal. It
// only offers the steps of a repair, and package sqlstore decides which to take. It is safe for concurrent use.
type Index interface {
	Origin

	// These methods are as in Store. They treat a shard that is being rebuilt as one that does not exist.
	Read(ctx context.Context, shard Shard, queries []Query) ([]Answer, Head, error)
	Heads(ctx context.Context, shards []Shard) ([]Head, error)
	Listen(ctx context.Context, onNotice func(Notice), onGap func())

	// Apply is like Commit. If the batch moves the shard, Apply also stores the opaque intent
	// in the shard's tail. The journal is known to have the position held, so moves up to it
	// become confirmed. Apply returns the tail on success and with ErrStale.
	Apply(ctx context.Context, shard Shard, batch Batch, intent []byte, held Position) (Receipt, Tail, error)

	// Tail returns the state of a shard and its unconfirmed moves.
	Tail(ctx context.Context, shard Shard) (Tail, error)

	// States returns the state of each shard. With an error, it still returns those that it reached.
	States(ctx context.Context, shards []Shard) (map[Shard]ShardState, error)

	// Repair applies a step atomically, or returns ErrMoved. It is idempotent.
	Repair(ctx context.Context, shard Shard, step Step) error

	// Tables returns some of a shard's table names, whatever its state. It returns none only if there are none.
	Tables(ctx context.Context, shard Shard) ([]string, error)

	// Shards lists the shards that have a state. With an error, it still returns those that it reached.
	Shards(ctx context.Context) ([]Shard, error)

	// Dump calls put with the cells of DumpParts. The shard must not change meanwhile.
	Dump(ctx context.Context, shard Shard, put func(Cell) error) error

	// Owner returns the name of the journal that the index belongs to. If there is none, it
	// returns "" and makes claim the owner, unless claim is empty.
	Owner(ctx context.Context, claim string) (string, error)

	// Era returns a number that changes when a server restarts or replaces another. It changes
	// before that server gives its first answer.
	Era() uint64
}

var (
	// ErrAway marks a read that failed because the store is unavailable, and not because of the query.
	ErrAway = errors.New("the store is away")

	// ErrUnready refuses a whole batch, because its shard has no Incarnation, is being
	// rebuilt, is behind the journal, or has too many unconfirmed moves.
	ErrUnready = errors.New("the shard is not in step with the journal")

	// ErrMoved refuses a step, because the shard is no longer as it was seen.
	ErrMoved = errors.New("the shard changed during its repair")
)

// A ShardState describes a shard of an Index. An unknown shard has the zero ShardState.
type ShardState struct {
	Incarnation int64  // the journal's id for the shard, which differs each time the shard is created
	Head        Head   // zero during a rebuild
	Rebuild     string // during a rebuild: its token and the number of its last step
	Confirmed   uint64 // the version up to which the journal is known to hold the shard
}

// A Tail is a ShardState with the batches that have moved the shard since Confirmed, in order.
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

// A Step is one step of a repair. It takes a shard to the state To, if the shard still has the Incarnation, Position and
// Rebuild of From. Moves outside the new tail are deleted. A step that removes the head publishes the zero Head.
type Step struct {
	From, To ShardState
	Changes  []Change // only Put and Drop count

	// Spent lists batches that were undone. If one is sent again, it gets an error and is not applied.
	Spent []BatchID
}
