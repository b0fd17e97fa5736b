package rank

import (
	"cmp"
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

	batchOp  batch.Op
	charge   func() // for a guest's op
	cells    int    // its share of a batch; if 0, about a row in each window
	slot     board.Slot
	key      string // of a visible row
	place    store.Answer
	progress []store.Answer // the answers to the slot's ProgressQueries, if it has any
	now      time.Time
	previous *previousPlace
}

// Wants says how much of its Result a PlayerOp fills in.
type Wants uint8

// Each costs more than the one before.
const (
	Nothing Wants = iota
	ScoreOnly
	ScoreAndRank
)

// A Result is a player's score in the default window. Rank is nil where they have no visible row, or are unranked.
type Result struct {
	Player   string        `json:"player"`
	Score    input.Number  `json:"score"`
	Tiebreak input.Numbers `json:"tiebreak,omitzero"`
	Rank     *int          `json:"rank"`
	board.Extras
	Duplicate bool `json:"duplicate,omitzero"`
	Settling  bool `json:"settling,omitzero"`

	// Previous is set only for a Score that has WithPrevious.
	Previous *Previous `json:"previous,omitzero"`

	// On a board with HistoryAll, ID is that of the score. After a strike or an edit, Final has the periods that were left as they were.
	ID    string        `json:"id,omitzero"`
	Final []FinalPeriod `json:"final,omitempty"`

	// Features has the fields that features add.
	Features Fields `json:",embed"`
}

// Do runs one op, and returns its error or the store's.
func (h *Host) Do(ctx context.Context, b *board.Board, op *PlayerOp) error {
	if err := h.DoAll(ctx, b, op); err != nil {
		return err
	}
	return op.Err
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
func (h *Host) DoAll(ctx context.Context, b *board.Board, ops ...*PlayerOp) error {
	byShard := make([][]*batch.Op, b.Shards)
	for _, op := range ops {
		now := h.Stamp()
		op.batchOp = batch.Op{Cells: cmp.Or(op.cells, 1+len(b.Windows)), Run: func(tx *batch.Tx) error {
			p := h.ledger.Open(tx, b, op.Player, now)
			op.Result = Result{Player: op.Player, Score: "0"}
			err := op.Run(p)
			if err == nil && op.Wants != Nothing {
				h.readResult(op, p)
			}
			return err
		}}
		op.charge = h.meterGuest(ctx, b, &op.batchOp)
		shard := b.ShardOf(op.Player)
		byShard[shard] = append(byShard[shard], &op.batchOp)
	}
	err := batch.Each(b.Shards, func(shard int) error { return h.Shard(b, shard).Write(ctx, byShard[shard]...) })

	var ranked []*PlayerOp
	for _, op := range ops {
		if op.Done, op.Err = op.batchOp.Done, op.batchOp.Err; !op.Done || op.Err != nil {
			continue
		}
		if op.charge != nil {
			op.charge()
		}
		if h.finishResult(op); op.key != "" && b.Shards > 1 {
			ranked = append(ranked, op)
		}
	}
	h.rankAcrossShards(ctx, ranked)
	return err
}

// DoTogether runs one op on several players of a board that has one shard, and returns their rows just after it.
// There must be at least one player, and no repeats. Cells is about how many cells run puts.
func (h *Host) DoTogether(ctx context.Context, b *board.Board, players []string, cells int, run func([]*PlayerTx) error) ([]Result, error) {
	if b.Shards > 1 || len(players) == 0 {
		return nil, CodeInvalid.New("an op on several players needs at least one, and a board whose shards is 1")
	}
	now, ops := h.Stamp(), make([]PlayerOp, len(players))
	together := &batch.Op{Cells: cells, Run: func(tx *batch.Tx) error {
		txs := make([]*PlayerTx, len(players))
		for i, player := range players {
			txs[i] = h.ledger.Open(tx, b, player, now)
		}
		if err := run(txs); err != nil {
			return err
		}
		for i, p := range txs {
			ops[i].Wants, ops[i].Result = ScoreAndRank, Result{Player: p.ID, Score: "0"}
			h.readResult(&ops[i], p)
		}
		return nil
	}}
	if err := h.Shard(b, 0).Write(ctx, together); err != nil {
		return nil, err
	}
	if together.Err != nil {
		return nil, together.Err
	}
	results := make([]Result, len(ops))
	for i := range ops {
		h.finishResult(&ops[i])
		results[i] = ops[i].Result
	}
	return results, nil
}

// finishResult fills in what the store answered with a committed op: whether the row is settling, and its rank in its shard.
func (h *Host) finishResult(op *PlayerOp) {
	if op.progress != nil && !op.slot.Settled(op.progress, op.now) {
		h.markSettling(op)
	}
	if op.key != "" {
		op.Result.Rank = new(op.place.Ahead + 1)
	}
}

// markSettling flags an op's row as one that may still change, and starts the task that will change it.
func (h *Host) markSettling(op *PlayerOp) {
	op.Result.Settling = true
	h.Hurry(op.slot.Board, ledger.RolloverTask, op.slot.ID)
}

func (h *Host) readResult(op *PlayerOp, p *ledger.PlayerTx) {
	if op.Wants == ScoreAndRank {
		op.Result.Features = h.fieldsInOp(p)
	}
	op.slot, op.key, op.progress, op.now = p.Board.Windows[0].Current(p.Now), "", nil, p.Now
	if queries := op.slot.ProgressQueries(); queries != nil {
		op.progress = make([]store.Answer, len(queries))
		for i, query := range queries {
			p.Then(query, &op.progress[i])
		}
	}
	key, tally := p.Row(op.slot), p.TallyRecord(op.slot)
	if key == "" && tally == "" || p.IsBlank() {
		return
	}
	if op.Result.Extras = p.Board.ExtrasOf(tally); key == "" {
		op.Result.Score, op.Result.Tiebreak = p.Board.UnrankedScore(tally)
		return
	}
	op.Result.Score, op.Result.Tiebreak = op.slot.ScoreOf(key, p.Now)
	if op.Wants == ScoreAndRank && !p.State.Hidden {
		op.key = key
		p.Then(store.Query{Op: store.Place, Table: op.slot.Rows(false), Key: key, ID: p.ID}, &op.place)
	}
}

// rankAcrossShards adds to each op's rank the rows that are ahead in other shards. The ops are
// already committed, so if a shard cannot be read they get no rank rather than an error.
func (h *Host) rankAcrossShards(ctx context.Context, ops []*PlayerOp) {
	for len(ops) > 0 {
		var rows []store.Row
		for _, op := range ops {
			if op.slot != ops[0].slot { // a period ended on the way
				break
			}
			rows = append(rows, store.Row{Key: op.key, ID: op.Player})
		}
		ahead, settling, err := h.standings.Elsewhere(ctx, ops[0].slot, rows)
		for i, op := range ops[:len(rows)] {
			if err != nil {
				op.Result.Rank = nil
			} else if *op.Result.Rank += ahead[i]; settling {
				h.markSettling(op)
			}
		}
		ops = ops[len(rows):]
	}
}
