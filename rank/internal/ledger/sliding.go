package ledger

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// A bucket is the aggregate of a player's scores in one step of a sliding window. The player's
// row merges all their buckets, and must be recomputed when the oldest expires.
type bucket struct {
	step int64
	board.Aggregate
	played  int
	details string
}

// withTallies starts a record in which each bucket also has played and details. As a
// varint it is -1, a second before 1970, at which no record's first step starts.
const withTallies = "\x01"

func (f *Fold) addToBucket(s *pendingScore) {
	b, score, step := f.p.Board, s.Aggregate, f.slot.Calendar.At(s.at.Unix()).Start
	if !needsTimes(b) {
		score.At = step * 1e9 // as it is in stored buckets
	}
	i, has := slices.BinarySearchFunc(f.buckets, step, func(b bucket, step int64) int { return cmp.Compare(b.step, step) })
	if has {
		merge(b, &f.buckets[i].Aggregate, &f.buckets[i].details, score, s)
	} else {
		f.buckets = slices.Insert(f.buckets, i, bucket{step: step, Aggregate: score, details: s.details})
	}
	if b.KeepsAll() {
		f.buckets[i].played++
	}
}

// expireBuckets drops the buckets that no longer count at a time.
func (f *Fold) expireBuckets(now time.Time) {
	for oldest := f.slot.Oldest(now); len(f.buckets) > 0 && f.buckets[0].step < oldest; {
		f.buckets = f.buckets[1:]
	}
}

// bucketBuffers spares each write to a sliding window the allocation of all the player's buckets.
var bucketBuffers = sync.Pool{New: func() any { return new([]bucket) }}

// slide rewrites the player's cells in a sliding window without the expired buckets, and with a score unless that is nil.
func (p *PlayerTx) slide(slot board.Slot, s *pendingScore) error {
	buffer, _ := bucketBuffers.Get().(*[]bucket)
	defer bucketBuffers.Put(buffer)
	f := Fold{p: p, slot: slot}
	if f.buckets = p.appendBuckets((*buffer)[:0], slot); s != nil {
		f.addToBucket(s)
	}
	*buffer = f.buckets
	return p.setBuckets(slot, f.buckets)
}

// appendBuckets appends the player's unexpired buckets, oldest first.
func (p *PlayerTx) appendBuckets(buckets []bucket, slot board.Slot) []bucket {
	text, tallied := strings.CutPrefix(p.Get(slot.Parts(), p.ID), withTallies)
	oldest, dated := slot.Oldest(p.ledger.SlidingExpiry(p.Now)), needsTimes(p.Board)
	for record, b := reader(text), (bucket{}); record != ""; {
		b.step += record.varint()
		b.Score, b.At = record.varint(), b.step*1e9
		for i := range p.Board.Tiebreak {
			b.Tiebreak[i] = record.varint()
		}
		if dated {
			b.At += record.varint()
		}
		if tallied {
			b.played, b.details = int(record.uvarint()), record.text()
		}
		if b.step >= oldest {
			buckets = append(buckets, b)
		}
	}
	return buckets
}

func encodeBuckets(b *board.Board, buckets []bucket, tallied bool) string {
	record, previous, dated := make([]byte, 0, 512), int64(0), needsTimes(b)
	if tallied {
		record = append(record, withTallies...)
	}
	for i := range buckets {
		one := &buckets[i]
		record, previous = binary.AppendVarint(binary.AppendVarint(record, one.step-previous), one.Score), one.step
		for j := range b.Tiebreak {
			record = binary.AppendVarint(record, one.Tiebreak[j])
		}
		if dated {
			record = binary.AppendVarint(record, one.At-one.step*1e9)
		}
		if tallied {
			record = appendText(binary.AppendUvarint(record, uint64(one.played)), one.details)
		}
	}
	return string(record)
}

// mergeBuckets returns one bucket, at the newest step, that stands for several. It drops the details that can never
// show, because a newer bucket displaces theirs. It refuses a total that is out of range, or will be once older ones expire.
func (p *PlayerTx) mergeBuckets(buckets []bucket) (all bucket, err error) {
	all = buckets[len(buckets)-1]
	err = p.fits(&all.Aggregate)
	picksOne := p.Board.PicksOne()
	for i := len(buckets) - 2; i >= 0 && err == nil; i-- {
		older := &buckets[i]
		switch all.played += older.played; {
		case !picksOne:
			p.Board.AddTo(&all.Aggregate, &older.Aggregate)
			err = p.fits(&all.Aggregate)
		case p.Board.Displaces(&all.Aggregate, &older.Aggregate):
			older.details = ""
		default:
			all.Aggregate, all.details = older.Aggregate, older.details
		}
	}
	return all, err
}

// setBuckets stores the buckets, and the row and tally that they make.
func (p *PlayerTx) setBuckets(slot board.Slot, buckets []bucket) error {
	var key, due string
	var tally board.Tally
	if len(buckets) > 0 {
		all, err := p.mergeBuckets(buckets)
		if err != nil {
			return err
		}
		key, due, tally = p.Board.Key(all.Aggregate), store.IntKey(buckets[0].step), board.Tally{Played: all.played, Details: all.details}
	}
	tallied := tally.Played > 0 || p.Board.PicksOne() && slices.ContainsFunc(buckets, func(b bucket) bool { return b.details != "" })
	p.Put(slot.Parts(), p.ID, encodeBuckets(p.Board, buckets, tallied))
	p.Put(slot.Due(), p.dueID(slot), due)
	p.setTally(slot, &tally, p.setRow(slot, key))
	return nil
}
