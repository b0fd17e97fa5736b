package rank

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
)

// replaceTimeout is how long a replace has to fill its draft.
const replaceTimeout = 2 * time.Hour

// A Draft is the new standings of a board while Engine.Replace fills them. No reader sees it.
// Its methods may be called at once, until the function that it was passed to returns.
type Draft struct {
	// A player who gets no name or no meta keeps their old one, unless these are set before the first score.
	DropNames, DropMeta bool

	host   *Host
	opened *Board // with the settings that it had when the replace began

	conditions []board.Precondition // of the swap
	restored   atomic.Bool          // it has logs whose rows are yet to be computed
}

// Replace gives a board new standings at one instant. First fill has two hours to submit scores to a Draft, which
// starts with none. Nothing changes if fill fails, or if meanwhile the board is reset, replaced or given other windows.
// Scores that are posted to the board meanwhile go with the old standings.
//
// What moderators decided is kept, whether they did so before the replace or during it: hidden players stay
// hidden, and locked names and meta stay. A player who is erased during the replace is left out of the draft.
func (e *Engine) Replace(ctx context.Context, name string, fill func(*Draft) error) error {
	if fill == nil {
		return CodeInvalid.New("Replace needs a function that fills the draft; to empty a board, call Reset")
	}
	b, err := e.host.LoadBoard(ctx, name)
	if err != nil {
		return err
	}
	// The cleanup after the swap deletes the ids of erased players, so it must run even if ctx has ended.
	return e.host.catalog.Replace(context.WithoutCancel(ctx), b, replaceTimeout, func(opened *Board) ([]board.Precondition, error) {
		d := &Draft{host: e.host, opened: opened}
		if err := d.copyHidden(ctx); err != nil {
			return nil, err
		}
		if err := fill(d); err != nil {
			return nil, err
		}
		return d.conditions, d.rankRestored(ctx)
	})
}

// RequireEmpty returns a refusal if the board, which must keep every score, has any player. It also makes the replace fail
// with that refusal if the board has one at the instant of the swap, so that no score is lost. Call it before any other method.
func (d *Draft) RequireEmpty(ctx context.Context, refusal error) error {
	condition := board.RefusePlayers(refusal)
	d.conditions = append(d.conditions, condition)
	return d.host.catalog.WithDraft(ctx, d.opened, func(live, _ *Board) error {
		if err := CheckKeepsAll(live); err != nil {
			return err
		}
		return EachShard(live, func(shard int) error {
			answers, err := d.host.Shard(live, shard).Read(ctx, condition.Queries()...)
			return cmp.Or(err, condition.Check(answers))
		})
	})
}

// Submit counts scores in the draft as Engine.Submit does on a board, those of each player in order.
// It fails if any is refused. Some of the others may then have been counted.
func (d *Draft) Submit(ctx context.Context, scores ...Score) error {
	return fillDraft(ctx, d, scores, d.Prepare)
}

// fillDraft runs the op that prepare gives for each of some scores.
func fillDraft[T any](ctx context.Context, d *Draft, scores []T, prepare func(context.Context, *Board, []T) ([]*PlayerOp, error)) error {
	for pending := range slices.Chunk(scores, MaxLimit) {
		var refusal error
		err := d.WithBoard(ctx, func(b *Board) error {
			ops, err := prepare(ctx, b, pending)
			if err != nil {
				return err
			}
			err, pending = d.host.DoAll(ctx, b, ops...), slices.Clone(pending)
			for i, op := range slices.Backward(ops) {
				if op.Done { // so it must not be repeated under newer settings
					refusal, pending = cmp.Or(aboutPlayer(op.Player, op.Err), refusal), slices.Delete(pending, i, i+1)
				}
			}
			return err
		})
		if err = cmp.Or(err, refusal); err != nil {
			return err
		}
	}
	return nil
}

// aboutPlayer says in the refusal of a score whose it was.
func aboutPlayer(player string, refusal error) error {
	if refusal == nil {
		return nil
	}
	e := ErrorOf(refusal)
	return e.Code.New("player %.64q: %s", player, e.Message)
}

// WithBoard is [Host.WithBoard] for the draft, whose shards a feature may use as it does a board's.
func (d *Draft) WithBoard(ctx context.Context, do func(*Board) error) error {
	return d.host.catalog.WithDraft(ctx, d.opened, func(_, draft *Board) error { return do(draft) })
}

