package quiz

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rankcast/rankcast/rank"
)

// checkNewAnswers refuses a regrade of a question that is not closed, or to answers that are not among its choices.
func (q *question) checkNewAnswers(answers []int) (err error) {
	switch {
	case !q.Hosted:
		return rank.CodeInvalid.New("question %q is self-paced, and only a hosted question can be regraded", q.ID)
	case q.running():
		return CodeQuestionOpen.New("question %q has not closed yet; regrade it once it has", q.ID)
	case q.Round.Phase != Closed:
		return q.checkRound("")
	case len(answers) == 0:
		return rank.CodeInvalid.New("a regrade needs at least one right answer: the index of one of the choices, from 0")
	}
	for _, answer := range answers {
		err = cmp.Or(err, q.checkIndex("a right answer", &answer))
	}
	return err
}

// checkExact refuses the regrade that next has, unless it would leave the board as if the question had
// always had those answers. It tries each player's change, and stores none.
func (f *Feature) checkExact(ctx context.Context, b *rank.Board, old, next *question) error {
	refuse := func(code rank.Code, format string, args ...any) error {
		return code.New("question %q cannot be regraded: "+format, append([]any{old.ID}, args...)...)
	}
	takesBack := slices.ContainsFunc(slices.Concat(old.rightAnswers(), old.Round.Regrade.Answers), func(choice int) bool {
		return old.Round.Results.Counts[choice] > 0 && !slices.Contains(next.Round.Regrade.Answers, choice)
	})
	switch {
	case b.KeepsAll(): // the answers' own scores are changed, which is exact under every rule
	case b.Operator != rank.OperatorAdd:
		return refuse(rank.CodeInvalid, `the board's operator is %s, and without "history":"all" only add can take points back`, b.Operator)
	case b.ClosesAt != nil && !f.host.Now().Before(b.ClosesAt.Time):
		return refuse(rank.CodeClosed, "the board's closes_at has passed")
	case b.Ties == rank.TiesFirst && takesBack:
		return refuse(rank.CodeInvalid, `it would take points back, and a board with "ties":"first" needs "history":"all" for that`)
	}
	return f.eachAnswer(ctx, b, next, next.mustMove, f.moving(ctx, b, next, next.tryMove), func(op *rank.PlayerOp) error {
		if errors.Is(op.Err, errUnchanged) {
			return nil
		}
		cause := rank.ErrorOf(op.Err)
		return refuse(cause.Code, "the score of player %q cannot change: %s", op.Player, cause.Message)
	})
}

// tryMove returns the reason why move would fail or be inexact, or else errUnchanged so that nothing is stored.
func (q *question) tryMove(p *rank.PlayerTx) error {
	record := q.recordOf(p)
	if !q.mustMove(record) {
		return errUnchanged
	}
	windows, counted := p.Board.Windows, q.countedIn(p.Board, record).Windows
	if p.Board.KeepsAll() { // as an edit does, it may leave final periods as they are, but the quiz's own standings must follow
		windows = windows[:1]
	}
	for _, w := range windows {
		switch counts, period := slices.Contains(counted, w), w.Current(record.scoreDate()).Period; {
		case !counts && record.Rev == 0:
			return rank.CodeInvalid.New("window %q is newer than the question, and release 0.1.0 did not store whether it counted the answer", w.Name)
		case counts && !p.Board.KeepsAll() && w.Kind == rank.Carried && period < w.Oldest(p.Now):
			return rank.CodeClosed.New("window %q has dropped the answer's period, so it cannot work out the carry again", w.Name)
		case counts && w.HasSeal() && record.scoreDate().Unix() < w.SealAt(p.Now).Before:
			return rank.CodeClosed.New("the answer counts in a final period of window %q", w.Name)
		}
	}
	return cmp.Or(q.move(p), errUnchanged)
}
