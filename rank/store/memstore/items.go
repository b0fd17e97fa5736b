package memstore

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
)

const prefixLen = 8

// An item is a text with its first eight bytes as a number, so that most comparisons need not read the text.
type item struct {
	prefix uint64
	text   []byte
}

func newItem(text []byte) item {
	var prefix [prefixLen]byte
	copy(prefix[:], text)
	return item{prefix: binary.BigEndian.Uint64(prefix[:]), text: text}
}

func compare(a, b item) int {
	if a.prefix != b.prefix {
		return cmp.Compare(a.prefix, b.prefix)
	}
	return bytes.Compare(a.text, b.text)
}

// items is a short list whose texts share one buffer. Only replace overwrites the buffer, so an
// item stays valid after any other change to the list.
type items struct {
	spans []span
	texts []byte
}

type span struct {
	prefix   uint64
	from, to uint32
}

// pack copies n items to a new list.
func pack(n int, at func(int) item) items {
	size := 0
	for i := range n {
		size += len(at(i).text)
	}
	s := items{spans: slices.Grow([]span(nil), n), texts: slices.Grow([]byte(nil), size)}
	for i := range n {
		s.insert(i, at(i))
	}
	return s
}

// compact moves the texts to a new buffer, without those of removed items, and with spare capacity for room more bytes.
func (s *items) compact(room int) {
	for _, span := range s.spans {
		room += int(span.to - span.from)
	}
	texts := slices.Grow([]byte(nil), room)
	for i, old := range s.spans {
		from := len(texts)
		texts = append(texts, s.texts[old.from:old.to]...)
		s.spans[i] = span{old.prefix, uint32(from), uint32(len(texts))}
	}
	s.texts = texts
}

func (s *items) count() int { return len(s.spans) }

func (s *items) at(i int) item {
	span := s.spans[i]
	return item{span.prefix, s.texts[span.from:span.to]}
}

// find returns the index at which an item is or would be. It is the store's hottest loop, so it takes no function to compare with.
func (s *items) find(it item) (_ int, found bool) {
	low, high := 0, len(s.spans)
	for low < high {
		middle := (low + high) >> 1
		span := &s.spans[middle]
		after := it.prefix > span.prefix
		if it.prefix == span.prefix {
			order := len(it.text) - int(span.to-span.from)
			if len(it.text) > prefixLen { // or the prefix is all of it, as for a plain key, and the texts need not be read
				order = bytes.Compare(it.text, s.texts[span.from:span.to])
			}
			if order == 0 {
				return middle, true
			}
			after = order > 0
		}
		if after {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, false
}

func (s *items) insert(i int, it item) {
	if len(s.texts)+len(it.text) > cap(s.texts) {
		s.compact(len(it.text) * (1 + s.count()/4))
	}
	from := len(s.texts)
	s.texts = append(s.texts, it.text...)
	if len(s.spans) == cap(s.spans) { // append would double it
		s.spans = append(make([]span, 0, len(s.spans)*5/4+1), s.spans...)
	}
	s.spans = slices.Insert(s.spans, i, span{it.prefix, uint32(from), uint32(len(s.texts))})
}

func (s *items) remove(i int) item {
	it := s.at(i)
	s.spans = slices.Delete(s.spans, i, i+1)
	return it
}

// replace removes item i of a sorted list, and reuses its memory for a new item of the same length.
func (s *items) replace(i int, it item) {
	to, _ := s.find(it)
	moved := span{it.prefix, s.spans[i].from, s.spans[i].to}
	copy(s.texts[moved.from:], it.text)
	if to > i {
		to--
		copy(s.spans[i:to], s.spans[i+1:])
	} else {
		copy(s.spans[to+1:], s.spans[to:i])
	}
	s.spans[to] = moved
}

// splitOff removes and returns all but the first n items. Neither list keeps spare
// capacity, since rows that arrive in order would never use it.
func (s *items) splitOff(n int) items {
	rest := pack(s.count()-n, func(i int) item { return s.at(n + i) })
	*s = pack(n, s.at)
	return rest
}
