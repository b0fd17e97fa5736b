package feed

import (
	"context"

	"github.com/rankcast/rankcast/rank"
)

// A Position is how far a consumer has got in each of the types of event that it wants. It can be stored as JSON.
type Position map[Type]Mark

// A Mark is a place among the events of one type.
type Mark struct {
	Seq     int64 `json:"seq"` // the consumer wants no event with this number or a lower one
	Ordinal int64 `json:"n"`   // how many events of the type it has had, or has been told that it missed
}

// For returns the position of a consumer that now wants these types. In a type that is new to it, it starts
// at the end of the log. Call it in an op on the lasting shard.
func (p Position) For(tx *rank.Tx, types []Type) (Position, error) {
	h, err := parseHead(tx.Get(singletons, headID))
	next := Position{}
	for _, t := range types {
		mark, had := p[t]
		if !had {
			mark = Mark{h.Last, h.Appended[t]}
		}
		next[t] = mark
	}
	return next, err
}

// Backlog returns how many events follow a position, and how many more did but have been dropped.
func (f *Feature) Backlog(ctx context.Context, b *rank.Board, p Position) (waiting, missed int64, _ error) {
	answers, err := f.read(ctx, b, headQuery)
	if err != nil {
		return 0, 0, err
	}
	h, err := parseHead(answers[0].Value)
	p, missed = p.skipDropped(h)
	for t, mark := range p {
		waiting += h.Appended[t] - mark.Ordinal
	}
	return waiting, missed, err
}

// skipDropped returns a copy of the position that is past every dropped event, and how many events that passed.
func (p Position) skipDropped(h head) (next Position, missed int64) {
	next = Position{}
	for t, mark := range p {
		missed += max(0, h.Dropped[t]-mark.Ordinal)
		next[t] = Mark{mark.Seq, max(mark.Ordinal, h.Dropped[t])}
	}
	return next, missed
}

// A Pending is the next event for a consumer.
type Pending struct {
	Event
	Missed int64    // events that the consumer wanted, and that were dropped first
	After  Position // of the consumer, once it has had the event and been told of Missed
}

// Next returns the first event that follows a position, or nil if there is none.
func (f *Feature) Next(ctx context.Context, b *rank.Board, p Position) (*Pending, error) {
	for {
		rows, h, err := f.rowsAfter(ctx, b, p, 1)
		if err != nil || len(rows) == 0 {
			return nil, err
		}
		list, err := f.eventsOf(ctx, b, rows)
		if err != nil {
			return nil, err
		}
		if len(list) > 0 { // otherwise it was dropped just now
			after, missed := p.skipDropped(h)
			after[list[0].Type] = list[0].mark
			return &Pending{list[0], missed, after}, nil
		}
	}
}
