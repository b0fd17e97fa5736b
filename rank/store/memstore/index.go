package memstore

import (
	"iter"
	"slices"
	"strings"
)

// An index is a sorted set of strings in a counted B+ tree. It finds the rank of a string,
// or the string at a rank, in one descent. The zero value is empty.
type index struct{ root node }

func (x *index) size() int { return x.root.size }

func (x *index) add(text []byte) {
	if x.root.add(newItem(text)); x.root.width() > maxWidth {
		x.root = node{size: x.root.size, children: []node{x.root}}
		x.root.split(0)
	}
}

func (x *index) remove(text []byte) {
	if x.root.remove(newItem(text)); len(x.root.children) == 1 {
		x.root = x.root.children[0]
	}
}

// replace removes a string that is in the index, and adds one of the same length that is not. A small
// change to a score mostly leaves its row in the same leaf, which takes one descent and no new memory.
func (x *index) replace(oldText, text []byte) {
	n, old, it := &x.root, newItem(oldText), newItem(text)
	for n.children != nil {
		i := n.childFor(old)
		if !n.holds(i, it) {
			x.remove(oldText)
			x.add(text)
			return
		}
		n = &n.children[i]
	}
	i, _ := n.items.find(old)
	n.items.replace(i, it)
}

// fill bulk-loads an empty index. It sorts and deduplicates all in place.
func (x *index) fill(all []item) {
	slices.SortFunc(all, compare)
	x.root = build(slices.CompactFunc(all, func(a, b item) bool { return compare(a, b) == 0 }))
}

// countBefore returns the number of strings that are less than text.
func (x *index) countBefore(text string) (count int) {
	n, it := &x.root, newItem([]byte(text))
	for n.children != nil {
		i := n.childFor(it)
		count, n = count+n.sizeBefore(i), &n.children[i]
	}
	i, _ := n.items.find(it)
	return count + i
}

// from yields, in order, all but the first skip strings.
func (x *index) from(skip int) iter.Seq[string] {
	return func(yield func(string) bool) {
		x.root.walk(skip, func(text []byte) bool { return yield(string(text)) })
	}
}

// at returns the string at rank n, counting from 0, or "" past the end.
func (x *index) at(n int) string {
	for text := range x.from(n) {
		return text
	}
	return ""
}

func (x *index) hasPrefix(prefix string) bool {
	return strings.HasPrefix(x.at(x.countBefore(prefix)), prefix)
}
