package rank

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// Edits says what moderators have done to a player since a draft was opened. Their changes are
// in the draft already, and whoever fills it must not undo them. Erased and Left are tombstones.
type Edits struct {
	Erased bool     `json:"erased,omitzero"`
	Left   []string `json:"left,omitempty"` // the segments that the player was erased from

	Hidden bool      `json:"hidden,omitzero"` // the player was hidden or shown
	Name   FieldEdit `json:"name,omitzero"`
	Meta   FieldEdit `json:"meta,omitzero"`
}

// A FieldEdit says how much of a name or meta moderators have decided. Each value includes the one before.
type FieldEdit uint8

// The values of a FieldEdit.
const (
	Unedited    FieldEdit = iota
	LockEdited            // it was released
	ValueEdited           // it was set, or erased with the player
)

// EditsOf returns the edits of a player in a draft.
func EditsOf(p *ledger.PlayerTx) (edits Edits) {
	if record := p.Get(p.Board.Edits, p.ID); record != "" {
		_ = json.Unmarshal([]byte(record), &edits) // written by addTo
	}
	return edits
}

// addTo adds the edits to those of a player, if the player is in a draft.
func (edits Edits) addTo(p *ledger.PlayerTx) error {
	if !p.Board.IsDraft() {
		return nil
	}
	all := EditsOf(p)
	all.Erased, all.Hidden = all.Erased || edits.Erased, all.Hidden || edits.Hidden
	all.Name, all.Meta = max(all.Name, edits.Name), max(all.Meta, edits.Meta)
	all.Left = slices.Compact(slices.Sorted(slices.Values(append(all.Left, edits.Left...))))
	record, err := json.Marshal(all)
	p.Put(p.Board.Edits, p.ID, string(record))
	return err
}

// touchFields reports whether the edits are about the player's name, meta or being hidden.
func (edits Edits) touchFields() bool {
	return edits.Hidden || edits.Name != Unedited || edits.Meta != Unedited
}

// Details are a player's state and profile.
type Details struct {
	board.PlayerState
	board.Profile
}

// Details reads those of some players, who must all be in one shard.
func (h *Host) Details(ctx context.Context, b *board.Board, players ...string) ([]Details, error) {
	queries := make([]store.Query, 0, 2*len(players))
	for _, player := range players {
		queries = append(queries,
			store.Query{Op: store.Get, Table: board.States, ID: player},
			store.Query{Op: store.Get, Table: board.Profiles, ID: player})
	}
	answers, err := h.Shard(b, b.ShardOf(players[0])).Read(ctx, queries...)
	if err != nil {
		return nil, err
	}
	found := make([]Details, len(players))
	for i := range found {
		found[i] = Details{board.ParseState(answers[2*i].Value), board.ParseProfile(answers[2*i+1].Value)}
	}
	return found, nil
}

// moderateTries is how often a change is made while another keeps crossing it.
const moderateTries = 4

// moderate makes a change in each of a board's drafts, and last in the board. Opening a draft and swapping
// it in each raise the board's revision, so if the board takes the change, every later standings have it.
//
// Two changes to one field can reach a draft and the board in opposite orders.
// The one that finishes last sees them disagree, and is made again.
func (h *Host) moderate(ctx context.Context, b *board.Board, player string, edits Edits, change func(*board.Board) error) error {
	for range moderateTries {
		for _, target := range b.WithDrafts() {
			if err := change(target); err != nil {
				return err
			}
		}
		if len(b.Drafts) == 0 || !edits.touchFields() || !h.draftsDisagree(ctx, b, player, edits) {
			break
		}
	}
	return nil
}

// draftsDisagree reports whether a draft is seen to differ from its board in an edited field.
func (h *Host) draftsDisagree(ctx context.Context, b *board.Board, player string, edits Edits) bool {
	var all []Details
	for _, target := range b.WithDrafts() {
		found, err := h.Details(ctx, target, player)
		if err != nil {
			return false // the change has been made, so it must not fail
		}
		all = append(all, found...)
	}
	live := all[len(all)-1]
	return slices.ContainsFunc(all, func(d Details) bool {
		return edits.Hidden && d.Hidden != live.Hidden ||
			edits.Name != Unedited && (d.NameLocked != live.NameLocked || d.NameLocked && d.Name != live.Name) ||
			edits.Meta != Unedited && (d.MetaLocked != live.MetaLocked || d.MetaLocked && !bytes.Equal(d.Meta, live.Meta))
	})
}

// Replace gives a board new standings at one instant. First fill has the given time to write them
// to a draft, through WithDraft. Nothing changes if it fails, or if b is reset or replaced meanwhile.
func (h *Host) Replace(ctx context.Context, b *Board, limit time.Duration, fill func(draft *Board) error) error {
	return h.catalog.Replace(ctx, b, limit, fill)
}

// WithDraft is WithBoard for a draft: it calls do with the board and the draft, under their newest settings.
func (h *Host) WithDraft(ctx context.Context, draft *Board, do func(live, draft *Board) error) error {
	return h.catalog.WithDraft(ctx, draft, do)
}
