package quiz

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/rankcast/rankcast/rank"
)

// Open shows a hosted question to every viewer and starts every player's solve time.
// Seconds, unless nil, replaces its countdown. Opening it again changes nothing.
func (f *Feature) Open(ctx context.Context, name, id string, seconds *int) (info *QuestionInfo, err error) {
	err = f.amend(ctx, name, func(change *revision) error {
		q, err := change.findHosted(id)
		if err != nil {
			return err
		}
		switch running := change.first((*question).running); {
		case q.Round.Phase == Open:
			info = q.forPlayer()
			return nil
		case q.Round.Phase != "":
			return rank.CodeClosed.New("question %q has been asked; reset the board with DELETE …/scores to ask it again", id)
		case running != nil:
			return CodeQuestionOpen.New("question %q has not closed yet, and one is open at a time", running.ID)
		}
		countdown := *cmp.Or(seconds, &q.Seconds)
		if err := checkSeconds(countdown); err != nil {
			return err
		}
		q.Round = round{ID: rand.Text(), Generation: change.record.Generation, Progress: Progress{Phase: Open, OpenedAt: clientTime(f.host.Now())}}
		if countdown > 0 {
			q.Round.ClosesAt = q.Round.OpenedAt.Add(time.Duration(countdown) * time.Second)
			change.closeAt = q.Round.ClosesAt
		}
		info = q.forPlayer()
		return change.announce(q)
	})
	return info, err
}

// findHosted returns a copy of a hosted question, which the caller may change.
func (change *revision) findHosted(id string) (*question, error) {
	q, err := change.find(id)
	if err != nil {
		return nil, err
	}
	if !q.Hosted {
		return nil, rank.CodeInvalid.New(`question %q is always open; only one with "hosted":true opens and closes`, id)
	}
	return new(*q), nil
}

// Close stops the answers to a hosted question, awards its points, and only then shows
// viewers the right answer. If it fails after it has stopped the answers, a task finishes
// the work. Closing the question again changes nothing.
func (f *Feature) Close(ctx context.Context, name, id string) (*QuestionInfo, error) {
	return f.close(context.WithoutCancel(ctx), name, id, "") // the players are waiting, even if the caller leaves
}

// close is Close for one round of a question. An empty roundID means the current round.
func (f *Feature) close(ctx context.Context, name, id, roundID string) (*QuestionInfo, error) {
	q, err := f.stopAnswers(ctx, name, id, roundID)
	if err != nil {
		return nil, err
	}
	if q.Round.Phase == Closed {
		return q.forPlayer(), nil
	}
	return f.finishClose(ctx, name, q)
}

// stopAnswers moves an open question to Closing. Once it returns, no node can take another answer.
func (f *Feature) stopAnswers(ctx context.Context, name, id, roundID string) (q *question, err error) {
	err = f.amend(ctx, name, func(change *revision) (err error) {
		if q, err = change.findHosted(id); err != nil {
			return err
		}
		if err = q.checkRound(roundID); err != nil || q.Round.Phase != Open {
			return err
		}
		now := f.host.Now()
		q.Round.Phase, q.Round.ClosedAt = Closing, clientTime(now)
		change.closeAt = now.Add(takeoverDelay)
		return change.announce(q)
	})
	return q, err
}

func (q *question) checkRound(roundID string) error {
	if q.Round.ID == "" || roundID != "" && roundID != q.Round.ID {
		return rank.CodeClosed.New("question %q has not been opened, or the board has been reset since", q.ID)
	}
	return nil
}

// finishClose awards the points and moves a question from Closing to Closed. Several calls may run at once.
func (f *Feature) finishClose(ctx context.Context, name string, closing *question) (info *QuestionInfo, err error) {
	var results *Results
	err = f.host.WithBoard(ctx, name, func(b *rank.Board) (err error) {
		q, err := f.find(ctx, b, closing.ID)
		if err != nil {
			return err
		}
		if err = q.checkRound(closing.Round.ID); err != nil || q.Round.Phase == Closed {
			return err // another call has closed the question, and it may have been regraded since
		}
		refused, err := f.scoreAnswers(ctx, b, closing, func(record playerRecord) bool { return !record.Scored }, f.onEachPlayer(ctx, b, closing.award))
		if err == nil {
			results, err = f.countChoices(ctx, b, closing)
			results.Refused = refused
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = f.amend(ctx, name, func(change *revision) error {
		q, err := change.findHosted(closing.ID)
		if err != nil {
			return err
		}
		if err = q.checkRound(closing.Round.ID); err == nil && q.Round.Phase != Closed {
			q.Round.Phase, q.Round.Results = Closed, results
			err = change.announce(q)
		}
		info = q.forPlayer()
		return err
	})
	return info, err
}

// Finish ends a quiz: it marks the latest hosted question, which must be closed, as the last, and announces it again.
// Opening another question carries the quiz on. Finishing again changes nothing.
func (f *Feature) Finish(ctx context.Context, name string) error {
	return f.amend(ctx, name, func(change *revision) error {
		latest := change.first(change.announced)
		if latest == nil { // the latest has been deleted, and any closed question can carry the news
			latest = change.first(func(q *question) bool { return q.Round.Phase == Closed })
		}
		switch {
		case latest == nil:
			return rank.CodeClosed.New("no hosted question has been asked, so there is no quiz to finish")
		case latest.running():
			return CodeQuestionOpen.New("question %q has not closed yet; finish the quiz once it has", latest.ID)
		case latest.Round.Finished && change.announced(latest):
			return nil
		}
		latest = new(*latest)
		latest.Round.Finished = true
		return change.announce(latest)
	})
}
