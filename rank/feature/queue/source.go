package queue

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// MaxMessages is the most messages that a Source should deliver at once.
const MaxMessages = 4000

// ErrChanged is wrapped by the error of a Source that ends before a cursor, or that has other messages
// there than were read. Reading on would skip messages that were never counted.
var ErrChanged = errors.New("the queue is no longer the one that was read")

// A Source is a log of messages in one or more partitions. Backlog and Read may run at once, and must not change their cursors.
type Source interface {
	// Backlog returns the number of messages after the cursors.
	Backlog(ctx context.Context, after Cursors) (int64, error)

	// Read calls deliver with the messages after the cursors, and then with new ones as they come. It gives a
	// partition that has no cursor one at once, even if that is empty, so that any later loss is noticed.
	// It returns when ctx ends, deliver fails, or the source does.
	Read(ctx context.Context, after Cursors, deliver func([]Batch) error) error

	Close()
}

// A Position orders the messages of a partition. The zero Position is before them all.
type Position struct {
	Major uint64 `json:"major"`
	Minor uint64 `json:"minor,omitzero"`
}

// After reports whether p is later than q.
func (p Position) After(q Position) bool {
	return cmp.Or(cmp.Compare(p.Major, q.Major), cmp.Compare(p.Minor, q.Minor)) > 0
}

// A Cursor is a place in a partition.
type Cursor struct {
	Position Position `json:"position"`

	// State is the source's own, such as what it needs to notice that it was recreated. It may be empty.
	State string `json:"state,omitzero"`
}

// Cursors are by partition. A partition that has none is read from its start.
type Cursors map[int32]Cursor

// A Batch is the next messages of one partition, in order.
type Batch struct {
	Partition int32
	Messages  []Message

	// End is where the next batch begins. It may move although there are no messages.
	End Cursor

	// Lost is the number of messages since the last batch that were deleted before they could be read.
	Lost int64
}

// A Message should be a score with its board, as JSON.
type Message struct {
	Position Position
	Label    string    // the position, as the source's own tools write it
	Time     time.Time // zero if unknown
	Body     []byte

	// Refusal is set if the source can already tell that this is no score.
	Refusal error
}
