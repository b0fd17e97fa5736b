package memstore

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
)

// An index is a sorted set of strings that finds the rank of one, or the one at
// a rank, in a single descent. The zero index is empty.
type index struct{ root node }

// An item repeats the first bytes of its text as a number, so that most
// comparisons follow no pointer.
type item struct {
	lead uint64
	text string
}

func newItem(text string) item {
	var lead [8]byte
	copy(lead[:], text)
	return item{lead: binary.BigEndian.Uint64(lead[:]), text: text}
}

func compare(a, b item) int {
	if a.lead != b.lead {
		return cmp.Compare(a.lead, b.lead)
	}
	return strings.Compare(a.text, b.text)
}

func (x *index) size() int { return x.root.size }

func (x *index) add(text string) {
	if x.root.add(newItem(text)); x.root.width() > maxWidth {
		x.root = node{size: x.root.size, children: []node{x.root}}
		x.root.split(0)
	}
}

func (x *index) remove(text string) {
	if x.root.remove(newItem(text)); len(x.root.children) == 1 {
		x.root = x.root.children[0]
	}
}

// fill puts distinct items in an empty index, faster than one by one.
func (x *index) fill(items []item) {
	slices.SortFunc(items, compare)
	x.root = build(items)
}

// countBefore returns the number of strings that are less than text.
func (x *index) countBefore(text string) (count int) {
	n, it := &x.root, newItem(text)
	for n.children != nil {
		i := n.childFor(it)
		for j := range i {
			count += n.children[j].size
		}
		n = &n.children[i]
	}
	i, _ := n.find(it)
	return count + i
}

// from yields, in order, all but the first skip strings.
func (x *index) from(skip int) iter.Seq[string] {
	return func(yield func(string) bool) { x.root.walk(skip, yield) }
}

// at returns the string that has n before it, or none if there are too few.
func (x *index) at(n int) string {
	for text := range x.from(n) {
		return text
	}
	return ""
}

func (x *index) hasPrefix(prefix string) bool {
	return strings.HasPrefix(x.at(x.countBefore(prefix)), prefix)
}
