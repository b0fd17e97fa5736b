package standings

import (
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/store"
)

// scanShards finds the row just before a page, and then reads the page.
func (t *reading) scanShards(after cursor, skip, offset, limit int) ([]ranked, error) {
	if skip > 0 {
		last, more, err := t.seek(cursor{}, skip)
		if err != nil || !more {
			return nil, err
		}
		if t.rowTable.Ties == store.Shared {
			last.id = afterAllIDs // the rest of that row's tie has its rank
		}
		after = later(after, last)
	}
	after, more, err := t.seek(after, offset)
	if err != nil || !more {
		return nil, err
	}
	return t.merged(after, limit)
}

// merged reads the rows after a cursor from every shard, in one call to each, and merges and ranks them.
func (t *reading) merged(after cursor, limit int) ([]ranked, error) {
	queries := []store.Query{t.rowsAfter(after, limit)}
	if after.key != "" && t.rowTable.Ties == store.Shared {
		queries = append(queries, store.Query{Op: store.Place, Table: t.rowTable, Key: after.key, ID: afterAllIDs})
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

// joinNeighbours extends the answer to Around from the player's shard to the whole table. It
// merges in the rows around the player's key from each other shard.
func (t *reading) joinNeighbours(home int, query store.Query, own store.Answer) (whole store.Answer, err error) {
	if len(t.Sizes) == 1 {
		return own, nil
	}
	query.Key = own.Rows[indexOf(own.Rows, query.ID)].Key
	queries := []store.Query{query}
	queries[0].Limit = max(query.Limit, 3) // a row before the player's, for countBetter
	parts, err := t.askSome(func(shard int) ([]store.Query, bool) { return queries, shard != home })
	if err != nil {
		return whole, err
	}
	parts[home] = []store.Answer{own}

	rows := make([]store.Row, 0, len(parts)*query.Limit)
	for _, part := range parts {
		rows, whole.Count = append(rows, part[0].Rows...), whole.Count+part[0].Count
	}
	slices.SortFunc(rows, store.Row.Compare)
	start := max(0, min(indexOf(rows, query.ID)-query.Limit/2, len(rows)-query.Limit))
	whole.Rows, whole.Count = rows[start:min(start+query.Limit, len(rows))], whole.Count+start
	if t.rowTable.Ties == store.Unique {
		whole.Ahead = whole.Count
		return whole, nil
	}
	for _, part := range parts {
		whole.Ahead += countBetter(part[0], whole.Rows[0].Key)
	}
	return whole, nil
}

// countBetter returns how many of a shard's rows have a better key. The given run of rows
// must start at the top of the shard, or no later than that key.
func countBetter(run store.Answer, key string) int {
	n, _ := slices.BinarySearchFunc(run.Rows, key, func(row store.Row, key string) int { return strings.Compare(row.Key, key) })
	if n == 0 {
		return run.Ahead
	}
	return run.Count + n
}
