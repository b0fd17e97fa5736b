package standings

import (
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// mergeLimit is how many rows, for each shard, are cheaper to fetch and merge than to pivot over.
const mergeLimit = 24

// hunts is how often a table that keeps shrinking is searched, before the reply says "settling".
const hunts = 3

// A hunt is for the nth of the rows that lie, in each shard, from one offset up to another.
type hunt struct {
	low, high []int
	n         int
}

// seek moves a cursor on by n rows, and reports whether any may follow it.
// Removals can leave a hunt's offsets past the end of a shard, and it then starts again.
func (t *reading) seek(from cursor, n int) (to cursor, more bool, err error) {
	if n == 0 {
		return from, true, nil
	}
	for range hunts {
		low, err := t.counts(from)
		if err != nil {
			return to, false, err
		}
		left := t.size()
		for _, passed := range low {
			left -= passed
		}
		if n >= left {
			return to, false, nil
		}
		var short bool
		if to, short, err = t.find(hunt{low, slices.Clone(t.Sizes), n}); err != nil || !short {
			return to, true, err
		}
	}
	t.unsettled[0] = true
	return to, to.key != "", nil
}

// find counts on every shard the rows up to a pivot, which narrows all their ranges, until
// few enough are left to merge. If a shard falls short, it returns a row close by, or none.
func (t *reading) find(h hunt) (_ cursor, short bool, _ error) {
	left := h.tighten()
	for ; left > mergeLimit*len(h.low); left = h.tighten() {
		shard, offset := h.guess(left)
		pivot, counts, err := t.pivot(shard, offset)
		if err != nil || pivot.key == "" {
			return cursor{}, true, err
		}
		if h.narrow(shard, offset, counts) && h.n == 0 {
			return pivot, false, nil
		}
	}
	rows, err := t.between(h.low, h.high)
	if len(rows) == 0 {
		return cursor{}, true, err
	}
	return cursorAt(rows[min(h.n, len(rows))-1]), len(rows) < left, nil
}

// tighten leaves out the rows that have too many before or after them in their
// own shard to be the one, and returns how many are left.
func (h *hunt) tighten() (left int) {
	for shard, low := range h.low {
		h.high[shard] = max(low, min(h.high[shard], low+h.n))
		left += h.high[shard] - low
	}
	h.n = min(h.n, left)
	after := left - h.n
	for shard, high := range h.high {
		passed := max(0, high-h.low[shard]-after-1)
		h.low[shard], h.n, left = h.low[shard]+passed, h.n-passed, left-passed
	}
	return left
}

// guess picks the likeliest row of the widest range. A hash spreads players
// evenly, so the one is about as far into each range as it is into all.
func (h *hunt) guess(left int) (shard, offset int) {
	width := func(shard int) int { return h.high[shard] - h.low[shard] }
	for other := range h.low {
		if width(other) > width(shard) {
			shard = other
		}
	}
	return shard, h.low[shard] + (h.n-1)*width(shard)/left
}

// narrow takes each shard's count of rows up to a pivot, and reports whether they were passed over.
func (h *hunt) narrow(shard, offset int, counts []int) bool {
	passed := 0
	counts[shard] = offset + 1
	for i := range counts {
		// Rows may have moved since the last round; the ranges must narrow all the same.
		counts[i] = max(h.low[i], min(counts[i], h.high[i]))
		passed += counts[i] - h.low[i]
	}
	if passed > h.n {
		h.high, counts[shard] = counts, offset
		return false
	}
	h.low, h.n = counts, h.n-passed
	return true
}

// pivot returns a shard's row at an offset, if it still has one, and the rows up to it in each shard.
func (t *reading) pivot(shard, offset int) (cursor, []int, error) {
	answers, _, err := t.Read(shard, store.Query{Op: store.Range, Table: t.rowTable, Offset: offset, Limit: 1})
	if err != nil || len(answers[0].Rows) == 0 {
		return cursor{}, nil, err
	}
	pivot := cursorAt(answers[0].Rows[0])
	counts, err := t.counts(pivot)
	return pivot, counts, err
}

// between returns, in order, each shard's rows from one offset up to another.
func (t *reading) between(from, to []int) ([]store.Row, error) {
	answers, err := t.ask(func(shard int) []store.Query {
		return []store.Query{{Op: store.Range, Table: t.rowTable, Offset: from[shard], Limit: max(0, to[shard]-from[shard])}}
	})
	if err != nil {
		return nil, err
	}
	var rows []store.Row
	for _, found := range answers {
		rows = append(rows, found[0].Rows...)
	}
	slices.SortFunc(rows, store.Row.Compare)
	return rows, nil
}
