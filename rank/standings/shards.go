package standings

import (
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// mergeLimit is how many rows are cheaper to fetch and merge than to pivot over.
const mergeLimit = 512

// scanShards finds the row just before a page, and then reads the page.
func (t *reading) scanShards(after cursor, skip, offset, limit int) ([]ranked, error) {
	if skip > 0 {
		last, err := t.seek(cursor{}, skip)
		if err != nil {
			return nil, err
		}
		if t.rowTable.Ties == store.Shared {
			last.id = pastAll // the rest of that row's tie has its rank
		}
		after = later(after, last)
	}
	after, err := t.seek(after, offset)
	if err != nil {
		return nil, err
	}
	return t.merged(after, limit)
}

// merged reads the rows after a cursor, and what ranks them, in one round.
func (t *reading) merged(after cursor, limit int) ([]ranked, error) {
	queries := []store.Query{t.following(after, limit)}
	if after.key != "" && t.rowTable.Ties == store.Shared {
		queries = append(queries, store.Query{Op: store.Place, Table: t.rowTable, Key: after.key, ID: pastAll})
	}
	answers, err := t.askAll(queries...)
	if err != nil {
		return nil, err
	}
	var rows []store.Row
	var before, aheadOfCursor int
	for shard, found := range answers {
		rows = append(rows, found[0].Rows...)
		if before += t.passed(shard, found[0]); len(found) > 1 {
			aheadOfCursor += found[1].Ahead
		}
	}
	slices.SortFunc(rows, store.Row.Compare)
	if len(rows) > 0 && len(queries) > 1 && rows[0].Key == after.key {
		return t.rank(rows[:min(limit, len(rows))], before, aheadOfCursor), nil
	}
	return t.rank(rows[:min(limit, len(rows))], before, before), nil
}

// passed returns how many of a shard's rows are before the answer to a Range.
func (t *reading) passed(shard int, answer store.Answer) int {
	if len(answer.Rows) == 0 {
		return t.Sizes[shard]
	}
	return answer.Count
}

// counts returns how many of each shard's rows are before a cursor.
func (t *reading) counts(c cursor) ([]int, error) {
	answers, err := t.askAll(store.Query{Op: store.Range, Table: t.rowTable, Key: c.key, ID: c.id, Limit: 1})
	if err != nil {
		return nil, err
	}
	counts := make([]int, len(answers))
	for shard := range answers {
		counts[shard] = t.passed(shard, answers[shard][0])
	}
	return counts, nil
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

// seek moves a cursor on by n rows, or to the end. The row that it stops at lies
// in a range of each shard; counting before the middle row of the widest range
// narrows them all, until few enough rows are left to merge.
func (t *reading) seek(from cursor, n int) (cursor, error) {
	if n == 0 {
		return from, nil
	}
	low, err := t.counts(from)
	if err != nil {
		return from, err
	}
	high := slices.Clone(t.Sizes)
	for {
		widest, left := 0, 0
		for shard := range high {
			high[shard] = max(low[shard], min(high[shard], low[shard]+n))
			if left += high[shard] - low[shard]; high[shard]-low[shard] > high[widest]-low[widest] {
				widest = shard
			}
		}
		if left <= mergeLimit {
			rows, err := t.between(low, high)
			if len(rows) > 0 {
				from = cursorAt(rows[min(n, len(rows))-1])
			}
			return from, err
		}

		middle := (low[widest] + high[widest]) / 2
		pivot, counts, err := t.pivot(widest, middle)
		if err != nil {
			return from, err
		}
		passed := 0
		for shard := range counts {
			// Rows may have moved since the last round; the ranges must narrow all the same.
			counts[shard] = max(low[shard], min(counts[shard], high[shard]))
			if shard == widest {
				counts[shard] = middle + 1
			}
			passed += counts[shard] - low[shard]
		}
		switch {
		case pivot.key == "":
			high[widest] = middle
		case passed == n:
			return pivot, nil
		case passed < n:
			from, low, n = pivot, counts, n-passed
		default:
			high = counts
		}
	}
}

// pivot returns a shard's row at an offset, if it still has one, and the rows up to it in each shard.
func (t *reading) pivot(shard, offset int) (cursor, []int, error) {
	answers, _, err := t.merger.Read(t.Slot.Board.Target(shard), store.Query{Op: store.Range, Table: t.rowTable, Offset: offset, Limit: 1})
	if err != nil || len(answers[0].Rows) == 0 {
		return cursor{}, nil, err
	}
	pivot := cursorAt(answers[0].Rows[0])
	counts, err := t.counts(pivot)
	return pivot, counts, err
}

// aroundShards returns the rows about one, as store.Around does.
func (t *reading) aroundShards(row store.Row, limit int) ([]ranked, error) {
	upTo, err := t.counts(cursorAt(row))
	if err != nil {
		return nil, err
	}
	from, following := make([]int, len(upTo)), 0
	for shard, count := range upTo {
		from[shard] = max(0, count-limit-1)
		following += t.Sizes[shard] - count
	}
	earlier, err := t.between(from, upTo)
	if err != nil {
		return nil, err
	}
	earlier = slices.DeleteFunc(earlier, func(r store.Row) bool { return r.Compare(row) >= 0 })
	var after cursor
	if i := len(earlier) - (limit - min(following, limit/2)); i >= 0 {
		after = cursorAt(earlier[i])
	}
	return t.merged(after, limit)
}
