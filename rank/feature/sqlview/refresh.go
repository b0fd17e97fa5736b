package sqlview

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// refresh brings a board's rows up to date, and says when it is next due.
func (t *term) refresh(ctx context.Context, d *duty) error {
	began := t.host.Now()
	d.gone = false
	err := t.host.WithBoard(ctx, d.name, func(b *rank.Board) error {
		// Jobs are given one interval to finish; after that, the tables that have settled go ahead.
		settled, err := t.settled(ctx, b)
		if err != nil || !settled && began.Sub(d.due) < t.options.Every {
			return err
		}
		if err = t.catchUp(ctx, d, b); err == nil {
			d.due = t.nextDue(b, began)
		}
		return err
	})
	if rank.HasCode(err, rank.CodeNoBoard) {
		d.stamp, d.edition = "", ""
		err = t.db.forget(ctx, d.name)
		d.gone = err == nil
	}
	return err
}

// settled reports whether a board's jobs have caught up with the time. Asking hurries them.
func (t *term) settled(ctx context.Context, b *rank.Board) (bool, error) {
	for _, w := range b.Windows {
		if !w.HasJobs() {
			continue
		}
		if page, err := t.host.Standings().Page(ctx, b, &rank.View{Table: rank.Table{Window: w.Name}}); err != nil || page.Settling {
			return false, err
		}
	}
	return true, nil
}

// takeStamp adds what the trails have heard to what a duty owes, and names the state that the board is in.
func (t *term) takeStamp(ctx context.Context, d *duty, b *rank.Board) (string, error) {
	heads, heard := make([]store.Position, b.Shards), make([]changes, b.Shards)
	err := rank.EachShard(b, func(shard int) error {
		stretch, err := t.trails.Take(ctx, t.host.Shard(b, shard))
		heads[shard], heard[shard] = stretch.Head, stretch.Heard
		heard[shard].add(changes{anything: err == nil && !stretch.Whole})
		return err
	})
	edition := fmt.Sprint(b.Generation, " ", b.Rev)
	for _, more := range heard {
		d.owed.add(more)
	}
	d.owed.add(changes{anything: edition != d.edition})
	d.edition = edition
	return fmt.Sprint(edition, heads), err
}

func (t *term) catchUp(ctx context.Context, d *duty, b *rank.Board) error {
	stamp, err := t.takeStamp(ctx, d, b)
	if err != nil || stamp == d.stamp {
		return err
	}
	if err = t.setStamp(ctx, d, ""); err != nil {
		return err
	}
	if err = t.pay(ctx, d, b); err != nil {
		return err
	}
	// The copies are of one state only if the board stood still while they were made.
	if after, err := t.takeStamp(ctx, d, b); err != nil || after != stamp || d.owed.anything || len(d.owed.tables) > 0 {
		return err
	}
	return t.setStamp(ctx, d, stamp)
}

func (t *term) setStamp(ctx context.Context, d *duty, stamp string) error {
	d.stamp = "" // a write that fails may still have been made
	err := t.db.setStamp(ctx, d.name, stamp)
	if err == nil {
		d.stamp = stamp
	}
	return err
}

// pay copies what a duty owes. The tables that are still settling stay owed.
func (t *term) pay(ctx context.Context, d *duty, b *rank.Board) error {
	if err := t.db.sweep(ctx, b.Name); err != nil { // whatever a failure or another node left
		return err
	}
	suspects, err := t.suspects(ctx, b, d.owed)
	if err != nil {
		return err
	}
	left := map[string]bool{}
	for table := range suspects {
		settling, err := t.copyTable(ctx, b, table)
		if err != nil {
			return err
		}
		if settling != "" {
			left[settling] = true
		}
	}
	if err = t.rename(ctx, b, d.owed.players); err == nil {
		d.owed = changes{tables: left}
	}
	return err
}

// suspects returns the tables that may differ from their copies.
func (t *term) suspects(ctx context.Context, b *rank.Board, owed changes) (map[rank.Table]bool, error) {
	suspects, err := t.db.shown(ctx, b.Name)
	if err != nil {
		return nil, err
	}
	names, now := owed.tables, t.host.Now()
	if !owed.anything {
		// No notice names a period that is no longer kept, if the store still needs it for a carry.
		maps.DeleteFunc(suspects, func(table rank.Table, _ bool) bool {
			_, err := table.Find(b, now)
			return err == nil
		})
	} else if names, err = t.tableNames(ctx, b); err != nil {
		return nil, err
	}
	for name := range names {
		for _, w := range b.Windows {
			if strings.HasPrefix(name, w.Prefix()) && w.SlotOf(name).Rows(false).Name == name {
				suspects[tableOf(w.SlotOf(name))] = true
			}
		}
	}
	return suspects, nil
}

func tableOf(slot rank.Slot) rank.Table {
	table := rank.Table{Window: slot.Name, Segment: slot.Segment}
	if slot.HasPeriods() {
		table.Period = slot.Calendar.Label(slot.Calendar.At(slot.Period))
	}
	return table
}

// tableNames lists the tables of all a board's windows.
func (t *term) tableNames(ctx context.Context, b *rank.Board) (map[string]bool, error) {
	names := map[string]bool{}
	for shard := range b.Shards {
		query := store.Query{Op: store.List, Table: store.Table{Name: board.WindowPrefix}, Limit: batch.MaxCells}
		for more := true; more; {
			answers, err := t.host.Shard(b, shard).Read(ctx, query)
			if err != nil {
				return nil, err
			}
			for _, table := range answers[0].Rows {
				names[table.ID], query.ID = true, table.ID
			}
			more = len(answers[0].Rows) == query.Limit
		}
	}
	return names, nil
}

// rename changes names where they stand, which spares copying every period that a player is in.
func (t *term) rename(ctx context.Context, b *rank.Board, players map[string]bool) error {
	const playersAtOnce = 50
	byShard := map[int][]store.Query{}
	for player := range players {
		shard := b.ShardOf(player)
		byShard[shard] = append(byShard[shard], store.Query{Op: store.Get, Table: board.Profiles, ID: player})
	}
	for shard, all := range byShard {
		for queries := range slices.Chunk(all, playersAtOnce) {
			answers, err := t.host.Shard(b, shard).Read(ctx, queries...)
			if err != nil {
				return err
			}
			names := map[string]string{}
			for i, query := range queries {
				names[query.ID] = board.ParseProfile(answers[i].Value).Name
			}
			if err = t.db.rename(ctx, b.Name, names); err != nil {
				return err
			}
		}
	}
	return nil
}
