package teams

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// teamsAtOnce is how many queued teams one step sends.
	teamsAtOnce = 100

	// resendDelay is how long a team that keeps changing waits between copies, unless a reader hurries it.
	resendDelay = 100 * time.Millisecond
)

// sendCounts has, in the shard that receives subtotals, how many commits each other shard has sent.
var sendCounts = rank.FeatureTable(store.Table{Name: "teams/sent"})

// copies has, in the shard of a team's row, the subtotal that each shard last sent.
func copies(slot rank.Slot) store.Table { return store.Table{Name: slot.Totals().TeamTable('u')} }

func copyID(team string, shard int) string { return strconv.Itoa(shard) + "/" + team }

// enqueue has the task send a team's subtotal.
func enqueue(p *rank.PlayerTx, slot rank.Slot) {
	if outbox, id := slot.Outbox(), slot.OutboxID(); p.Get(outbox, id) == "" {
		p.Put(outbox, id, slot.OutboxKey(p.Now))
		p.Schedule(rank.TeamsTask, slot.ID, p.Now)
	}
}

// sendAfterReplace starts the task in the shards of a draft that has taken the board's place.
func sendAfterReplace(catalog *rank.Tx, before, after *rank.Board) {
	if before == nil || after == nil || before.Generation == after.Generation || after.Shards == 1 {
		return
	}
	for _, w := range after.AllWindows() {
		if w.MayHaveMembers() {
			rank.ScheduleInShards(catalog, after, rank.TeamsTask, w.ID)
		}
	}
}

// A delivery is a queued team, with the subtotal that is sent for it.
type delivery struct {
	slot    rank.Slot
	record  string
	changed bool // since it was read
}

// send takes one step of the task: it sends the subtotals of the first teams in a shard's outbox.
func (f *Feature) send(ctx context.Context, task rank.Task) (next time.Time, _ error) {
	b := task.Board
	i := slices.IndexFunc(b.AllWindows(), func(w *rank.Window) bool { return w.ID == task.Key })
	if i < 0 {
		return next, nil
	}
	w, source := b.AllWindows()[i], f.host.Shard(b, task.Shard).For(store.Upkeep)
	answers, err := source.Read(ctx, store.Query{Op: store.Range, Table: w.Outbox(), Limit: teamsAtOnce})
	if err != nil || len(answers[0].Rows) == 0 {
		return next, err
	}
	queued, byHome := make([]delivery, len(answers[0].Rows)), make([][]*delivery, b.Shards)
	for i, row := range answers[0].Rows {
		queued[i].slot = w.ParseOutboxID(row.ID)
		home := b.ShardOf(queued[i].slot.Team)
		byHome[home] = append(byHome[home], &queued[i])
	}
	if err = rank.EachShard(b, func(home int) error { return f.deliver(ctx, task, home, byHome[home]) }); err != nil {
		return next, err
	}

	now, ops := f.host.Now(), make([]*rank.Op, len(queued)) // one for each team, so that a busy one holds up no other
	for i := range queued {
		ops[i] = &rank.Op{Cells: 2, Run: func(tx *rank.Tx) error {
			queued[i].dequeue(tx, now)
			return nil
		}}
	}
	switch err = source.Write(ctx, ops...); {
	case err != nil:
	case len(queued) == teamsAtOnce:
		next = now
	case slices.ContainsFunc(queued, func(d delivery) bool { return d.changed }):
		next = now.Add(resendDelay)
	}
	return next, err
}

// deliver reads some teams' subtotals, and stores them and the teams' rows in their home shard. It reads the send count
// first, and commits only if that is unchanged. So an older subtotal never replaces a newer one, even if two nodes run the task.
func (f *Feature) deliver(ctx context.Context, task rank.Task, home int, deliveries []*delivery) error {
	b, sender := task.Board, strconv.Itoa(task.Shard)
	target := f.host.Shard(b, home).For(store.Upkeep)
	for some := range slices.Chunk(deliveries, max(1, 4*teamsAtOnce/(b.Shards+3))) {
		counts, err := target.Read(ctx, store.Query{Op: store.Get, Table: sendCounts, ID: sender})
		if err != nil {
			return err
		}
		queries := make([]store.Query, len(some))
		for i, d := range some {
			queries[i] = store.Query{Op: store.Get, Table: subtotals(d.slot), ID: d.slot.Team}
		}
		answers, err := f.host.Shard(b, task.Shard).Read(ctx, queries...)
		if err != nil {
			return err
		}
		for i, d := range some {
			d.record = answers[i].Value
		}
		op := &rank.Op{Cells: len(some) * (b.Shards + 3), Run: func(tx *rank.Tx) error {
			count := tx.Get(sendCounts, sender)
			for _, d := range some {
				f.receive(tx, task.Shard, d)
			}
			if count != counts[0].Value {
				return rank.ErrContended
			}
			sent, _ := strconv.Atoi(count) // 0 if there is none
			tx.Put(sendCounts, sender, strconv.Itoa(sent+1))
			return nil
		}}
		if err = target.Write(ctx, op); err != nil || op.Err != nil {
			return cmp.Or(err, op.Err)
		}
	}
	return nil
}

// receive stores a shard's subtotal, and computes the team's row from those of every shard.
func (f *Feature) receive(tx *rank.Tx, from int, d *delivery) {
	slot, record := d.slot, d.record
	if slot.HasPeriods() && slot.Period < slot.Oldest(f.host.Expiry()) {
		return
	}
	if parseSubtotal(record).members == 0 {
		record = ""
	}
	table, all := copies(slot), make([]subtotal, slot.Board.Shards)
	tx.Put(table, copyID(slot.Team, from), record)
	for shard := range all {
		all[shard] = parseSubtotal(tx.Get(table, copyID(slot.Team, shard)))
	}
	setRow(tx, slot, all...)
	f.host.ScheduleDrop(tx, slot.Window)
}

// dequeue takes a team that has been sent out of the outbox. If it has changed again, it goes to the back instead.
func (d *delivery) dequeue(tx *rank.Tx, now time.Time) {
	slot, table := d.slot, subtotals(d.slot)
	isQueued := tx.Get(slot.Outbox(), slot.OutboxID()) != ""
	if d.changed = tx.Get(table, slot.Team) != d.record && isQueued; d.changed {
		tx.Put(slot.Outbox(), slot.OutboxID(), slot.OutboxKey(now))
		return
	}
	if tx.Put(slot.Outbox(), slot.OutboxID(), "") && parseSubtotal(d.record).members == 0 {
		tx.Put(table, slot.Team, "")
	}
}
