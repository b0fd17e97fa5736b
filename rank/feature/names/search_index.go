package names

import (
	"context"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// firstRead is how many of a shard's words a search reads before it knows that more match.
const firstRead = 50

// shardWords are the rows of one shard's index that match a search.
type shardWords struct {
	rows             []store.Row
	partial, filling bool
}

// readIndex finds the candidates in the index. While that is being filled, it hurries the task and reads once more.
func (s *search) readIndex(ctx context.Context) error {
	found := make([]shardWords, s.board.Shards)
	read := func() error {
		return rank.EachShard(s.board, func(n int) (err error) {
			found[n], err = s.readWords(ctx, s.board, n, s.prefix)
			return err
		})
	}
	err := read()
	if slices.ContainsFunc(found, func(w shardWords) bool { return w.filling }) && s.host.Hurry(s.board, fillTask, "")() {
		err = read()
	}
	for _, shard := range found {
		s.results.Partial, s.results.Settling = s.results.Partial || shard.partial, s.results.Settling || shard.filling
		for _, row := range shard.rows {
			s.candidates = append(s.candidates, parseWordID(row.ID))
		}
	}
	return err
}

// readWords reads up to a shard's share of maxWordsRead. The words come in order, so those that equal the prefix
// are first. A range has no end but its limit, so each read is larger than the one before.
func (f *Feature) readWords(ctx context.Context, b *rank.Board, n int, prefix string) (found shardWords, _ error) {
	shard, share := f.host.Shard(b, n), max(firstRead, f.maxWordsRead/b.Shards)
	query := store.Query{Op: store.Range, Table: words, Key: wordKey, ID: prefix, Limit: firstRead}
	for {
		answers, err := shard.Read(ctx, query, store.Query{Op: store.Get, Table: progress, ID: progressID})
		if err != nil {
			return found, err
		}
		rows := slices.DeleteFunc(answers[0].Rows, func(row store.Row) bool { return !strings.HasPrefix(row.ID, prefix) })
		found.rows, found.filling = append(found.rows, rows...), found.filling || answers[1].Value != filled
		if found.partial = len(found.rows) > share; found.partial || len(rows) < query.Limit {
			found.rows = found.rows[:min(len(found.rows), share)]
			return found, nil
		}
		query.ID, query.Limit = rows[len(rows)-1].ID, min(4*query.Limit, share+1-len(found.rows))
	}
}
