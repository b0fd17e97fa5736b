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
func (m *Master) award(ctx context.Context, b *rank.Board, q *question) (int, error) {
	var refused atomic.Int64
	err := rank.EachShard(b, func(shard int) error {
		query := store.Query{Op: store.Range, Table: q.chosen(), Limit: answersPerPage, With: q.sheets().Name}
		for rows, err := range m.host.Shard(b, shard).Pages(ctx, query) {
			if err != nil {
				return err
			}
			var acts []*rank.PlayerOp
			for _, row := range rows {
				if !parseSheet(row.Record).Judged {
					acts = append(acts, &rank.PlayerOp{Player: row.ID, Run: q.award})
				}
			}
			if err = m.host.DoAll(ctx, b, acts...); err != nil {
				return err
			}
			// A score that the board refuses must not keep the room waiting for good.
			for _, act := range acts {
				if act.Err != nil && refused.Add(1) == 1 {
					m.host.Log().WarnContext(ctx, "the board refused some of a question's points", "board", b.Name, "question", q.ID, "error", act.Err)
				}
			}
		}
		return nil
	})
	return int(refused.Load()), err
}

func (q *question) award(p *rank.PlayerTx) error {
	s := q.sheetOf(p)
	if s.Attempts == 0 || s.Judged { // erased meanwhile, or judged by another node
		return nil
	}
	err := q.judge(p, &s, q.date(p, &s))
	q.save(p, &s)
	return err
}

// date is when the player answered, which decides `first` ties and the period.
// A period that has since become final cannot change, so then it is the close,
// plus a few nanoseconds that keep the order of the answers; or, failing that, now.
func (q *question) date(p *rank.PlayerTx, s *sheet) time.Time {
	for _, at := range []time.Time{time.Unix(0, s.Answered), q.Round.ClosedAt.Add(2 * time.Duration(s.milliseconds()))} {
		if p.Board.Accepts(at, p.Now) == nil {
			return at
		}
	}
	return time.Time{}
}
