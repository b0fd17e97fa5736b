package queue

import (
	"cmp"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
)

// A preparedScore is an item's score, validated under a board's settings.
type preparedScore struct {
	*item
	host  *rank.Host
	board *rank.Board
	now   time.Time

	// follows is the position of the message before it, in the same delivery, shard and partition. It is zero if there is none.
	follows Position

	datedByQueue bool
	op           *rank.PlayerOp
	invalid      error
}

func prepare(h *rank.Host, b *rank.Board, it *item) preparedScore {
	s, score := preparedScore{item: it, host: h, board: b, now: h.Stamp()}, it.score.scoreFields
	if s.datedByQueue = score.At == nil && it.Time.Unix() > 0 && it.Time.Before(s.now); s.datedByQueue {
		score.At = &rank.Time{Time: it.Time}
	}
	if s.invalid = it.malformed; s.invalid == nil {
		s.op, s.invalid = h.Prepare(b, &score, rank.Nothing)
	}
	return s
}

// add counts the score. If the queue's date is in a final period, it is dated now instead.
func (s *preparedScore) add(tx *rank.Tx) (err error) {
	op, p := s.op, s.host.OpenPlayer(tx, s.board, string(s.score.Player), s.now)
	if s.invalid != nil {
		return cmp.Or(p.CheckBlock(p.ID), s.invalid) // a block comes first, as its reject leaves the player out
	}
	isFinal := func(w *rank.Window) bool { return s.Time.Unix() < p.FinalBefore(w) }
	if s.datedByQueue && slices.ContainsFunc(s.board.Windows, isFinal) {
		if op, err = s.host.Prepare(s.board, new(s.score.scoreFields), rank.Nothing); err != nil {
			return err
		}
	}
	return op.Run(p)
}
