package transfer

import (
	"context"
	"io"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/transfer/sheet"
)

// Export writes a table's visible rows in order, with their ranks among themselves, and then its unranked players. Each player who
// is there throughout is in it once, as they stood at some instant of the call. It writes nothing until it has read them all.
func (f *Feature) Export(ctx context.Context, name string, table rank.Table, format sheet.Format, to io.Writer) error {
	if err := format.Check(); err != nil {
		return err
	}
	snapshot, err := rank.WithBoard(ctx, f.host, name, func(b *rank.Board) (*rank.Snapshot, error) {
		return f.host.Snapshot(ctx, b, table, rank.FullSpeed)
	})
	if err != nil {
		return err
	}
	defer snapshot.Close()
	l := &exportLine{slot: snapshot.Slot, now: f.host.Now()}
	out, err := sheet.NewWriter(to, format, columnsOf(snapshot)...)
	if err != nil {
		return err
	}
	defer out.Close()
	cell := l.cell
	err = snapshot.EachWithUnranked(ctx, l.now, func(entry rank.Entry, key string) error {
		l.advance(entry, key)
		return out.Write(cell)
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// columnsOf returns the columns that the rows need in order to import back into the same slot, in the same order.
func columnsOf(snapshot *rank.Snapshot) []sheet.Field {
	slot := snapshot.Slot
	hasExtras := slot.Board.KeepsAll() || snapshot.HasExtras()
	columns := []sheet.Field{sheet.Rank, sheet.Player, sheet.Score}
	add := func(column sheet.Field, needed bool) {
		if needed {
			columns = append(columns, column)
		}
	}
	add(sheet.Decayed, slot.Kind == rank.Decaying)
	for _, t := range slot.Board.Tiebreak {
		columns = append(columns, sheet.TiebreakHeading(t))
	}
	if slot.OfTeams {
		return append(columns, sheet.Members)
	}
	add(sheet.Played, slot.Board.KeepsAll())
	add(sheet.Status, hasExtras && slot.ListsUnranked())
	add(sheet.Details, hasExtras && slot.Board.PicksOne())
	add(sheet.At, isDated(slot))
	add(sheet.Segment, slot.Segment != "")
	add(sheet.Team, slot.Team != "")
	return append(columns, sheet.Name, sheet.Meta)
}
