package hub

import "cmp"

// A holder is a caller on a board.
type holder struct{ board, caller string }

// A pool shares a resource by max-min fairness. Anyone may take what is free. When the pool is over its limit, it sheds
// from the board or caller that holds the most. Its methods need Hub.mu to be held.
type pool struct {
	limit, used int

	accounts        map[holder]*account
	list            []*account // the same accounts, because a slice is faster to scan
	boards, callers map[string]*total
}

// An account holds the allocations of one holder.
type account struct {
	holder
	index       int // in the pool's list
	allocations map[*allocation]struct{}
	load        int    // the sum of their shares
	ofBoard     *total // the sizes of all allocations on the board
	ofCaller    *total // the shares of all the caller's allocations, on any board
}

type total struct{ load, accounts int }

// An allocation is an amount of a pool's resource, which one or more viewers use together.
type allocation struct {
	shed func() // closes those viewers, and must release the allocation

	account     *account // nil unless it is allocated
	size, share int
}

// unit scales sizes, so that the share of one viewer among thousands is still a whole number.
const unit = 1 << 10

func newPool(limit int) *pool {
	return &pool{limit: limit, accounts: map[holder]*account{}, boards: map[string]*total{}, callers: map[string]*total{}}
}

// allocate sets an allocation's holder and size. The holder's share is the size divided by the number of viewers, so a
// view that many watch is the last to be shed.
func (p *pool) allocate(c *allocation, h holder, size, viewers int) {
	p.release(c)
	a := p.accounts[h]
	if a == nil {
		a = &account{holder: h, index: len(p.list), allocations: map[*allocation]struct{}{}}
		a.ofBoard, a.ofCaller = joinTotal(p.boards, h.board), joinTotal(p.callers, h.caller)
		p.accounts[h], p.list = a, append(p.list, a)
	}
	c.account, c.size, c.share = a, size, size*unit/viewers
	a.allocations[c] = struct{}{}
	p.count(c, +1)
}

// release frees an allocation, if it is allocated.
func (p *pool) release(c *allocation) {
	a := c.account
	if a == nil {
		return
	}
	p.count(c, -1)
	c.account = nil
	if delete(a.allocations, c); len(a.allocations) > 0 {
		return
	}
	last := len(p.list) - 1
	p.list[a.index], p.list[last].index = p.list[last], a.index
	p.list[last], p.list = nil, p.list[:last]
	delete(p.accounts, a.holder)
	leaveTotal(p.boards, a.board)
	leaveTotal(p.callers, a.caller)
}

func (p *pool) count(c *allocation, sign int) {
	p.used += sign * c.size
	c.account.ofBoard.load += sign * c.size * unit
	c.account.ofCaller.load += sign * c.share
	c.account.load += sign * c.share
}

func joinTotal(totals map[string]*total, name string) *total {
	if totals[name] == nil {
		totals[name] = &total{}
	}
	totals[name].accounts++
	return totals[name]
}

func leaveTotal(totals map[string]*total, name string) {
	if totals[name].accounts--; totals[name].accounts == 0 {
		delete(totals, name)
	}
}

// enforce sheds allocations until the pool is within its limit. In a tie the newest is shed, so that equal holders
// never displace each other.
func (p *pool) enforce(newest *allocation) {
	for p.used > p.limit {
		largest := cmp.Or(newest.account, p.list[0])
		for _, a := range p.list {
			if a.exceeds(largest) {
				largest = a
			}
		}
		victim := largest.largestAllocation()
		if largest == newest.account && newest.share == victim.share {
			victim = newest
		}
		victim.shed()
	}
}

func (a *account) largestAllocation() (largest *allocation) {
	for c := range a.allocations {
		if largest == nil || c.share > largest.share {
			largest = c
		}
	}
	return largest
}

// exceeds orders accounts by the larger of their board and their caller, and then by their own load.
func (a *account) exceeds(b *account) bool {
	x, y := max(a.ofBoard.load, a.ofCaller.load), max(b.ofBoard.load, b.ofCaller.load)
	return x > y || x == y && a.load > b.load
}
