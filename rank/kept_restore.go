package rank

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// maxFieldBytes bounds what features may have kept with a restored score.
const maxFieldBytes = 1 << 10

// Restore puts into the draft what Engine.EachScore gave, in that order, and what EachDescription gave.
// An entry whose ID the draft already has is passed
// over, so a call is safe to repeat. Amounts are rounded to the board's decimals, and are not checked against its
// bounds or dates: they counted once. Blocked players are left out. The rows are computed when the function that fills the draft returns.
func (d *Draft) Restore(ctx context.Context, scores ...KeptScore) error {
	return fillDraft(ctx, d, scores, d.PrepareRestore)
}

// PrepareRestore is to Restore what Prepare is to Submit.
func (d *Draft) PrepareRestore(ctx context.Context, b *Board, scores []KeptScore) ([]*PlayerOp, error) {
	d.restored.Store(true)
	ops := make([]*PlayerOp, len(scores))
	for i, score := range scores {
		if err := d.host.CheckKept(b, &score); err != nil {
			return nil, aboutPlayer(score.Player, err)
		}
		op := &PlayerOp{Player: score.Player, cells: ScoreCells(b, 0, true, true)}
		op.Run = func(p *PlayerTx) (err error) {
			op.Result.Duplicate, err = restore(p, score)
			return err
		}
		ops[i] = op
	}
	return ops, d.carryOver(ctx, ops)
}

// restore adds one entry to a draft, but for what moderators have decided since the draft was opened.
func restore(p *PlayerTx, score KeptScore) (repeat bool, err error) {
	if p.CheckBlock(p.ID) != nil {
		return false, nil //nolint:nilerr // a backup from before an erase must still restore everyone else
	}
	edits := editsOf(p)
	score.Segments = slices.DeleteFunc(slices.Clone(score.Segments), func(s string) bool { return slices.Contains(edits.Left, s) })
	if !score.OnlyDescribes() {
		if repeat, err = ledger.Restore(p, score.LogEntry); err != nil {
			return false, err
		}
	}
	if score.Hidden && !edits.Hidden && !p.State.Hidden {
		setHidden(p, true)
	}
	var name *string
	if score.Name != "" {
		name = &score.Name
	}
	err = p.UpdateProfile(false, name, score.Meta)
	p.State.NameLocked = p.State.NameLocked || score.NameLocked && edits.Name == unedited
	p.State.MetaLocked = p.State.MetaLocked || score.MetaLocked && edits.Meta == unedited
	ledger.SaveState(p)
	return repeat, err
}

// CheckKept validates a score for Draft.Restore, and fills in what may be left out: Received, At and By.
func (h *Host) CheckKept(b *Board, score *KeptScore) (err error) {
	description := Description{&score.Name, score.Meta}
	if err = cmp.Or(CheckKeepsAll(b), input.CheckPlayer("player", score.Player), description.check()); err != nil {
		return err
	}
	if score.Meta = description.Meta; score.OnlyDescribes() {
		return nil
	}
	now := h.Stamp()
	score.Received = cmp.Or(score.Received, now)
	score.At, score.By = cmp.Or(score.At, score.Received), cmp.Or(score.By, ledger.ByKey)
	posted := Score{Status: score.Status, Details: score.Details}
	for _, segment := range score.Segments {
		posted.Segments = append(posted.Segments, ID(segment))
	}
	if score.Segments, err = posted.segments(); err != nil {
		return err
	}
	if score.Team != "" && !slices.ContainsFunc(b.AllWindows(), (*Window).MayHaveMembers) {
		return ErrNoTeams
	}
	_, details, badExtras := posted.extras()
	err = cmp.Or(
		badExtras, input.CheckChoice("by", score.By, ledger.ByKey, ledger.ByToken, ledger.ByServer),
		checkPast("received", score.Received, now), checkPast("at", score.At, now), checkKeptAmounts(&score.LogEntry), checkKeptNames(&score.LogEntry),
	)
	if score.Details = nil; details != "" {
		score.Details = []byte(details)
	}
	return err
}

func checkPast(field string, at, now time.Time) error {
	if at.Unix() < 0 || at.Unix() > now.Add(2*maxAhead).Unix() {
		return fault.Invalid.New("%s must be between 1970 and now", field)
	}
	return nil
}

func checkKeptAmounts(e *LogEntry) (err error) {
	tiebreaks := e.Tiebreak.Items()
	switch {
	case e.Score == "" && e.Status == "" && e.Leaves == "":
		return fault.Invalid.New("give a score, a status, or the segment that the player leaves")
	case !e.IsScore() && (e.Corrects != nil && e.Leaves != "" || e.Match != "" || e.Status != "" || len(e.Segments) > 0):
		return fault.Invalid.New("give only one of corrects and leaves, and with neither a match, a status or segments")
	}
	for _, n := range append(tiebreaks, e.Score, e.Count, e.Start) {
		if n != "" {
			err = cmp.Or(err, points.CheckKept("an amount", n))
		}
	}
	return cmp.Or(err, input.CheckRange("the number of tie-breaks", len(tiebreaks), 0, board.MaxTiebreaks))
}

func checkKeptNames(e *LogEntry) (err error) {
	names := [][2]string{{"id", e.ID}, {"key", e.Key}, {"event", e.Event}, {"match", e.Match}, {"import", e.Import}, {"leaves", e.Leaves}, {"team", e.Team}}
	if e.Corrects != nil {
		err = input.CheckName("corrects.window", e.Corrects.Window)
		names = append(names, [2]string{"corrects.period", e.Corrects.Period}, [2]string{"corrects.segment", e.Corrects.Segment})
	}
	size := 0
	for name, value := range e.Fields {
		size += len(name) + len(value)
		err = cmp.Or(err, input.CheckName("a name in fields", name), input.CheckText("fields."+name, value, maxFieldBytes))
	}
	for _, name := range names {
		if name[1] != "" {
			err = cmp.Or(err, input.CheckID(name[0], name[1]))
		}
	}
	return cmp.Or(err, input.CheckRange("the bytes in fields", size, 0, maxFieldBytes))
}

// rankRestored computes the rows of a draft from its logs, if any were restored.
func (d *Draft) rankRestored(ctx context.Context) error {
	if !d.restored.Load() {
		return nil
	}
	return EachShard(d.opened, func(shard int) error {
		for cursor := ""; ; {
			err := d.WithBoard(ctx, func(b *Board) error {
				next, err := d.host.refill(ctx, b, shard, b.AllWindows(), cursor)
				if err == nil {
					cursor = next
				}
				return err
			})
			if err != nil || cursor == "" {
				return err
			}
		}
	})
}
