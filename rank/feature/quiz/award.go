package quiz

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// answersPerPage is how many answers a close or a regrade reads and scores at a time.
const answersPerPage = 400

// An answerJob changes the players of one page of a shard's answers. It calls failed with each op
// that returns an error, and stops if failed returns one.
type answerJob func(shard int, records map[string]playerRecord, failed func(*rank.PlayerOp) error) error

// eachAnswer runs a job on the answers that are wanted. The shards run at once, so the functions must be safe for concurrent use.
func (f *Feature) eachAnswer(ctx context.Context, b *rank.Board, q *question, wanted func(playerRecord) bool, job answerJob, failed func(*rank.PlayerOp) error) error {
	return rank.EachShard(b, func(shard int) error {
		query := store.Query{Op: store.Range, Table: q.choiceTable(), Limit: answersPerPage, With: q.recordTable().Name}
		for rows, err := range f.host.Shard(b, shard).Pages(ctx, query) {
			records := map[string]playerRecord{}
			for _, row := range rows {
				if record := parseRecord(row.Record); wanted(record) {
					records[row.ID] = record
				}
			}
			if err == nil {
				err = job(shard, records, failed)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// onEachPlayer returns the job that runs an op on each player.
func (f *Feature) onEachPlayer(ctx context.Context, b *rank.Board, run func(*rank.PlayerTx) error) answerJob {
	return func(_ int, records map[string]playerRecord, failed func(*rank.PlayerOp) error) error {
		var ops []*rank.PlayerOp
		for _, player := range slices.Sorted(maps.Keys(records)) {
			ops = append(ops, &rank.PlayerOp{Player: player, Run: run})
		}
		err := f.host.DoAll(ctx, b, ops...)
		for _, op := range ops {
			if err == nil && op.Err != nil {
				err = failed(op)
			}
		}
		return err
	}
}

// scoreAnswers is eachAnswer for work that must finish even if the board refuses some scores. It returns how many those are.
func (f *Feature) scoreAnswers(ctx context.Context, b *rank.Board, q *question, wanted func(playerRecord) bool, job answerJob) (int, error) {
	var refused atomic.Int64
	err := f.eachAnswer(ctx, b, q, wanted, job, func(op *rank.PlayerOp) error {
		if refused.Add(1) == 1 {
			f.host.Log().WarnContext(ctx, "the board refused some of a question's points", "board", b.Name, "question", q.ID, "error", op.Err)
		}
		return nil
	})
	return int(refused.Load()), err
}

// award scores a player's answer to a closing question. If the board refuses the score, the answer stays unscored.
func (q *question) award(p *rank.PlayerTx) error {
	record := q.recordOf(p)
	if record.Attempts == 0 || record.Scored { // the player has been erased, or another node has scored the answer
		return nil
	}
	at := q.scoreTime(p, &record)
	record.Dated, record.Rev = cmp.Or(at, p.Now).UnixNano(), p.Board.Rev
	if p.Board.KeepsAll() {
		record.Rev = keptScore
	}
	err := q.score(p, &record, at)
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
