package ledger

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// A bucket is the aggregate of a player's scores in one step of a sliding window. The player's
// row merges all their buckets, and must be recomputed when the oldest expires.
type bucket struct {
	step int64
	board.Aggregate
}

func (p *PlayerTx) addToBucket(slot board.Slot, s pendingScore) error {
	step := slot.Calendar.At(s.at.Unix()).Start
	if step < slot.Oldest(p.ledger.SlidingExpiry(p.Now)) {
		return nil
	}
	buckets := p.buckets(slot)
	if i, has := slices.BinarySearchFunc(buckets, step, func(b bucket, step int64) int { return cmp.Compare(b.step, step) }); has {
		buckets[i].Aggregate = s.mergeInto(p.Board, buckets[i].Aggregate)
	} else {
		buckets = slices.Insert(buckets, i, bucket{step, s.Aggregate})
	}
	return p.setBuckets(slot, buckets)
}

// buckets returns the player's unexpired buckets, oldest first.
func (p *PlayerTx) buckets(slot board.Slot) []bucket {
	record := []byte(p.Get(slot.Parts(), p.ID))
	next := func() int64 {
		n, length := binary.Varint(record)
		record = record[length:]
		return n
	}
	oldest, buckets := slot.Oldest(p.ledger.SlidingExpiry(p.Now)), make([]bucket, 0, len(record)/3+1)
	for b := (bucket{}); len(record) > 0; {
		b.step += next()
		b.Score, b.At = next(), b.step*1e9
		for i := range p.Board.Tiebreak {
			b.Tiebreak[i] = next()
		}
		if datesBuckets(p.Board) {
			b.At += next()
		}
		if b.step >= oldest {
			buckets = append(buckets, b)
		}
	}
	return buckets
}

func datesBuckets(b *board.Board) bool { return b.Operator == board.Latest || b.Ties == board.First }

// setBuckets stores the buckets and the row that they make. It refuses them if their total is
// out of range, or would be after the older ones expire.
func (p *PlayerTx) setBuckets(slot board.Slot, buckets []bucket) error {
	var key, due string
	if len(buckets) > 0 {
		total := buckets[len(buckets)-1].Aggregate
		for i, b := range slices.Backward(buckets) {
			if i < len(buckets)-1 {
				total = p.Board.Merge(b.Aggregate, total)
			}
			if err := p.fits(total); err != nil {
				return err
			}
		}
		key, due = p.Board.Key(total), store.IntKey(buckets[0].step)
	}

	record, previous := make([]byte, 0, 4*len(buckets)+16), int64(0)
	for _, b := range buckets {
		record = binary.AppendVarint(binary.AppendVarint(record, b.step-previous), b.Score)
		previous = b.step
		for i := range p.Board.Tiebreak {
			record = binary.AppendVarint(record, b.Tiebreak[i])
		}
		if datesBuckets(p.Board) {
			record = binary.AppendVarint(record, b.At-b.step*1e9)
		}
	}
	p.Put(slot.Parts(), p.ID, string(record))
	p.Put(slot.Due(), p.dueID(slot), due)
	p.setRow(slot, key)
	return nil
}
