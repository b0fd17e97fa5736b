package rank

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/standings"
)

// A Patch changes a player. Nil fields are left unchanged. A name or meta that it sets is
// locked: only another patch can change it.
type Patch struct {
	Description
	Hidden *bool `json:"hidden"`

	// ReleaseName and ReleaseMeta remove the lock, and keep the value.
	ReleaseName bool `json:"-"`
	ReleaseMeta bool `json:"-"`

	// Features has the fields that features add, each as JSON under its name, such as "location".
	Features map[string]jsontext.Value `json:",embed"`
}

// A PlayerInfo is what a moderator sees of a player.
type PlayerInfo struct {
	Player string `json:"player"`
	board.Profile
	Hidden   bool     `json:"hidden"`
	Segments []string `json:"segments"`

	// Unchanged says that the patch had only a name or meta, and that the player had them, and their locks, already.
	Unchanged bool `json:"-"`

	// Features has the fields that features add.
	Features Fields `json:",embed"`
}

// Patch changes a player, who need not have scored yet, in the board and in any replace that is
// running. If it fails, a player may be hidden in only some periods until it is called again.
func (e *Engine) Patch(ctx context.Context, name, player string, patch Patch) (*PlayerInfo, error) {
	ctx = context.WithoutCancel(ctx)
	mayChangeMore := patch.Hidden != nil || len(patch.Features) > 0
	return WithBoard(ctx, e.host, name, func(b *Board) (*PlayerInfo, error) {
		mayChangeMore = mayChangeMore || len(b.Drafts) > 0 // even in an earlier try, as that draft may now be the board
		info, err := e.host.patch(ctx, b, player, &patch)
		if info != nil && mayChangeMore {
			info.Unchanged = false
		}
		return info, err
	})
}

func (h *Host) patch(ctx context.Context, b *board.Board, player string, patch *Patch) (*PlayerInfo, error) {
	applyFeatures, badField := h.checkPatchFields(patch.Features)
	if err := cmp.Or(badField, input.CheckPlayer("player", player), patch.check()); err != nil {
		return nil, err
	}
	var patched *PlayerInfo
	edits := patch.edits()
	edit := func(p *ledger.PlayerTx) error {
		if err := p.CheckBlock(p.ID); err != nil {
			return err
		}
		profile, state := p.Profile().Record(), p.State.Record()
		if patch.apply(p); p.Board.IsDraft() {
			return edits.addTo(p)
		}
		err := applyFeatures(p)
		unchanged := p.Profile().Record() == profile && p.State.Record() == state
		patched = &PlayerInfo{player, p.Profile(), p.State.Hidden, p.Segments(), unchanged, h.patchedFields(p)}
		return err
	}
	err := h.moderate(ctx, b, player, edits, func(target *board.Board) (err error) {
		if patch.Hidden != nil {
			_, err = h.walk(ctx, target, player, walk{begin: edit})
		} else if edits.touchFields() || !target.IsDraft() {
			err = h.Do(ctx, target, &PlayerOp{Player: player, Run: edit})
		}
		return err
	})
	return patched, err
}

func (patch *Patch) apply(p *ledger.PlayerTx) {
	ledger.SetProfile(p, patch.Name, patch.Meta)
	p.State.NameLocked = (p.State.NameLocked || patch.Name != nil) && !patch.ReleaseName
	p.State.MetaLocked = (p.State.MetaLocked || patch.Meta != nil) && !patch.ReleaseMeta
	if patch.Hidden != nil {
		setHidden(p, *patch.Hidden)
	}
	ledger.SaveState(p)
}

func (patch *Patch) edits() draftEdits {
	field := func(set, released bool) fieldEdit {
		switch {
		case set:
			return valueEdited
		case released:
			return lockEdited
		}
		return unedited
	}
	return draftEdits{Hidden: patch.Hidden != nil, Name: field(patch.Name != nil, patch.ReleaseName), Meta: field(patch.Meta != nil, patch.ReleaseMeta)}
}

// A Correction is the score that a player should have.
type Correction struct {
	Score    input.Number  `json:"score"`
	Tiebreak input.Numbers `json:"tiebreak"`
}

// Correct sets a player's score in one table, even in a final period. Carries and sums are recomputed.
// In a sliding window the score expires with the newest that it replaces, and in a decaying one it decays from now.
func (e *Engine) Correct(ctx context.Context, name string, table Table, player string, c Correction) error {
	return e.host.WithBoard(ctx, name, func(b *Board) error { return e.host.correct(ctx, b, table, player, c) })
}

func (h *Host) correct(ctx context.Context, b *board.Board, table standings.Table, player string, c Correction) error {
	if c.Score == "" {
		return fault.Invalid.New("score is required")
	}
	if table.Team != "" || table.OfTeams {
		return fault.Invalid.New("correct the player's own score, and their teams follow")
	}
	slot, badTable := table.Find(b, h.now())
	units, badScore := b.Newest().ParseScore(c.Score)
	given, badTiebreak := b.Newest().ParseTiebreak(c.Tiebreak)
	if err := cmp.Or(input.CheckPlayer("player", player), badTable, badScore, badTiebreak); err != nil {
		return err
	}
	tiebreak := &given
	if c.Tiebreak == "" {
		tiebreak = nil
	}
	apply := ledger.Correct
	if b.KeepsAll() {
		apply = ledger.CorrectKept
	}
	correct := func() error {
		return h.Do(ctx, b, &PlayerOp{Player: player, Run: func(p *ledger.PlayerTx) error {
			return cmp.Or(h.checkFrozen(p, slot, hasRow), apply(p, slot, units, tiebreak))
		}})
	}
	err := h.whenThawed(correct)
	if errors.Is(err, ledger.ErrSettling) && h.hurryWindow(slot.Window) {
		err = h.whenThawed(correct)
	}
	return err
}
