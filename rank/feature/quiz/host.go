package quiz

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/rankcast/rankcast/rank"
)

// Open shows a hosted question to every viewer and starts everyone's clock.
// Seconds, unless nil, replaces its countdown. Opening it again changes nothing.
func (m *Master) Open(ctx context.Context, name, id string, seconds *int) (view *View, err error) {
	err = m.amend(ctx, name, func(d *draft) error {
		q, err := d.findHosted(id)
		if err != nil {
			return err
		}
		switch running := d.first((*question).running); {
		case q.Round.State == Open:
			view = q.playerView()
			return nil
		case q.Round.State != "":
			return rank.CodeClosed.New("question %q has been asked; reset the board with DELETE …/scores to ask it again", id)
		case running != nil:
			return CodeQuestionOpen.New("question %q has not closed yet, and one is open at a time", running.ID)
		}
		countdown := *cmp.Or(seconds, &q.Seconds)
		if err := checkSeconds(countdown); err != nil {
			return err
		}
		q.Round = round{ID: rand.Text(), Generation: d.record.Generation, Progress: Progress{State: Open, OpenedAt: shown(m.host.Now())}}
		if countdown > 0 {
			q.Round.ClosesAt = q.Round.OpenedAt.Add(time.Duration(countdown) * time.Second)
			d.closeAt = q.Round.ClosesAt
		}
		view = q.playerView()
		return d.announce(q)
	})
	return view, err
}

// findHosted returns a copy, to be changed.
func (d *draft) findHosted(id string) (*question, error) {
	q, err := d.find(id)
	if err != nil {
		return nil, err
	}
	if !q.Hosted {
		return nil, rank.CodeInvalid.New(`question %q is always open; only one with "hosted":true opens and closes`, id)
	}
	return new(*q), nil
}

// Close stops the answers to a hosted question, awards its points, and only then
// gives viewers the verdict. If it fails once it has stopped them, a task on any
// node does the rest. Closing it again changes nothing.
func (m *Master) Close(ctx context.Context, name, id string) (*View, error) {
	return m.close(context.WithoutCancel(ctx), name, id, "") // the players are waiting, even if the caller leaves
}

// close is Close for one round of a question, or for whichever it is in.
func (m *Master) close(ctx context.Context, name, id, roundID string) (*View, error) {
	q, err := m.fence(ctx, name, id, roundID)
	if err != nil {
		return nil, err
	}
	if q.Round.State == Closed {
		return q.playerView(), nil
	}
	return m.settle(ctx, name, q)
}

// fence returns once no node can take another answer.
func (m *Master) fence(ctx context.Context, name, id, roundID string) (q *question, err error) {
	err = m.amend(ctx, name, func(d *draft) (err error) {
		if q, err = d.findHosted(id); err != nil {
			return err
		}
		if err = q.inRound(roundID); err != nil || q.Round.State != Open {
			return err
		}
		now := m.host.Now()
		q.Round.State, q.Round.ClosedAt = Closing, shown(now)
		d.closeAt = now.Add(takeoverDelay)
		return d.announce(q)
	})
	return q, err
}

func (q *question) inRound(roundID string) error {
	if q.Round.ID == "" || roundID != "" && roundID != q.Round.ID {
		return rank.CodeClosed.New("question %q has not been opened, or the board has been reset since", q.ID)
	}
	return nil
}

// settle takes a question from Closing to Closed. Any number of nodes may do so at once.
func (m *Master) settle(ctx context.Context, name string, closing *question) (view *View, err error) {
	var results *Results
	err = m.host.WithBoard(ctx, name, func(b *rank.Board) (err error) {
		q, err := m.find(ctx, b, closing.ID)
		if err != nil {
			return err
		}
		if err = q.inRound(closing.Round.ID); err != nil {
			return err
		}
		refused, err := m.award(ctx, b, closing)
		if err == nil {
			results, err = m.tally(ctx, b, closing)
			results.Refused = refused
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = m.amend(ctx, name, func(d *draft) error {
		q, err := d.findHosted(closing.ID)
		if err != nil {
			return err
		}
		if err = q.inRound(closing.Round.ID); err == nil && q.Round.State != Closed {
			q.Round.State, q.Round.Results = Closed, results
			err = d.announce(q)
		}
		view = q.playerView()
		return err
	})
	return view, err
}
