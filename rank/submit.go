package rank

import (
	"cmp"
	"context"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
)

// Submit counts a score, once however often its ID is sent, and returns the player's score and rank
// in the board's first window. It returns once the score is stored as durably as the store promises.
func (e *Engine) Submit(ctx context.Context, name string, score Score) (*Result, error) {
	return WithBoard(ctx, e.host, name, func(b *Board) (*Result, error) {
		op, err := e.host.prepareSubmit(b, &score)
		if err == nil {
			err = e.host.Do(ctx, b, op)
		}
		if err != nil {
			return nil, err
		}
		e.host.rankPrevious(ctx, op)
		return &op.Result, nil
	})
}

func (h *Host) prepareSubmit(b *Board, s *Score) (*PlayerOp, error) {
	op, err := h.Prepare(b, s, s.wants())
	if err == nil && s.WithPrevious {
		op.readPrevious()
	}
	return op, err
}

func (s *Score) wants() Wants {
	if s.SkipRank {
		return ScoreOnly
	}
	return ScoreAndRank
}

// An Outcome is the Result or the error of one score in SubmitAll.
type Outcome struct {
	Result *Result
	Err    error
}

// SubmitAll is Submit for many scores, each of which succeeds or fails alone. It returns their outcomes in
// order. It returns an error instead if a failure of the board or the store kept all of them from being stored.
func (e *Engine) SubmitAll(ctx context.Context, name string, scores []Score) ([]Outcome, error) {
	outcomes, ops := make([]Outcome, len(scores)), make([]*PlayerOp, len(scores))
	err := e.host.WithBoard(ctx, name, func(b *Board) error {
		pending := make([]*PlayerOp, 0, len(scores))
		for i := range scores {
			if ops[i] != nil && ops[i].Done { // committed in an earlier try, under older settings
				continue
			}
			if ops[i], outcomes[i].Err = e.host.prepareSubmit(b, &scores[i]); outcomes[i].Err == nil {
				pending = append(pending, ops[i])
			}
		}
		if len(pending) == 0 {
			_, _, err := e.host.Shard(b, 0).ReadOrStale(ctx) // the scores may have been refused under stale settings, which only the store can tell
			return err
		}
		defer e.host.rankPrevious(ctx, pending...)
		return e.host.DoAll(ctx, b, pending...)
	})

	anyDone := false
	for i, op := range ops {
		if op == nil || !op.Done {
			outcomes[i].Err = cmp.Or(outcomes[i].Err, err)
			continue
		}
		if anyDone, outcomes[i].Err = true, op.Err; op.Err == nil {
			outcomes[i].Result = &op.Result
		}
	}
	if err != nil && !anyDone {
		return nil, err
	}
	return outcomes, nil
}

// CheckOwnScores returns an error if a board does not let players post their own scores.
func CheckOwnScores(b *Board) error {
	if b.Submit == board.SubmitNothing {
		return fault.Forbidden.New("only a key may post to this board; its submit setting can let players post")
	}
	return nil
}

// checkOwn refuses what a player may not post themselves.
func (s *Score) checkOwn(b *Board) error {
	switch {
	case !s.Own:
		return nil
	case b.Submit != board.SubmitNothing && s.Status != "":
		return fault.Forbidden.New("only a key may send status")
	case b.Submit != board.SubmitNothing && s.Team != "":
		return fault.Forbidden.New("only a key may send team; a player's team comes from the team claim of their token")
	case b.Submit == board.SubmitEvents && s.Score != "":
		return fault.Forbidden.New("a player may post only an event to this board, not a score")
	case b.Submit != board.SubmitNothing && (s.At != nil || s.Count != "" || s.Segments != nil || s.Tiebreak != ""):
		return fault.Forbidden.New("only a key may send at, count, segments or tiebreak")
	}
	return CheckOwnScores(b)
}
