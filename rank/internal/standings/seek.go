package standings

import (
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// At up to mergeLimit rows for each shard, it is cheaper to fetch and merge the rows than to try another pivot.
const mergeLimit = 24

// seekTries is how often seek starts again in a table that keeps shrinking. After that, the reply says "settling".
const seekTries = 3

// A selection looks for the nth row of several shards together, as quickselect does. The
// candidates are each shard's rows from offset low up to offset high.
type selection struct {
	low, high []int
	n         int
}

// seek moves a cursor on by n rows, and reports whether more rows may follow. It starts again if
// rows were removed meanwhile and an offset is past the end of a shard.
func (t *reading) seek(from cursor, n int) (to cursor, more bool, err error) {
	if n == 0 {
		return from, true, nil
	}
	for range seekTries {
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
		if to, short, err = t.selectRow(selection{low, slices.Clone(t.Sizes), n}); err != nil || !short {
			return to, true, err
		}
	}
	t.unsettled[0] = true
	return to, to.key != "", nil
}

// selectRow picks a pivot row and counts the rows up to it in every shard, which narrows all the
// ranges. It repeats that until few enough rows are left to merge. If a shard has fewer rows than
// expected, it reports short, and returns a nearby row or none.
func (t *reading) selectRow(s selection) (_ cursor, short bool, _ error) {
	left := s.trim()
	for ; left > mergeLimit*len(s.low); left = s.trim() {
		shard, offset := s.pickPivot(left)
		pivot, counts, err := t.pivot(shard, offset)
		if err != nil || pivot.key == "" {
			return cursor{}, true, err
		}
		if s.narrow(shard, offset, counts) && s.n == 0 {
			return pivot, false, nil
		}
	}
	rows, err := t.between(s.low, s.high)
	if len(rows) == 0 {
		return cursor{}, true, err
	}
	return cursorAt(rows[min(s.n, len(rows))-1]), len(rows) < left, nil
}

// trim drops the candidates that have too many rows before or after them in their
// own shard to be the nth. It returns how many are left.
func (s *selection) trim() (left int) {
	for shard, low := range s.low {
		s.high[shard] = max(low, min(s.high[shard], low+s.n))
		left += s.high[shard] - low
	}
	s.n = min(s.n, left)
	after := left - s.n
	for shard, high := range s.high {
		passed := max(0, high-s.low[shard]-after-1)
		s.low[shard], s.n, left = s.low[shard]+passed, s.n-passed, left-passed
	}
	return left
}

// pickPivot picks the row of the widest range that is most likely to be the nth. A hash spreads players
// evenly, so the nth row is about as far into each range as it is into all of them together.
func (s *selection) pickPivot(left int) (shard, offset int) {
	width := func(shard int) int { return s.high[shard] - s.low[shard] }
	for other := range s.low {
		if width(other) > width(shard) {
			shard = other
		}
	}
	return shard, s.low[shard] + (s.n-1)*width(shard)/left
}

// narrow shrinks the ranges by each shard's count of rows up to a pivot. It
// reports whether the nth row is the pivot or after it.
func (s *selection) narrow(shard, offset int, counts []int) bool {
	passed := 0
	counts[shard] = offset + 1
	for i := range counts {
		// Rows may have moved since the last round; the ranges must narrow all the same.
		counts[i] = max(s.low[i], min(counts[i], s.high[i]))
		passed += counts[i] - s.low[i]
	}
	if passed > s.n {
		s.high, counts[shard] = counts, offset
		return false
	}
	s.low, s.n = counts, s.n-passed
	return true
}

// pivot returns a shard's row at an offset, if there still is one, and how many rows each shard has up to it.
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
