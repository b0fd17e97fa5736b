package rank

import (
	"context"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// A PlayerOp is an atomic change to one player, even if several nodes change that player at
// once. A feature uses it to check a condition and add a score in one commit.
type PlayerOp struct {
	Player string

	// Run may be called several times, like Op.Run. Only the last call counts.
	Run func(*ledger.PlayerTx) error

	// Wants says how much of Result to fill in.
	Wants Wants

	// Done is set once the store has confirmed the outcome. Err is then what Run returned. If that
	// is nil, Result is the player's row just after the change.
	Done   bool
	Err    error
	Result Result

	op       batch.Op
	charge   func() // for a guest's op
	cells    int    // about how many it puts, if more than a row in each window
	slot     board.Slot
	key      string // of a visible row
	place    store.Answer
	progress []store.Answer // the answers to the slot's ProgressQueries, if it has any
	now      time.Time
}

// Wants says how much of its Result a PlayerOp fills in.
type Wants uint8

// Each costs more than the one before.
const (
	Nothing Wants = iota
	ScoreOnly
	ScoreAndRank
)

// A Result is a player's score in the default window. Rank is nil where they have no visible row.
type Result struct {
	Player    string       `json:"player"`
	Score     input.Number `json:"score"`
	Tiebreak  input.Number `json:"tiebreak,omitzero"`
	Rank      *int         `json:"rank"`
	Duplicate bool         `json:"duplicate,omitzero"`
	Settling  bool         `json:"settling,omitzero"`
}

// Do runs one op, and returns its error or the store's.
func (h *Host) Do(ctx context.Context, b *board.Board, act *PlayerOp) error {
	if err := h.DoAll(ctx, b, act); err != nil {
		return err
	}
	return act.Err
}

// CheckRoom returns an error while the write queue of any of a board's shards is full. It costs
// far less than preparing ops that would be refused.
func (h *Host) CheckRoom(b *board.Board) error {
	for shard := range b.Shards {
		if err := h.Shard(b, shard).CheckRoom(); err != nil {
			return err
		}
	}
	return nil
}

// DoAll runs ops, and keeps the order of each player's. After an error, some may be Done.
func (h *Host) DoAll(ctx context.Context, b *board.Board, acts ...*PlayerOp) error {
	ops := make([][]*batch.Op, b.Shards)
	for _, act := range acts {
		now := h.Stamp()
		act.op = batch.Op{Cells: 1 + max(act.cells, len(b.Windows)), Run: func(tx *batch.Tx) error {
			p := h.ledger.Open(tx, b, act.Player, now)
			act.Result = Result{Player: act.Player, Score: "0"}
			err := act.Run(p)
			if err == nil && act.Wants != Nothing {
				act.observe(p)
			}
			return err
		}}
		act.charge = h.meterGuest(ctx, b, &act.op)
		shard := b.ShardOf(act.Player)
		ops[shard] = append(ops[shard], &act.op)
	}
	err := batch.Each(b.Shards, func(shard int) error { return h.Shard(b, shard).Write(ctx, ops[shard]...) })

	var ranked []*PlayerOp
	for _, act := range acts {
		if act.Done, act.Err = act.op.Done, act.op.Err; !act.Done || act.Err != nil {
			continue
		}
		if act.charge != nil {
			act.charge()
		}
		if act.progress != nil && !act.slot.Settled(act.progress, act.now) {
			h.settling(act)
		}
		if act.key != "" {
			act.Result.Rank = new(act.place.Ahead + 1)
			if b.Shards > 1 {
				ranked = append(ranked, act)
			}
		}
	}
	h.rankAcrossShards(ctx, ranked)
	return err
}

// markSettling flags an op's row as one that may still change, and starts the task that will change it.
func (h *Host) settling(act *PlayerOp) {
	act.Result.Settling = true
	h.Hurry(act.slot.Board, ledger.RolloverTask, act.slot.ID)
}

func (a *PlayerOp) observe(p *ledger.PlayerTx) {
	a.slot, a.key, a.progress, a.now = p.Board.Windows[0].Current(p.Now), "", nil, p.Now
	if queries := a.slot.ProgressQueries(); queries != nil {
		a.progress = make([]store.Answer, len(queries))
		for i, query := range queries {
			p.Then(query, &a.progress[i])
		}
	}
	key := p.Row(a.slot)
	if key == "" {
		return
	}
	a.Result.Score, a.Result.Tiebreak = a.slot.Shown(key, p.Now)
	if a.Wants == ScoreAndRank && !p.State.Hidden {
		a.key = key
		p.Then(store.Query{Op: store.Place, Table: a.slot.Rows(false), Key: key, ID: p.ID}, &a.place)
	}
}

// rankAcrossShards adds to each op's rank the rows that are ahead in other shards. The ops are
// already committed, so if a shard cannot be read they get no rank rather than an error.
func (h *Host) rankAcrossShards(ctx context.Context, acts []*PlayerOp) {
	for len(acts) > 0 {
		var rows []store.Row
		for _, act := range acts {
			if act.slot != acts[0].slot { // a period ended on the way
				break
			}
			rows = append(rows, store.Row{Key: act.key, ID: act.Player})
		}
		ahead, settling, err := h.standings.Elsewhere(ctx, acts[0].slot, rows)
		for i, act := range acts[:len(rows)] {
			if err != nil {
				act.Result.Rank = nil
			} else if *act.Result.Rank += ahead[i]; settling {
				h.settling(act)
			}
		}
		acts = acts[len(rows):]
	}
}
