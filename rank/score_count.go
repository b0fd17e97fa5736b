package rank

import (
	"cmp"
	"time"

	"github.com/rankcast/rankcast/rank/internal/ledger"
)

// A ValidScore is a Score that has passed every check that needs no stored data.
type ValidScore struct {
	points      Points
	description Description
	content     []byte // that a retry must match
	outOfBounds error

	claimedTeam   string
	claimedAt     time.Time
	own, imported bool
}

// Validate checks a score for a board. It is for an op that counts many scores; Prepare makes an op for one.
func (h *Host) Validate(b *Board, s *Score) (valid ValidScore, err error) {
	valid.points, valid.content, err = s.compile(b, h.now, false)
	if err = cmp.Or(err, h.ledger.Accepts(b)); err != nil {
		return valid, err
	}
	// A posted score with an id may have counted before the bounds changed, so only Count can refuse it.
	if valid.outOfBounds = valid.points.CheckBounds(b); s.ID == "" || s.Imported {
		err = valid.outOfBounds
	}
	valid.description, valid.claimedTeam, valid.claimedAt, valid.own, valid.imported = s.Description, s.ClaimedTeam, s.ClaimedAt, s.Own, s.Imported
	return valid, err
}

// Count counts the score for its player, unless it repeats an id. The op must be under the settings that validated it.
func (s *ValidScore) Count(p *PlayerTx) (duplicate bool, err error) {
	if err = p.CheckBlock(p.ID); err != nil { // even for a retry, as the score that it repeats is gone
		return false, err
	}
	if s.points.ID != "" {
		request := ledger.Request{ID: s.points.ID, Content: s.content, Own: s.own, Imported: s.imported, Kept: true}
		if duplicate, err = p.Once(request); duplicate || err != nil {
			return duplicate, err
		}
	}
	if s.outOfBounds != nil {
		return false, s.outOfBounds
	}
	p.ClaimTeam(s.claimedTeam, s.claimedAt)
	return false, cmp.Or(p.UpdateProfile(s.own, s.description.Name, s.description.Meta), p.Add(&s.points))
}

// A scoreOp is the op that counts one score. Its parts share one allocation.
type scoreOp struct {
	PlayerOp
	score ValidScore
}

// Prepare validates a score and returns the op that counts it. A score with an id counts once, however often it is posted.
func (h *Host) Prepare(b *Board, s *Score, wants Wants) (_ *PlayerOp, err error) {
	op := new(scoreOp)
	if op.score, err = h.Validate(b, s); err != nil {
		return nil, err
	}
	op.Player, op.Wants, op.Run = string(s.Player), wants, op.count
	op.cells = ScoreCells(b, len(op.score.points.Segments), s.Name != nil || s.Meta != nil, s.ID != "")
	if wants == ScoreAndRank || b.KeepsAll() {
		op.cells++ // for the rank, or the row in the time index
	}
	return &op.PlayerOp, nil
}

func (op *scoreOp) count(p *PlayerTx) (err error) {
	op.Result.Duplicate, err = op.score.Count(p)
	if op.Result.ID = p.KeptID(); op.Result.Duplicate && p.Board.KeepsAll() {
		op.Result.ID = op.score.points.ID
	}
	return err
}
