package transfer

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// settleTimeout is how long an export waits for a window's background work.
const settleTimeout = 20 * time.Second

// Export writes a table's visible rows in order, with their ranks among
// themselves. Whoever is there throughout is in it once, as they stood at some
// instant of the call. It writes nothing until it has read them all, so after
// store.ErrStale it can be called again.
func Export(ctx context.Context, h *rank.Host, b *rank.Board, table rank.Table, to io.Writer) (err error) {
	for range tries {
		if err = export(ctx, h, b, table, to); !errors.Is(err, errMissed) {
			break
		}
	}
	return err
}

// settle waits until a table's rows are worked out. Reading it hurries that on.
func settle(ctx context.Context, h *rank.Host, b *rank.Board, table rank.Table) error {
	for began := time.Now(); time.Since(began) < settleTimeout && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if page, err := h.Standings().Page(ctx, b, &rank.View{Table: table}); err != nil || !page.Settling {
			return err
		}
	}
	return rank.CodeOverloaded.New("the window's rows are still being worked out; try again")
}

func export(ctx context.Context, h *rank.Host, b *rank.Board, table rank.Table, to io.Writer) error {
	slot, err := table.Find(b, h.Now())
	if err == nil {
		err = settle(ctx, h, b, table) // after Find, or a period could begin in between
	}
	if err != nil {
		return err
	}
	rows, err := takeSnapshot(ctx, h, slot, flatOut)
	defer rows.close()
	if err != nil {
		return err
	}
	l := &line{slot: slot, now: h.Now()}
	if slot.HasPeriods() && slot.Period < slot.Oldest(l.now) {
		return rank.CodeNoPeriod.New("the period was dropped during the export: window %q keeps %d", slot.Name, *slot.Keep)
	}
	out, cell := sheet.NewWriter(to, columnsOf(slot)...), l.cell
	err = rows.each(func(row store.Row) error {
		if ctx.Err() != nil {
			return errCalledOff
		}
		l.advance(row)
		return out.Write(cell)
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// columnsOf returns what it takes for rows to import into the same slot, in the same order.
func columnsOf(slot rank.Slot) []sheet.Column {
	columns := []sheet.Column{sheet.Rank, sheet.Player, sheet.Score}
	add := func(column sheet.Column, needed bool) {
		if needed {
			columns = append(columns, column)
		}
	}
	add(sheet.Decayed, slot.Kind == board.Decaying)
	add(sheet.Tiebreak, slot.Board.Tiebreak != "")
	add(sheet.At, isDated(slot))
	add(sheet.Segment, slot.Segment != "")
	return append(columns, sheet.Name, sheet.Meta)
}
