package transfer

import (
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

var errLogExpired = fault.Overloaded.New("the file took more than %s to arrive and be applied, so nothing was replaced", logLife)

// replay repeats in the draft the edits in a shard's log that it has not yet.
func (h *heir) replay(old batch.Target, from *string, draft *board.Board) error {
	for {
		answers, _, err := h.engine.Merger.ReadCurrent(old, store.Query{Op: store.Range, Table: h.log.Table, Key: *from, Limit: batch.MaxCells / 2})
		if err != nil {
			return err
		}
		rows := answers[0].Rows
		if len(rows) == 0 {
			return errLogExpired
		}
		// Erases may go first, as a patch is repeated from what the player has by then.
		var patches []edit
		next := rows[len(rows)-1]
		for _, row := range rows[:len(rows)-1] {
			if e := parseEdit(row.ID); e.kind != erased {
				patches = append(patches, e)
			} else if err = h.engine.Erase(draft, e.player, e.segment); err != nil && !fault.Is(err, fault.NoPlayer) {
				return err
			}
		}
		if err = h.patchAgain(old, patches, draft); err != nil {
			return err
		}
		if *from = next.Key; next.ID == logEnd {
			return nil
		}
	}
}

// patchAgain gives players the name or the meta that they have in the old standings, even if that is empty.
func (h *heir) patchAgain(old batch.Target, patches []edit, draft *board.Board) error {
	if len(patches) == 0 {
		return nil
	}
	players := make([]string, len(patches))
	for i, e := range patches {
		players[i] = e.player
	}
	legacies, err := h.legacies(old, players)
	if err != nil {
		return err
	}
	acts := make([]*rank.Act, len(patches))
	for i, l := range legacies {
		acts[i] = &rank.Act{Player: players[i], Run: func(p *ledger.Player) error {
			if patches[i].kind == setName {
				p.State.Renamed = l.renamed
				p.SaveState()
				p.Describe(&l.profile.Name, nil)
			} else {
				p.Describe(nil, append([]byte{}, l.profile.Meta...))
			}
			return nil
		}}
	}
	return h.engine.DoAll(draft, acts...)
}
