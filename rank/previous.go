package rank

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/store"
)

// Previous is a player's row just before a score. If they had none, it is zero and encodes as null.
type Previous struct {
	Score    input.Number  `json:"score"`
	Tiebreak input.Numbers `json:"tiebreak,omitzero"`
	Rank     *int          `json:"rank"` // nil if the row was hidden, or no rank was asked for
}

// MarshalJSON implements json.Marshaler.
func (p Previous) MarshalJSON() ([]byte, error) {
	if p.Score == "" {
		return []byte("null"), nil
	}
	type fields Previous
	return json.Marshal(fields(p))
}

// A previousPlace finds the rank that a row had before a change. The store answers
// queries only after a change, so the player's new row must be left out of the count.
type previousPlace struct {
	slot           Slot
	oldKey, newKey string
	place          store.Answer // of the old key
	atNewKey       store.Answer // with dense ties, the first two rows from the new key on
}

// readPrevious makes an op also set Result.Previous. Call rankPrevious once it has run.
func (op *PlayerOp) readPrevious() {
	run := op.Run
	op.Run = func(p *PlayerTx) error {
		slot := p.Board.Windows[0].Current(p.Now)
		key := p.Row(slot)
		op.Result.Previous, op.previous = new(Previous), nil
		if err := run(p); err != nil || key == "" {
			return err
		}
		op.Result.Previous.Score, op.Result.Previous.Tiebreak = slot.ScoreOf(key, p.Now)
		if op.Wants != ScoreAndRank || p.State.Hidden {
			return nil
		}
		rows, at := slot.Rows(false), &previousPlace{slot: slot, oldKey: key, newKey: p.Row(slot)}
		p.Then(store.Query{Op: store.Place, Table: rows, Key: key, ID: p.ID}, &at.place)
		if op.previous = at; rows.Ties == store.Dense && at.improved() {
			p.Then(store.Query{Op: store.Range, Table: rows, Key: at.newKey, Limit: 2}, &at.atNewKey)
		}
		return nil
	}
}

func (at *previousPlace) improved() bool { return at.newKey != "" && at.newKey < at.oldKey }

// rank returns the old row's rank in its shard.
func (at *previousPlace) rank() int {
	sharesDensePlace := len(at.atNewKey.Rows) == 2 && at.atNewKey.Rows[1].Key == at.newKey
	if at.improved() && !sharesDensePlace {
		return at.place.Ahead
	}
	return at.place.Ahead + 1
}

// rankPrevious sets the previous rank of each committed op that asked for it. Like the new rank, it counts
// other shards just after the commit, and is left nil if one of them cannot be read.
func (h *Host) rankPrevious(ctx context.Context, ops ...*PlayerOp) {
	var bySlot map[Slot][]*PlayerOp
	for _, op := range ops {
		if op.previous == nil || !op.Done || op.Err != nil {
			continue
		}
		if bySlot == nil {
			bySlot = map[Slot][]*PlayerOp{}
		}
		bySlot[op.previous.slot] = append(bySlot[op.previous.slot], op)
	}
	for slot, ops := range bySlot {
		rows := make([]store.Row, len(ops))
		for i, op := range ops {
			rows[i] = store.Row{Key: op.previous.oldKey, ID: op.Player}
		}
		elsewhere, _, err := h.standings.Elsewhere(ctx, slot, rows)
		for i := 0; err == nil && i < len(ops); i++ {
			ops[i].Result.Previous.Rank = new(ops[i].previous.rank() + elsewhere[i])
		}
	}
}
