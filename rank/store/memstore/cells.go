package memstore

import (
	"encoding/binary"
	"hash/maphash"
	"iter"
	"math/bits"
	"slices"
	"strconv"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	bucketBytes = 192 // on average, unless the cells are larger
	pageBuckets = 1024
)

var seed = maphash.MakeSeed()

// cells is a hash table of cells by ID. It uses linear hashing: it grows by splitting one
// bucket at a time, so no write waits for a full rehash. The zero value is empty.
type cells struct {
	pages             [][]bucket
	buckets           int
	count, totalBytes int
}

// A bucket is a sequence of cells, each preceded by the lengths of its value and its ID.
type bucket []byte

// A cell is a value followed by an ID. All keys of a table have the same length, so these
// texts sort in the order of the rows. The text is valid until the next put.
type cell struct {
	text     []byte
	valueLen int
}

func (c cell) value() []byte { return c.text[:c.valueLen] }
func (c cell) id() []byte    { return c.text[c.valueLen:] }

// next returns the cell that starts at from, and where it ends.
func (b bucket) next(from int) (c cell, to int) {
	valueLen, idLen, from := b.lengths(from)
	to = from + valueLen + idLen
	return cell{b[from:to], valueLen}, to
}

// lengths reads the start of a cell, and returns where its text starts.
func (b bucket) lengths(from int) (valueLen, idLen, textFrom int) {
	value, n := binary.Uvarint(b[from:])
	id, m := binary.Uvarint(b[from+n:])
	return int(value), int(id), from + n + m
}

// find returns a cell and its offsets, or else the zero cell and the bucket's end.
func (b bucket) find(id string) (c cell, from, to int) {
	for ; from < len(b); from = to {
		valueLen, idLen, textFrom := int(b[from]), int(b[from+1]), from+2
		if valueLen|idLen >= 0x80 { // a length of several bytes is rare, and much slower to read
			valueLen, idLen, textFrom = b.lengths(from)
		}
		if to = textFrom + valueLen + idLen; string(b[to-idLen:to]) == id {
			return cell{b[textFrom:to], valueLen}, from, to
		}
	}
	return cell{}, from, from
}

func (s *cells) bucket(i int) *bucket { return &s.pages[i/pageBuckets][i%pageBuckets] }

// bucketFor returns the bucket that a hash's low bits select. It uses one bit less if that bucket does not exist yet.
func (s *cells) bucketFor(hash uint64) *bucket {
	span := uint64(1) << bits.Len(uint(s.buckets-1))
	if hash &= span - 1; hash >= uint64(s.buckets) {
		hash -= span / 2
	}
	return s.bucket(int(hash))
}

// get returns the zero cell if there is none.
func (s *cells) get(id string) (c cell) {
	if s.count > 0 {
		c, _, _ = s.bucketFor(maphash.String(seed, id)).find(id)
	}
	return c
}

// put sets a cell, or deletes it if value is empty. It first calls beforeWrite, unless that is nil, with the old cell.
func (s *cells) put(id, value string, beforeWrite func(old cell)) {
	if s.buckets == 0 || s.buckets < min(s.count, s.totalBytes/bucketBytes) {
		s.grow()
	}
	b := s.bucketFor(maphash.String(seed, id))
	old, from, to := b.find(id)
	if beforeWrite != nil {
		beforeWrite(old)
	}
	if old.valueLen == len(value) {
		copy(old.text, value)
		return
	}
	entry := make([]byte, 0, 64)
	if value != "" {
		entry = binary.AppendUvarint(binary.AppendUvarint(entry, uint64(len(value))), uint64(len(id)))
		entry = append(append(entry, value...), id...)
	}
	s.count, s.totalBytes = s.count+min(len(value), 1)-min(old.valueLen, 1), s.totalBytes+len(entry)-(to-from)
	if size := len(*b) + len(entry) - (to - from); size <= cap(*b) && size >= len(*b) {
		*b = slices.Replace(*b, from, to, entry...)
	} else {
		*b = slices.Concat((*b)[:from], entry, (*b)[to:]) // this leaves spare only what the allocator rounds up
	}
}

// grow adds a bucket, and splits the cells of an older bucket between the two.
func (s *cells) grow() {
	added := s.buckets
	if added%pageBuckets == 0 {
		s.pages = append(s.pages, nil)
	}
	s.pages[added/pageBuckets] = append(s.pages[added/pageBuckets], nil)
	if s.buckets++; added == 0 {
		return
	}
	source := s.bucket(added - 1<<(bits.Len(uint(added))-1))
	stay, move := make(bucket, 0, len(*source)), make(bucket, 0, len(*source))
	for from := 0; from < len(*source); {
		c, to := source.next(from)
		if s.bucketFor(maphash.Bytes(seed, c.id())) == source {
			stay = append(stay, (*source)[from:to]...)
		} else {
			move = append(move, (*source)[from:to]...)
		}
		from = to
	}
	*source, *s.bucket(added) = slices.Concat(stay), slices.Concat(move)
}

// scan answers a store.Scan. The cursor is a bucket's number. A split only moves cells to
// later buckets, so a scan misses none.
func (s *cells) scan(cursor string, limit int) (answer store.Answer) {
	i, _ := strconv.Atoi(cursor)
	i = max(i, 0)
	for end := i + 10*limit; i < min(end, s.buckets) && len(answer.Rows) < limit; i++ {
		for c := range s.bucket(i).all() {
			answer.Rows = append(answer.Rows, store.Row{ID: string(c.id())})
		}
	}
	if i < s.buckets {
		answer.Value = strconv.Itoa(i)
	}
	return answer
}

func (b bucket) all() iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for at := 0; at < len(b); {
			var c cell
			if c, at = b.next(at); !yield(c) {
				return
			}
		}
	}
}

// all yields the cells in no order.
func (s *cells) all() iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for i := range s.buckets {
			for c := range s.bucket(i).all() {
				if !yield(c) {
					return
				}
			}
		}
	}
}
