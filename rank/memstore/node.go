package memstore

import "slices"

// Every node but the root has from minWidth to maxWidth items or children.
const minWidth, maxWidth = 16, 64

// A node is part of a B+ tree that counts its items. Children are held by value,
// so that adding up their sizes follows no pointer.
type node struct {
	size     int
	children []node // nil in a leaf

	// A leaf has its items here. In a branch, item i divides children i and
	// i+1: it is greater than all in the first, and at most the least in the second.
	items []item
}

// build returns a tree of sorted items, in which each node has room to grow.
func build(items []item) node {
	if len(items) <= maxWidth {
		return node{size: len(items), items: slices.Clone(items)}
	}
	const width = maxWidth * 3 / 4
	perChild := width
	for perChild*maxWidth < len(items) {
		perChild *= width
	}
	n, children := node{size: len(items)}, (len(items)+perChild-1)/perChild
	for i := range children {
		part := items[i*len(items)/children : (i+1)*len(items)/children]
		if n.children = append(n.children, build(part)); i > 0 {
			n.items = append(n.items, part[0])
		}
	}
	return n
}

func (n *node) width() int { return max(len(n.items), len(n.children)) }

func (n *node) find(it item) (int, bool) { return slices.BinarySearchFunc(n.items, it, compare) }

func (n *node) childFor(it item) int {
	i, divides := n.find(it)
	if divides {
		i++
	}
	return i
}

// add reports whether the item is new. It may leave n too wide.
func (n *node) add(it item) bool {
	if n.children == nil {
		i, found := n.find(it)
		if found {
			return false
		}
		n.items = slices.Insert(n.items, i, it)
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
		i, found := n.find(it)
		if !found {
			return false
		}
		n.items = slices.Delete(n.items, i, i+1)
	} else if i := n.childFor(it); !n.children[i].remove(it) {
		return false
	} else if n.children[i].width() < minWidth {
		n.join(max(0, i-1))
	}
	n.size--
	return true
}

// split moves the later half of child i to a new child.
func (n *node) split(i int) {
	left := &n.children[i]
	half := left.width() / 2
	right := node{items: cut(&left.items, half)}
	var divider item
	if left.children == nil {
		divider, right.size = right.items[0], len(right.items)
	} else {
		divider, right.children = cut(&left.items, half-1)[0], cut(&left.children, half)
		for _, child := range right.children {
			right.size += child.size
		}
	}
	left.size -= right.size
	n.items, n.children = slices.Insert(n.items, i, divider), slices.Insert(n.children, i+1, right)
}

// join makes one of children i and i+1, or two even ones if that is too wide.
func (n *node) join(i int) {
	left, right := &n.children[i], n.children[i+1]
	if left.children != nil {
		left.items, left.children = append(left.items, n.items[i]), append(left.children, right.children...)
	}
	left.items, left.size = append(left.items, right.items...), left.size+right.size
	n.items, n.children = slices.Delete(n.items, i, i+1), slices.Delete(n.children, i+1, i+2)
	if left.width() > maxWidth {
		n.split(i)
	}
}

// cut takes away all but the first n of a slice. Neither part keeps spare room,
// since rows that arrive in order would never use it.
func cut[T any](s *[]T, n int) []T {
	rest := slices.Clone((*s)[n:])
	*s = slices.Clone((*s)[:n])
	return rest
}

// walk yields all but the first skip items, and reports whether to go on.
func (n *node) walk(skip int, yield func(string) bool) bool {
	if n.children == nil {
		return !slices.ContainsFunc(n.items[min(skip, n.size):], func(it item) bool { return !yield(it.text) })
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
