package rank

import (
	"context"

	"github.com/rankcast/rankcast/rank/internal/standings"
	"github.com/rankcast/rankcast/rank/internal/tempfile"
)

type (
	// A Snapshot is a copy on disk of a table's visible rows. Slot says which table. Each(ctx, now, visit)
	// goes through the rows in order, as often as you like, and Close deletes them.
	Snapshot = standings.Snapshot

	// A Pace says how quickly a Snapshot is read.
	Pace = standings.Pace

	// A TempFile is an *os.File that Close deletes. Contents reads what has been written.
	TempFile = tempfile.File
)

// The paces.
const (
	FullSpeed    = standings.FullSpeed
	InBackground = standings.InBackground // small reads with pauses between them, which leave the store to others
)

// Snapshot reads a whole table while scores go on arriving. Each player who is in the table throughout
// is in the snapshot once, as they stood at some instant of the call. Paging with a cursor cannot promise that.
// It first waits up to 20 seconds for a table that is settling. Close the snapshot when you are done.
func (h *Host) Snapshot(ctx context.Context, b *Board, table Table, pace Pace) (*Snapshot, error) {
	return h.standings.Snapshot(ctx, b, table, pace)
}

// NewTempFile returns an empty file, for what may be too large for memory.
func NewTempFile() (TempFile, error) { return tempfile.New() }
