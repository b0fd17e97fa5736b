package quiz

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// answersPerPage is how many answers a close reads and scores at a time.
const answersPerPage = 400

// award scores every answer to a closing question that has not been scored, and returns how
// many scores the board refused. Those answers stay unscored, so a repeated call counts them again.
func (f *Feature) award(ctx context.Context, b *rank.Board, q *question) (int, error) {
	var refused atomic.Int64
	err := rank.EachShard(b, func(shard int) error {
		query := store.Query{Op: store.Range, Table: q.choiceTable(), Limit: answersPerPage, With: q.recordTable().Name}
		for rows, err := range f.host.Shard(b, shard).Pages(ctx, query) {
			if err != nil {
				return err
			}
			var ops []*rank.PlayerOp
			for _, row := range rows {
				if !parseRecord(row.Record).Scored {
					ops = append(ops, &rank.PlayerOp{Player: row.ID, Run: q.award})
				}
			}
			if err = f.host.DoAll(ctx, b, ops...); err != nil {
				return err
			}

			// A score that the board refuses must not stop the question from closing.
			for _, op := range ops {
				if op.Err != nil && refused.Add(1) == 1 {
					f.host.Log().WarnContext(ctx, "the board refused some of a question's points", "board", b.Name, "question", q.ID, "error", op.Err)
				}
			}
		}
		return nil
	})
	return int(refused.Load()), err
}

func (q *question) award(p *rank.PlayerTx) error {
	record := q.recordOf(p)
	if record.Attempts == 0 || record.Scored { // the player has been erased, or another node has scored the answer
		return nil
	}
	err := q.score(p, &record, q.scoreTime(p, &record))
	q.save(p, &record)
	return err
}

// scoreTime returns the date of a hosted answer's score, which decides its period and `first` ties. That is
// the time of the answer. If that period has become final, it is the time of the close, plus a few
// nanoseconds that keep the answers in order. If that is final too, it is the zero time, which means now.
func (q *question) scoreTime(p *rank.PlayerTx, record *playerRecord) time.Time {
	for _, at := range []time.Time{time.Unix(0, record.Answered), q.Round.ClosedAt.Add(2 * time.Duration(record.milliseconds()))} {
		if p.Accepts(at) == nil {
			return at
		}
	}
	return time.Time{}
}
