package conns

import (
	"cmp"
	"slices"
	"sync"
)

// A pool counts how much of one resource each connection holds.
type pool struct {
	mu    sync.Mutex
	held  map[*Conn]int
	total int

	// oldest lists candidates for eviction in order. It is rebuilt only once it
	// is empty, because a connection that starts to wait later belongs after them all.
	oldest []candidate
}

type candidate struct {
	conn  *Conn
	since instant
}

// set records what a connection holds. A closed connection holds nothing.
func (p *pool) set(c *Conn, amount int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.gone.Load() {
		amount = 0
	}
	p.total += amount - p.held[c]
	switch {
	case amount == 0:
		delete(p.held, c)
	case p.held == nil:
		p.held = map[*Conn]int{c: amount}
	default:
		p.held[c] = amount
	}
}

// trim closes connections that have waited for their clients since before a
// cutoff, oldest first, until the total is within limit. It reports whether it is.
func (p *pool) trim(limit int, cutoff instant) bool {
	for {
		victim, fits := p.next(limit, cutoff)
		if victim == nil {
			return fits
		}
		_ = victim.Close() // its own goroutine may have closed it first
	}
}

func (p *pool) next(limit int, cutoff instant) (victim *Conn, fits bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.total <= limit {
		return nil, true
	}
	if victim = p.pop(); victim == nil {
		p.list(cutoff)
		victim = p.pop()
	}
	p.total -= p.held[victim] // at once, so that another caller does not close a second one for the same excess
	delete(p.held, victim)
	return victim, false
}

// pop returns the first candidate that is still in the pool and still in the same wait, if any.
func (p *pool) pop() *Conn {
	for len(p.oldest) > 0 {
		first := p.oldest[0]
		p.oldest = p.oldest[1:]
		if p.held[first.conn] > 0 && first.conn.since.Load() == first.since {
			return first.conn
		}
	}
	return nil
}

func (p *pool) list(cutoff instant) {
	for c := range p.held {
		if since := c.since.Load(); since < cutoff {
			p.oldest = append(p.oldest, candidate{c, since})
		}
	}
	slices.SortFunc(p.oldest, func(a, b candidate) int { return cmp.Compare(a.since, b.since) })
}
