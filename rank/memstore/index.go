package memstore

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/tidwall/btree"
)

// degree is low for a B-tree, because GetAt visits the children of a node one by one.
const degree = 16

// An index is a sorted set of strings that can be counted and sliced.
type index struct{ tree *btree.BTreeG[item] }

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

func less(a, b item) bool { return compare(a, b) < 0 }

func newIndex() index {
	return index{btree.NewBTreeGOptions(less, btree.Options{Degree: degree, NoLocks: true})}
}

func (x index) size() int          { return x.tree.Len() }
func (x index) add(text string)    { x.tree.Set(newItem(text)) }
func (x index) remove(text string) { x.tree.Delete(newItem(text)) }

// fill adds many items to an empty index, faster than one by one.
func (x index) fill(items []item) {
	slices.SortFunc(items, compare)
	for _, it := range items {
		x.tree.Load(it)
	}
}

// at returns the string that has n before it.
func (x index) at(n int) string {
	it, _ := x.tree.GetAt(n)
	return it.text
}

// search counts the items before the first that has reached some point.
func (x index) search(reached func(item) bool) int {
	return sort.Search(x.size(), func(n int) bool {
		it, _ := x.tree.GetAt(n)
		return reached(it)
	})
}

func (x index) countBefore(text string) int {
	pivot := newItem(text)
	return x.search(func(it item) bool { return !less(it, pivot) })
}

// from yields the strings that are not before text, in order.
func (x index) from(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		x.tree.Ascend(newItem(text), func(it item) bool { return yield(it.text) })
	}
}

func (x index) hasPrefix(prefix string) bool {
	for text := range x.from(prefix) {
		return strings.HasPrefix(text, prefix)
	}
	return false
}
