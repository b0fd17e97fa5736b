package sqlview

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/wait"
)

// A generation is one copy of one table.
type generation struct {
	id    int64
	board string
	rank.Table
	asOf   time.Time
	digest string
}

// copyTable makes a table's rows in SQL what they are in the store. If the table
// is still settling it does nothing, and returns the store's name for it.
func (t *term) copyTable(ctx context.Context, b *rank.Board, table rank.Table) (settling string, err error) {
	g := &generation{id: rand.Int64(), board: b.Name, Table: table, asOf: t.host.Now()}
	slot, err := table.Find(b, g.asOf)
	if rank.HasCode(err, rank.CodeNoWindow, rank.CodeNoPeriod, rank.CodeInvalid) || err == nil && tableOf(slot) != table {
		return "", t.db.withdraw(ctx, g) // the window is gone, or no longer has the period
	} else if err != nil {
		return "", err
	}
	page, err := t.host.Standings().Page(ctx, b, &rank.View{Table: table, Limit: rank.MaxLimit})
	switch {
	case err != nil:
		return "", err
	case page.Stale:
		return "", batch.ErrOutOfDate
	case page.Settling:
		return slot.Rows(false).Name, nil
	case len(page.Entries) == 0:
		return "", t.db.withdraw(ctx, g)
	case page.Next != "":
		// A cursor alone would miss each player who rose past it.
		return "", transfer.WithEntries(ctx, t.host, slot, g.asOf, func(entries transfer.Entries) error { return t.write(ctx, g, entries) })
	}
	return "", t.write(ctx, g, func(visit func(rank.Entry) error) error {
		for _, entry := range page.Entries {
			if err := visit(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

// write fills a generation and shows it, unless the one that is shown has the same rows.
func (t *term) write(ctx context.Context, g *generation, entries transfer.Entries) error {
	hash, rows, rest := sha256.New(), 0, wait.Pace(ctx, restRatio)
	err := entries(func(e rank.Entry) error {
		if rows++; rows%pageRows == 0 {
			rest()
		}
		_, err := fmt.Fprintf(hash, "%d\t%s\t%s\t%s\t%s\n", e.Rank, e.Player, e.Score, e.Tiebreak, e.Name) // none holds a control character
		return err
	})
	if err != nil {
		return err
	}
	g.digest = hex.EncodeToString(hash.Sum(nil))
	if same, err := t.db.shows(ctx, g); err != nil || same {
		return err
	}

	page := make([]rank.Entry, 0, pageRows)
	err = entries(func(e rank.Entry) (err error) {
		if len(page) == pageRows {
			err, page = t.db.fill(ctx, g, page, false), page[:0]
		}
		page = append(page, e)
		return err
	})
	if err != nil {
		return err
	}
	if err = t.db.fill(ctx, g, page, true); err != nil {
		return err
	}
	return t.db.sweep(ctx, g.board)
}
