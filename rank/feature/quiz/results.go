package quiz

import (
	"context"
	"sync"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// List returns a board's questions for an admin, in order, each
// with its right answer and how many players have answered.
func (f *Feature) List(ctx context.Context, name string) ([]*QuestionInfo, error) {
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) ([]*QuestionInfo, error) {
		set, err := f.questionsOf(ctx, &b.Record)
		if err != nil {
			return nil, err
		}
		queries := make([]store.Query, len(set.questions))
		for i, q := range set.questions {
			queries[i] = q.answered()
		}
		answered, err := f.count(ctx, b, queries)
		infos := make([]*QuestionInfo, len(set.questions))
		for i, q := range set.questions {
			if infos[i] = q.forAdmin(); infos[i].Results == nil {
				infos[i].Results = &Results{Answered: answered[i]}
			}
		}
		return infos, err
	})
}

// Results returns one question for an admin, with the count of each choice so far.
func (f *Feature) Results(ctx context.Context, name, id string) (*QuestionInfo, error) {
	return rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*QuestionInfo, error) {
		q, err := f.find(ctx, b, id)
		if err != nil {
			return nil, err
		}
		if q.Round.Results != nil {
			return q.forAdmin(), f.checkCurrent(ctx, b)
		}
		return f.withCounts(ctx, b, q)
	})
}

// withCounts returns a question for an admin. It counts the choices, unless the close has.
func (f *Feature) withCounts(ctx context.Context, b *rank.Board, q *question) (info *QuestionInfo, err error) {
	if info = q.forAdmin(); info.Results == nil {
		info.Results, err = f.countChoices(ctx, b, q)
	}
	return info, err
}

func (q *question) answered() store.Query { return store.Query{Op: store.Size, Table: q.choiceTable()} }

func (f *Feature) countChoices(ctx context.Context, b *rank.Board, q *question) (*Results, error) {
	queries := make([]store.Query, len(q.Choices))
	for i := range queries {
		queries[i] = store.Query{Op: store.Place, Table: q.choiceTable(), Key: store.IntKey(int64(i + 1)), ID: "-"}
	}
	upTo, err := f.count(ctx, b, queries) // the players who chose each choice or one before it
	results := &Results{}
	for _, players := range upTo {
		results.Counts, results.Answered = append(results.Counts, players-results.Answered), players
	}
	return results, err
}

// count adds up each query's Count over a board's shards.
func (f *Feature) count(ctx context.Context, b *rank.Board, queries []store.Query) ([]int, error) {
	var mu sync.Mutex
	sums := make([]int, len(queries))
	return sums, rank.EachShard(b, func(shard int) error {
		answers, err := f.host.Shard(b, shard).Read(ctx, queries...)
		mu.Lock()
		defer mu.Unlock()
		for i, answer := range answers {
			sums[i] += answer.Count
		}
		return err
	})
}
