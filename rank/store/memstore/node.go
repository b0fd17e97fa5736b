package memstore

import "slices"

// Every node but the root has from minWidth to maxWidth items or children.
const minWidth, maxWidth = 16, 64

// A node is part of a B+ tree that counts its items. Children are held by value,
// so that adding up their sizes follows no pointer.
type node struct {
	size     int
	children []node // nil in a leaf

	// In a leaf, these are the items. In a branch, item i separates children i and i+1: it is
	// greater than every item in the first, and not greater than any in the second.
	items items
}

// build returns a tree of sorted items, in which each node has room to grow.
func build(sorted []item) node {
	if len(sorted) <= maxWidth {
		return node{size: len(sorted), items: pack(len(sorted), func(i int) item { return sorted[i] })}
	}
	const width = maxWidth * 3 / 4
	perChild := width
	for perChild*maxWidth < len(sorted) {
		perChild *= width
	}
	n, children := node{size: len(sorted)}, (len(sorted)+perChild-1)/perChild
	for i := range children {
		part := sorted[i*len(sorted)/children : (i+1)*len(sorted)/children]
		if n.children = append(n.children, build(part)); i > 0 {
			n.items.insert(i-1, part[0])
		}
	}
	return n
}

func (n *node) width() int { return max(n.items.count(), len(n.children)) }

func (n *node) childFor(it item) int {
	i, isSeparator := n.items.find(it)
	if isSeparator {
		i++
	}
	return i
}

// holds reports whether an item belongs in child i, given that it belongs in n.
func (n *node) holds(i int, it item) bool {
	return (i == 0 || compare(n.items.at(i-1), it) <= 0) && (i == n.items.count() || compare(it, n.items.at(i)) < 0)
}

// sizeBefore returns the number of items in the children before child i. It adds up whichever side has fewer.
func (n *node) sizeBefore(i int) (size int) {
	if i <= len(n.children)/2 {
		for j := range i {
			size += n.children[j].size
		}
		return size
	}
	for j := i; j < len(n.children); j++ {
		size += n.children[j].size
	}
	return n.size - size
}

// add reports whether the item is new. It may leave n too wide.
func (n *node) add(it item) bool {
	if n.children == nil {
		i, found := n.items.find(it)
		if found {
			return false
		}
		n.items.insert(i, it)
	} else if i := n.childFor(it); !n.children[i].add(it) {
		return false
	} else if n.children[i].width() > maxWidth {
		n.split(i)
	}
	n.size++
	return true
}

// remove reports whether the item was there. It may leave n too narrow.
func (n *node) remove(it item) bool {
	if n.children == nil {
		i, found := n.items.find(it)
		if !found {
			return false
		}
		n.items.remove(i)
	} else if i := n.childFor(it); !n.children[i].remove(it) {
		return false
	} else if n.children[i].width() < minWidth {
		n.merge(max(0, i-1))
	}
	n.size--
	return true
}

// split moves the later half of child i to a new child.
func (n *node) split(i int) {
	left := &n.children[i]
	half := left.width() / 2
	right := node{items: left.items.splitOff(half)}
	if left.children == nil {
		n.items.insert(i, right.items.at(0))
		right.size = right.items.count()
	} else {
		n.items.insert(i, left.items.remove(half-1))
		left.children, right.children = slices.Clone(left.children[:half]), slices.Clone(left.children[half:])
		for _, child := range right.children {
			right.size += child.size
		}
	}
	left.size -= right.size
	n.children = slices.Insert(n.children, i+1, right)
}

// merge joins children i and i+1, and splits the result evenly if it is too wide.
func (n *node) merge(i int) {
	left, right := &n.children[i], n.children[i+1]
	if separator := n.items.remove(i); left.children != nil {
		left.items.insert(left.items.count(), separator)
	}
	for j := range right.items.count() {
		left.items.insert(left.items.count(), right.items.at(j))
	}
	left.children, left.size = append(left.children, right.children...), left.size+right.size
	if n.children = slices.Delete(n.children, i+1, i+2); left.width() > maxWidth {
		n.split(i)
	}
}

// walk yields all but the first skip items, and reports whether to go on.
func (n *node) walk(skip int, yield func([]byte) bool) bool {
	for i := skip; n.children == nil && i < n.size; i++ {
		if !yield(n.items.at(i).text) {
			return false
		}
	}
	for i := range n.children {
		child := &n.children[i]
		if skip < child.size && !child.walk(skip, yield) {
			return false
		}
		skip = max(0, skip-child.size)
	}
	return true
}
