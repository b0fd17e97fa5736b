package rank

import (
	"bytes"
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// draftEdits say what moderators have done to a player since a draft was opened. Their changes are
// in the draft already, and the draft's scores must not undo them. Erased and Left are tombstones.
type draftEdits struct {
	Erased bool     `json:"erased,omitzero"`
	Left   []string `json:"left,omitempty"` // the segments that the player was erased from

	Hidden bool      `json:"hidden,omitzero"` // the player was hidden or shown
	Name   fieldEdit `json:"name,omitzero"`
	Meta   fieldEdit `json:"meta,omitzero"`
}

// A fieldEdit says how much of a name or meta moderators have decided. Each value includes the one before.
type fieldEdit uint8

// The values of a fieldEdit.
const (
	unedited    fieldEdit = iota
	lockEdited            // it was released
	valueEdited           // it was set, or erased with the player
)

// editsOf returns the edits of a player in a draft.
func editsOf(p *ledger.PlayerTx) (edits draftEdits) {
	if record := p.Get(p.Board.Edits, p.ID); record != "" {
		_ = json.Unmarshal([]byte(record), &edits) // written by addTo
	}
	return edits
}

// addTo adds the edits to those of a player, if the player is in a draft.
func (edits draftEdits) addTo(p *ledger.PlayerTx) error {
	if !p.Board.IsDraft() {
		return nil
	}
	all := editsOf(p)
	all.Erased, all.Hidden = all.Erased || edits.Erased, all.Hidden || edits.Hidden
	all.Name, all.Meta = max(all.Name, edits.Name), max(all.Meta, edits.Meta)
	all.Left = slices.Compact(slices.Sorted(slices.Values(append(all.Left, edits.Left...))))
	record, err := json.Marshal(all)
	p.Put(p.Board.Edits, p.ID, string(record))
	return err
}

// touchFields reports whether the edits are about the player's name, meta or being hidden.
func (edits draftEdits) touchFields() bool {
	return edits.Hidden || edits.Name != unedited || edits.Meta != unedited
}

// playerFields are what a moderator can change of a player.
type playerFields struct {
	board.PlayerState
	board.Profile
}

// readFields returns the fields of each of some players.
func (h *Host) readFields(ctx context.Context, b *Board, players ...string) ([]playerFields, error) {
	found, queries, into := make([]playerFields, len(players)), make([][]store.Query, b.Shards), make([][]*playerFields, b.Shards)
	for i, player := range players {
		shard := b.ShardOf(player)
		into[shard], queries[shard] = append(into[shard], &found[i]), append(queries[shard],
			store.Query{Op: store.Get, Table: board.States, ID: player},
			store.Query{Op: store.Get, Table: board.Profiles, ID: player})
	}
	return found, EachShard(b, func(shard int) error {
		if len(queries[shard]) == 0 {
			return nil
		}
		answers, err := h.Shard(b, shard).Read(ctx, queries[shard]...)
		for i := 0; i < len(answers); i += 2 {
			*into[shard][i/2] = playerFields{board.ParseState(answers[i].Value), board.ParseProfile(answers[i+1].Value)}
		}
		return err
	})
}

// moderateTries is how often a change is repeated while it races with others.
const moderateTries = 4

// moderate makes a change in each of a board's drafts, and last in the board. Opening a draft and swapping
// it in each raise the board's revision. So if the board takes the change, no draft has missed it.
//
// Two changes to one field can reach a draft and the board in opposite orders.
// The one that finishes last sees them disagree, and is made again.
func (h *Host) moderate(ctx context.Context, b *board.Board, player string, edits draftEdits, change func(*board.Board) error) error {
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
func (h *Host) draftsDisagree(ctx context.Context, b *board.Board, player string, edits draftEdits) bool {
	var all []playerFields
	for _, target := range b.WithDrafts() {
		found, err := h.readFields(ctx, target, player)
		if err != nil {
			return false // the change has been made, so it must not fail
		}
		all = append(all, found...)
	}
	live := all[len(all)-1]
	return slices.ContainsFunc(all, func(d playerFields) bool {
		return edits.Hidden && d.Hidden != live.Hidden ||
			edits.Name != unedited && (d.NameLocked != live.NameLocked || d.NameLocked && d.Name != live.Name) ||
			edits.Meta != unedited && (d.MetaLocked != live.MetaLocked || d.MetaLocked && !bytes.Equal(d.Meta, live.Meta))
	})
}
