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

// award judges every sheet of a closing question that has not been judged, and
// returns how many the board refused. Those stay unjudged, so each call counts them all.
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

			// A score that the board refuses must not keep the room waiting for good.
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
	if record.Attempts == 0 || record.Scored { // erased meanwhile, or judged by another node
		return nil
	}
	err := q.score(p, &record, q.scoreTime(p, &record))
	q.save(p, &record)
	return err
}

// scoreTime is when the player answered, which decides `first` ties and the period.
// A period that has since become final cannot change, so then it is the close,
// plus a few nanoseconds that keep the order of the answers; or, failing that, now.
func (q *question) scoreTime(p *rank.PlayerTx, record *playerRecord) time.Time {
	for _, at := range []time.Time{time.Unix(0, record.Answered), q.Round.ClosedAt.Add(2 * time.Duration(record.milliseconds()))} {
		if p.Board.Accepts(at, p.Now) == nil {
			return at
		}
	}
	return time.Time{}
}
