package memstore

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// depthOf checks that a tree is balanced and rightly counted.
func depthOf(t *testing.T, n *node) int {
	require.LessOrEqual(t, n.width(), maxWidth)
	if n.children == nil {
		require.Equal(t, n.size, n.items.count())
		return 1
	}
	require.Equal(t, len(n.children)-1, n.items.count())
	size, depths := 0, map[int]bool{}
	for i := range n.children {
		require.GreaterOrEqual(t, n.children[i].width(), minWidth)
		size, depths[depthOf(t, &n.children[i])] = size+n.children[i].size, true
	}
	require.Equal(t, size, n.size)
	require.Len(t, depths, 1)
	return 1 + depthOf(t, &n.children[0])
}

func requireSame(t *testing.T, sorted []string, x *index) {
	depthOf(t, &x.root)
	require.True(t, slices.Equal(sorted, slices.Collect(x.from(0))))
	for i := 0; i < len(sorted); i += 37 {
		require.Equal(t, []any{sorted[i], i, i + 1}, []any{x.at(i), x.countBefore(sorted[i]), x.countBefore(sorted[i] + "\x00")})
	}
	require.Empty(t, x.at(len(sorted)))
}

func TestAnIndexIsASortedSetAsItGrowsAndShrinks(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var x index
	var sorted []string
	deepest := 0
	for _, addsInTen := range []int{9, 5, 0, 9, 0} {
		for step := range 12_000 {
			text := fmt.Sprintf("%010d", random.IntN(20_000)) // many share their first eight bytes
			adds := random.IntN(10) < addsInTen
			if !adds && len(sorted) > 0 && step%10 > 0 {
				text = sorted[random.IntN(len(sorted))]
			}
			i, found := slices.BinarySearch(sorted, text)
			if adds {
				if x.add([]byte(text)); !found {
					sorted = slices.Insert(sorted, i, text)
				}
			} else if x.remove([]byte(text)); found {
				sorted = slices.Delete(sorted, i, i+1)
			}
			if step%2000 == 0 {
				requireSame(t, sorted, &x)
				deepest = max(deepest, depthOf(t, &x.root))
			}
		}
		requireSame(t, sorted, &x)
	}
	require.Equal(t, []int{3, 0}, []int{deepest, x.size()})
}

func TestReplacingAStringKeepsAnIndexSortedHoweverFarItMoves(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	var x index
	scores, texts := make([]int, 5000), make([]string, 5000)
	format := func(i int) string { return fmt.Sprintf("%08d%d", scores[i], i) }
	for i := range texts {
		scores[i] = random.IntN(1000) // many tie
		texts[i] = format(i)
		x.add([]byte(texts[i]))
	}
	for _, reach := range []int{1, 10, 1000} {
		for range 10_000 {
			i := random.IntN(len(texts))
			if scores[i] = max(0, scores[i]+random.IntN(2*reach+1)-reach); format(i) != texts[i] {
				x.replace([]byte(texts[i]), []byte(format(i)))
				texts[i] = format(i)
			}
		}
		requireSame(t, slices.Sorted(slices.Values(texts)), &x)
	}
}

func TestShortStringsThatDifferOnlyInTrailingZerosAreOrderedByLength(t *testing.T) {
	t.Parallel()
	var x index
	var sorted []string
	for n := range 2 * prefixLen {
		sorted = append(sorted, "a"+string(make([]byte, n)))
	}
	for _, i := range rand.New(rand.NewPCG(5, 6)).Perm(len(sorted)) {
		x.add([]byte(sorted[i]))
	}
	for i, text := range sorted {
		require.Equal(t, []any{text, i}, []any{x.at(i), x.countBefore(text)})
	}
}

func TestAFilledIndexIsBalancedAtAnySize(t *testing.T) {
	t.Parallel()
	for _, size := range []int{0, 1, 64, 65, 97, 3072, 3073, 4609, 20_000, 147_457} {
		sorted, items := make([]string, size), make([]item, size)
		for i := range sorted {
			sorted[i] = fmt.Sprintf("%08d", i)
			items[i] = newItem([]byte(sorted[i]))
		}
		var x index
		x.fill(items)
		requireSame(t, sorted, &x)
	}
}
