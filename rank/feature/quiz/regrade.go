package quiz

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank"
)

// A regrade is a change of right answers whose points are being moved.
//
// Each player's record says whether they have the points, and is committed with their score, so moving them is safe
// to repeat. A later regrade replaces a running one. That raises the board's revision, so the earlier one moves no more.
type regrade struct {
	ID      string `json:"id"`
	Answers []int  `json:"answers"` // in order
}

func (q *question) regrading() bool { return q.Round.Regrade.ID != "" }

// Regrade gives a closed question new right answers, moves its points to the players who chose them, and
// only then shows the new answers. It changes nothing if the result would not be exact. If it fails after
// it has begun, a task finishes the work. Of two regrades at once, the later one decides the answers.
func (f *Feature) Regrade(ctx context.Context, name, id string, answers []int) (*QuestionInfo, error) {
	ctx = context.WithoutCancel(ctx)
	answers = slices.Compact(slices.Sorted(slices.Values(answers)))
	var q *question
	err := f.amend(ctx, name, func(change *revision) (err error) {
		if q, err = change.find(id); err != nil {
			return err
		}
		if err = q.checkNewAnswers(answers); err != nil {
			return err
		}
		if !q.regrading() && q.Round.Results.Refused == 0 && slices.Equal(answers, q.rightAnswers()) {
			return nil
		}
		old := q
		q = new(*old)
		q.Round.Regrade, change.regradeAt = regrade{rand.Text(), answers}, f.host.Now().Add(takeoverDelay)
		if err = f.host.WithBoard(ctx, name, func(b *rank.Board) error { return f.checkExact(ctx, b, old, q) }); err != nil {
			return err
		}
		return change.save(q)
	})
	if err != nil {
		return nil, err
	}
	return f.finishRegrade(ctx, name, q)
}

// finishRegrade moves the points until the question has no regrade running. Several calls may run at once.
func (f *Feature) finishRegrade(ctx context.Context, name string, q *question) (*QuestionInfo, error) {
	id, roundID := q.ID, q.Round.ID
	for q.regrading() {
		var moved regrade
		refused, err := rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (int, error) {
			current, err := f.find(ctx, b, id)
			if err != nil || !current.regrading() {
				return 0, cmp.Or(err, f.checkCurrent(ctx, b))
			}
			moved = current.Round.Regrade
			return f.movePoints(ctx, b, current)
		})
		if err != nil {
			return nil, err
		}
		err = f.amend(ctx, name, func(change *revision) (err error) {
			if q, err = change.findHosted(id); err != nil {
				return err
			}
			if err = q.checkRound(roundID); err != nil || !q.regrading() || q.Round.Regrade.ID != moved.ID {
				return err
			}
			q.Answer, q.Answers = &moved.Answers[0], nil
			if len(moved.Answers) > 1 {
				q.Answers = moved.Answers
			}
			q.Round.Regrade, q.Round.Results = regrade{}, new(*q.Round.Results)
			q.Round.Results.Refused = refused
			return change.update(q)
		})
		if err != nil {
			return nil, err
		}
	}
	return q.forPlayer(), nil
}

// movePoints carries out a question's regrade, and returns its new Results.Refused.
// An answer whose score the board refused at the close stays unscored, and counts if it is right.
func (f *Feature) movePoints(ctx context.Context, b *rank.Board, q *question) (int, error) {
	var unpaid atomic.Int64
	refused, err := f.scoreAnswers(ctx, b, q, func(record playerRecord) bool {
		if !record.Scored && slices.Contains(q.Round.Regrade.Answers, int(record.Choice)) {
			unpaid.Add(1)
		}
		return q.mustMove(record)
	}, f.moving(ctx, b, q, q.move))
	return refused + int(unpaid.Load()), err
}

// moving returns the job that runs move, which is question.move or tryMove, on each player. On a board that keeps
// every score, the same op first gives the answer's score its new points.
func (f *Feature) moving(ctx context.Context, b *rank.Board, q *question, move func(*rank.PlayerTx) error) answerJob {
	if !b.KeepsAll() {
		return f.onEachPlayer(ctx, b, move)
	}
	return func(shard int, records map[string]playerRecord, failed func(*rank.PlayerOp) error) error {
		changes := map[string]rank.Repricing{}
		for player, record := range records {
			score, err := q.points(b, &record, !record.Won, record.scoreDate())
			changes[player] = rank.Repricing{Points: score, With: func(p *rank.PlayerTx) error { return cmp.Or(err, move(p)) }}
		}
		return f.host.Reprice(ctx, b, shard, changes, failed)
	}
}

// mustMove reports whether the question's regrade has yet to give a player the points, or to take them back.
func (q *question) mustMove(record playerRecord) bool {
	return record.Scored && record.Won != slices.Contains(q.Round.Regrade.Answers, int(record.Choice))
}

// move records that a player has gained or lost the points. Unless the board keeps every score, it also adds
// or subtracts them, at the date, in the windows and segments and for the team where the player's answer counted.
func (q *question) move(p *rank.PlayerTx) error {
	record := q.recordOf(p)
	if !q.mustMove(record) { // the player has been erased, or another node has moved the points
		return nil
	}
	record.Won = !record.Won
	if q.save(p, &record); p.Board.KeepsAll() {
		return nil
	}
	if record.Rev == keptScore {
		return rank.CodeInvalid.New(`the answer was scored while the board had "history":"all", and that score has been deleted`)
	}
	score, err := q.points(p.Board, &record, true, record.scoreDate())
	if err != nil {
		return err
	}
	if score.Team, score.Amends = record.Team, true; !record.Won {
		score.Units, score.Tiebreak = -score.Units, score.Tiebreak.Neg()
	}
	score.Segments = slices.DeleteFunc(score.Segments, func(s string) bool { return !slices.Contains(p.State.Segments, s) }) // they may have left one
	p.Board = q.countedIn(p.Board, record)
	return p.Add(&score)
}

// scoreDate returns the date of a hosted answer's score. Release 0.1.0 did not store it. That release used
// the time of the answer unless its period was final, and then the board refuses the regrade.
func (record *playerRecord) scoreDate() time.Time {
	return time.Unix(0, cmp.Or(record.Dated, record.Answered))
}

// countedIn returns the board with only the windows that are known to have counted an answer's score.
func (q *question) countedIn(b *rank.Board, record playerRecord) *rank.Board {
	return b.AsOf(cmp.Or(record.Rev, q.writtenAt))
}