// Prepare is [Host.Prepare] for a feature that fills a draft with ops of its own. Call it inside
// WithBoard. It returns an op for each score, which also gives the player what a replace keeps.
func (d *Draft) Prepare(ctx context.Context, b *Board, scores []Score) ([]*PlayerOp, error) {
	ops := make([]*PlayerOp, len(scores))
	for i, score := range scores {
		op, err := d.host.Prepare(b, &score, Nothing)
		if err != nil {
			return nil, aboutPlayer(string(score.Player), err)
		}
		count := op.Run
		op.Run = func(p *PlayerTx) error {
			if left := editsOf(p).Left; len(left) > 0 {
				return d.countOutside(left, p, score, &op.Result)
			}
			return count(p)
		}
		ops[i] = op
	}
	return ops, d.carryOver(ctx, ops)
}

// carryOver makes each op skip a player who has been erased, and give any other what a replace keeps.
func (d *Draft) carryOver(ctx context.Context, ops []*PlayerOp) error {
	players := make([]string, len(ops))
	for i, op := range ops {
		players[i] = op.Player
	}
	var old []playerFields
	err := d.host.catalog.WithDraft(ctx, d.opened, func(live, _ *Board) (err error) {
		old, err = d.host.readFields(ctx, live, players...)
		return err
	})
	if err != nil {
		return err
	}
	for i, op := range ops {
		run := op.Run
		op.Run = func(p *PlayerTx) error {
			edits := editsOf(p)
			if edits.Erased {
				return nil
			}
			carryOverLocks(p, &old[i], edits)
			err := run(p)
			d.carryOverProfile(p, &old[i], edits)
			return err
		}
	}
	return nil
}

// countOutside counts a score in all its segments but the given ones.
func (d *Draft) countOutside(segments []string, p *PlayerTx, score Score, result *Result) error {
	score.Segments = slices.DeleteFunc(slices.Clone(score.Segments), func(s ID) bool { return slices.Contains(segments, string(s)) })
	op, err := d.host.Prepare(p.Board, &score, Nothing)
	if err == nil {
		err = op.Run(p)
		result.Duplicate = op.Result.Duplicate
	}
	return err
}

// carryOverLocks comes before a score, so that the score cannot change a locked name or meta.
func carryOverLocks(p *PlayerTx, old *playerFields, edits draftEdits) {
	if edits.Name == unedited {
		p.State.NameLocked = old.NameLocked
	}
	if edits.Meta == unedited {
		p.State.MetaLocked = old.MetaLocked
	}
	ledger.SaveState(p)
}

// carryOverProfile comes after a score. It restores a name or meta that is locked, or that no score has given.
func (d *Draft) carryOverProfile(p *PlayerTx, old *playerFields, edits draftEdits) {
	if old.Name != "" && edits.Name != valueEdited && (old.NameLocked && p.State.NameLocked || !d.DropNames && p.Profile().Name == "") {
		ledger.SetProfile(p, &old.Name, nil)
	}
	if len(old.Meta) > 0 && edits.Meta != valueEdited && (old.MetaLocked && p.State.MetaLocked || !d.DropMeta && len(p.Profile().Meta) == 0) {
		ledger.SetProfile(p, nil, old.Meta)
	}
}

// copyHidden hides in the draft, which has no rows yet, the players who are hidden in its board.
// It skips those whom a moderator has hidden or shown since the draft was opened.
func (d *Draft) copyHidden(ctx context.Context) error {
	hide := func(p *PlayerTx) error {
		if !editsOf(p).Hidden {
			setHidden(p, true)
			ledger.SaveState(p)
		}
		return nil
	}
	for after := ""; ; {
		var page *HiddenPlayers
		err := d.host.catalog.WithDraft(ctx, d.opened, func(live, draft *Board) (err error) {
			if page, err = d.host.hidden(ctx, live, after, MaxLimit); err != nil {
				return err
			}
			ops := make([]*PlayerOp, len(page.Players))
			for i, hidden := range page.Players {
				ops[i] = &PlayerOp{Player: hidden.Player, Run: hide}
			}
			return d.host.DoAll(ctx, draft, ops...)
		})
		if err != nil || page.Next == "" {
			return err
		}
		after = page.Next
	}
}
