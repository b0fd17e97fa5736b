package memstore

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
)

// An item is a text with its first eight bytes as a number, so that most comparisons need not read the text.
type item struct {
	prefix uint64
	text   []byte
}

func newItem(text []byte) item {
	var prefix [8]byte
	copy(prefix[:], text)
	return item{prefix: binary.BigEndian.Uint64(prefix[:]), text: text}
}

func compare(a, b item) int {
	if a.prefix != b.prefix {
		return cmp.Compare(a.prefix, b.prefix)
	}
	return bytes.Compare(a.text, b.text)
}

// items is a short list whose texts share one buffer. The buffer is append-only, so an
// item stays valid after the list changes.
type items struct {
	spans []span
	texts []byte
}

type span struct {
	prefix   uint64
	from, to uint32
}

// pack copies n items to a new list, which has spare capacity for room more bytes.
func pack(n int, at func(int) item, room int) items {
	for i := range n {
		room += len(at(i).text)
	}
	s := items{spans: slices.Grow([]span(nil), n), texts: slices.Grow([]byte(nil), room)}
	for i := range n {
		s.insert(i, at(i))
	}
	return s
}

func (s *items) count() int { return len(s.spans) }

func (s *items) at(i int) item {
	span := s.spans[i]
	return item{span.prefix, s.texts[span.from:span.to]}
}

func (s *items) find(it item) (int, bool) {
	return sort.Find(len(s.spans), func(i int) int { return compare(it, s.at(i)) })
}

func (s *items) insert(i int, it item) {
	if len(s.texts)+len(it.text) > cap(s.texts) {
		*s = pack(s.count(), s.at, len(it.text)*(1+s.count()/4)) // drops the texts of removed items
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

// splitOff removes and returns all but the first n items. Neither list keeps spare
// capacity, since rows that arrive in order would never use it.
func (s *items) splitOff(n int) items {
	rest := pack(s.count()-n, func(i int) item { return s.at(n + i) }, 0)
	*s = pack(n, s.at, 0)
	return rest
}
