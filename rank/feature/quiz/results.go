package quiz

import (
	"context"
	"sync"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// List returns a board's questions for its host, in the order written, each
// with its answer and how many players have answered.
func (m *Master) List(ctx context.Context, name string) ([]*View, error) {
	return rank.WithBoard(ctx, m.host, name, func(b *rank.Board) ([]*View, error) {
		p, err := m.paper(ctx, &b.Record)
		if err != nil {
			return nil, err
		}
		queries := make([]store.Query, len(p.questions))
		for i, q := range p.questions {
			queries[i] = q.answered()
		}
		answered, err := m.count(ctx, b, queries)
		views := make([]*View, len(p.questions))
		for i, q := range p.questions {
			if views[i] = q.hostView(); views[i].Results == nil {
				views[i].Results = &Results{Answered: answered[i]}
			}
		}
		return views, err
	})
}

// Results returns one question for its host, with how the room has answered so far.
func (m *Master) Results(ctx context.Context, name, id string) (*View, error) {
	return rank.WithBoard(ctx, m.host, name, func(b *rank.Board) (*View, error) {
		q, err := m.find(ctx, b, id)
		if err != nil {
			return nil, err
		}
		view := q.hostView()
		if view.Results != nil {
			return view, m.checkCurrent(ctx, b)
		}
		view.Results, err = m.tally(ctx, b, q)
		return view, err
	})
}

func (q *question) answered() store.Query { return store.Query{Op: store.Size, Table: q.chosen()} }

func (m *Master) tally(ctx context.Context, b *rank.Board, q *question) (*Results, error) {
	queries := make([]store.Query, len(q.Choices))
	for i := range queries {
		queries[i] = store.Query{Op: store.Place, Table: q.chosen(), Key: store.IntKey(int64(i + 1)), ID: "-"}
	}
	upTo, err := m.count(ctx, b, queries) // the players who chose each choice or one before it
	results := &Results{}
	for _, players := range upTo {
		results.Counts, results.Answered = append(results.Counts, players-results.Answered), players
	}
	return results, err
}

// count adds up each query's Count over a board's shards.
func (m *Master) count(ctx context.Context, b *rank.Board, queries []store.Query) ([]int, error) {
	var mu sync.Mutex
	sums := make([]int, len(queries))
	return sums, rank.EachShard(b, func(shard int) error {
		answers, err := m.host.Shard(b, shard).Read(ctx, queries...)
		mu.Lock()
		defer mu.Unlock()
		for i, answer := range answers {
			sums[i] += answer.Count
		}
		return err
	})
}
