package sqlview

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

// A generation is one copy of one table.
type generation struct {
	id int64
	rank.Table
	asOf   time.Time
	digest string
}

func tableOf(slot rank.Slot) rank.Table {
	table := rank.Table{Window: slot.Name, Segment: slot.Segment}
	if slot.HasPeriods() {
		table.Period = slot.Calendar.Label(slot.Calendar.At(slot.Period))
	}
	return table
}

// findTable returns a table's slot, unless its window is gone or does not have its period.
func findTable(b *rank.Board, table rank.Table, now time.Time) (slot rank.Slot, exists bool) {
	slot, err := table.Find(b, now)
	return slot, err == nil && tableOf(slot) == table
}

// copyTable makes a table's rows in SQL what they are in the store. If the table is settling, it only marks it again.
func (w *writer) copyTable(ctx context.Context, b *rank.Board, table rank.Table) error {
	g := &generation{id: rand.Int64(), Table: table, asOf: w.host.Now()}
	slot, exists := findTable(b, table, g.asOf)
	if !exists {
		return w.deleteTable(ctx, table)
	}
	// Only a snapshot reads both ranked and unranked rows with each player once. This view has just a total.
	unranked, err := w.host.Standings().Page(ctx, b, &rank.View{Table: table, Unranked: true})
	if err != nil {
		return err
	}
	page, err := w.host.Standings().Page(ctx, b, &rank.View{Table: table, Limit: rank.MaxLimit})
	switch {
	case err != nil:
		return err
	case page.Stale || unranked.Stale:
		return rank.CodeUnavailable.New("the store is out of reach")
	case page.Settling:
		return w.host.Shard(b, 0).For(store.Upkeep).Update(ctx, func(tx *rank.Tx) error {
			addMark(tx, g.asOf, dirtyTables, slot.Rows(false).Name)
			return nil
		})
	case unranked.Total > 0:
	case len(page.Entries) == 0:
		return w.deleteTable(ctx, table)
	case page.Next == "":
		return w.writeGeneration(ctx, g, func(visit visitor) (err error) {
			for i := 0; i < len(page.Entries) && err == nil; i++ {
				err = visit(page.Entries[i], "")
			}
			return err
		})
	}
	snapshot, err := w.host.Snapshot(ctx, b, table, rank.InBackground)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return w.writeGeneration(ctx, g, func(visit visitor) error { return snapshot.EachWithUnranked(ctx, g.asOf, visit) })
}

type visitor = func(entry rank.Entry, key string) error

// writeGeneration fills a generation and shows it, unless the one that is shown has the same rows.
func (w *writer) writeGeneration(ctx context.Context, g *generation, entries func(visitor) error) error {
	hash, rows, pause := sha256.New(), 0, wait.Pace(ctx, pauseRatio)
	err := entries(func(e rank.Entry, _ string) error {
		if rows++; rows%pageRows == 0 {
			pause()
		}
		_, err := fmt.Fprintf(hash, "%#v\n", columnsOf(&e))
		return err
	})
	if err != nil {
		return err
	}
	g.digest = hex.EncodeToString(hash.Sum(nil))
	if same, err := w.isShown(ctx, g); err != nil || same {
		return err
	}

	page := make([]rank.Entry, 0, pageRows)
	err = entries(func(e rank.Entry, _ string) (err error) {
		if len(page) == pageRows {
			err, page = w.insertRows(ctx, g, page, false), page[:0]
		}
		page = append(page, e)
		return err
	})
	if err != nil {
		return err
	}
	if err = w.insertRows(ctx, g, page, true); err != nil {
		return err
	}
	return w.deleteUnshown(ctx)
}

// copyNames changes some players' names in place, which spares copying every period that they are in.
func (w *writer) copyNames(ctx context.Context, shard rank.Shard, marks []store.Row) error {
	players := make([]string, len(marks))
	for i, mark := range marks {
		players[i] = mark.ID
	}
	names, err := w.host.Names(ctx, shard, players...)
	if err != nil {
		return err
	}
	return w.write(ctx, func(tx *sqlstore.Tx) {
		for i, player := range players {
			w.setName(tx, player, names[i])
		}
	})
}
