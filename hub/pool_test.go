package hub

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// A poolModel is a pool of sockets, and a plain list of who holds them.
type poolModel struct {
	*pool
	held []*allocation
}

func (c *poolModel) join(h holder) (admitted bool) {
	newest := &allocation{}
	newest.shed = func() { c.leave(newest) }
	c.held = append(c.held, newest)
	c.allocate(newest, h, 1, 1)
	c.enforce(newest)
	return newest.account != nil
}

func (c *poolModel) leave(gone *allocation) {
	c.release(gone)
	c.held = slices.DeleteFunc(c.held, func(other *allocation) bool { return other == gone })
}

func (c *poolModel) holders() (holders []holder) {
	for _, held := range c.held {
		holders = append(holders, held.account.holder)
	}
	return holders
}

// weight recomputes from the list the number by which the pool orders holders.
func weight(all []holder, h holder) []int {
	var onBoard, ofCaller, own int
	for _, other := range all {
		if other.board == h.board {
			onBoard++
		}
		if other.caller == h.caller {
			ofCaller++
		}
		if other == h {
			own++
		}
	}
	return []int{max(onBoard, ofCaller), own}
}

func TestAFullPoolShedsFromTheLargestHolder(t *testing.T) {
	t.Parallel()
	const limit = 30
	for seed := range uint64(10) {
		random, c := rand.New(rand.NewPCG(seed, 0)), &poolModel{pool: newPool(limit)}
		for range 500 {
			if random.IntN(4) == 0 && len(c.held) > 0 {
				c.leave(c.held[random.IntN(len(c.held))])
				continue
			}
			h := holder{fmt.Sprint(random.IntN(1 + random.IntN(4))), fmt.Sprint(random.IntN(1 + random.IntN(9)))}
			all := append(c.holders(), h)
			largest := weight(all, slices.MaxFunc(all, func(a, b holder) int { return slices.Compare(weight(all, a), weight(all, b)) }))

			require.Equal(t, len(all) <= limit || slices.Compare(weight(all, h), largest) < 0, c.join(h))
			require.Len(t, c.held, min(len(all), limit))
			for _, before := range all {
				if weight(c.holders(), before)[1] < weight(all, before)[1] {
					require.Equal(t, largest, weight(all, before), "a smaller holder was shed")
				}
			}
		}
		for len(c.held) > 0 {
			c.leave(c.held[0])
		}
		require.Zero(t, c.used+len(c.list)+len(c.accounts)+len(c.boards)+len(c.callers))
	}
}

func TestTenThousandViewersBehindOneAddressKeepTheirSockets(t *testing.T) {
	t.Parallel()
	p := newPool(20_000)
	join := func(h holder) {
		c := &allocation{}
		c.shed = func() { p.release(c) }
		p.allocate(c, h, 1, 1)
		p.enforce(c)
	}
	for range 10_000 {
		join(holder{"event", "stadium"})
	}
	for i := range 15_000 { // spread over boards, so that each has fewer than the event
		join(holder{fmt.Sprint(i % 50), "greedy"})
	}
	require.Len(t, p.accounts[holder{"event", "stadium"}].allocations, 10_000)
	require.Equal(t, 20_000, p.used)
}
