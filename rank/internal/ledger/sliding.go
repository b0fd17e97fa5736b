package ledger

import (
	"cmp"
	"encoding/binary"
	"slices"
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
const withTallies = 0x01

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

// buckets returns the player's unexpired buckets, oldest first.
func (p *PlayerTx) buckets(slot board.Slot) []bucket {
	record := varints(p.Get(slot.Parts(), p.ID))
	tallied, leastBytes := len(record) > 0 && record[0] == withTallies, 3
	if tallied {
		record, leastBytes = record[1:], 5
	}
	oldest, dated := slot.Oldest(p.ledger.SlidingExpiry(p.Now)), needsTimes(p.Board)
	buckets := make([]bucket, 0, min(len(record)/leastBytes, slot.Steps)+1)
	for b := (bucket{}); len(record) > 0; {
		b.step += record.next()
		b.Score, b.At = record.next(), b.step*1e9
		for i := range p.Board.Tiebreak {
			b.Tiebreak[i] = record.next()
		}
		if dated {
			b.At += record.next()
		}
		if tallied {
			b.played = int(record.next())
			length := record.next()
			b.details, record = string(record[:length]), record[length:]
		}
		if b.step >= oldest {
			buckets = append(buckets, b)
		}
	}
	return buckets
}

func encodeBuckets(b *board.Board, buckets []bucket, tallied bool) string {
	record, previous, dated := make([]byte, 0, 4*len(buckets)+16), int64(0), needsTimes(b)
	if tallied {
		record = append(record, withTallies)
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
			record = binary.AppendVarint(binary.AppendVarint(record, int64(one.played)), int64(len(one.details)))
			record = append(record, one.details...)
		}
	}
	return string(record)
}

// mergeBuckets returns one bucket, at the newest step, that stands for several. It drops the details that can never
// show, because a newer bucket displaces theirs. It refuses a total that is out of range, or will be once older ones expire.
func (p *PlayerTx) mergeBuckets(buckets []bucket) (all bucket, err error) {
	all = buckets[len(buckets)-1]
	err = p.fits(&all.Aggregate)
	for i := len(buckets) - 2; i >= 0 && err == nil; i-- {
		older := &buckets[i]
		switch all.played += older.played; {
		case !p.Board.PicksOne():
			all.Aggregate = p.Board.Merge(older.Aggregate, all.Aggregate)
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
