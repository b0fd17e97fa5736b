package standings

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

// A Pace says how quickly a snapshot is read.
type Pace uint8

// InBackground makes small reads and pauses after each, because a score may have to wait for any read.
const (
	FullSpeed Pace = iota
	InBackground
)

const (
	// settleTimeout is how long a snapshot waits for a window's background work.
	settleTimeout = 20 * time.Second

	// snapshotTries is how often a snapshot is started while notices keep being lost.
	snapshotTries = 4
)

// unrankedMark goes before an unranked row's key in a snapshot. No ranked row's key starts so, or sorts after it.
const unrankedMark = "\xff\xff\xff\xff\xff\xff\xff\xff\xff"

var errNoticeLost = fault.Overloaded.New("the node lost track of the board's changes, so the export could lack a player; try again")

// A Snapshot has each visible row of a table once, ranked or not, with its profile and tally, on disk.
type Snapshot struct {
	Slot  board.Slot
	files []*runFile // one for each shard

	hasExtras atomic.Bool
}

// HasExtras reports whether any row has Extras.
func (s *Snapshot) HasExtras() bool { return s.hasExtras.Load() }

// Snapshot copies a table once it has settled. Each player who is in the
// table throughout is copied once, as they stood at some instant of the call.
func (r *Reader) Snapshot(ctx context.Context, b *board.Board, table Table, pace Pace) (*Snapshot, error) {
	for try := 1; ; try++ {
		s := &Snapshot{files: make([]*runFile, b.Shards)}
		err := s.fill(ctx, r, b, table, pace)
		if err == nil {
			return s, nil
		}
		if s.Close(); !errors.Is(err, errNoticeLost) || try == snapshotTries {
			return nil, err
		}
	}
}

func (s *Snapshot) fill(ctx context.Context, r *Reader, b *board.Board, table Table, pace Pace) (err error) {
	if s.Slot, err = table.Find(b, r.now()); err != nil {
		return err
	}
	if err = r.awaitSettled(ctx, b, table); err != nil { // after Find, or a period could begin in between
		return err
	}
	source := &r.begin(ctx, s.Slot, r.now()).Source
	if err = batch.Each(b.Shards, func(shard int) error { return s.copyShard(source, shard, pace) }); err != nil {
		return err
	}
	if s.Slot.HasPeriods() && s.Slot.Period < s.Slot.Oldest(r.now()) {
		return fault.NoPeriod.New("the period was dropped during the export: window %q keeps %d", s.Slot.Name, *s.Slot.Keep)
	}
	return nil
}

// awaitSettled waits until background work has nothing left to change in a table. Each read hurries that work.
func (r *Reader) awaitSettled(ctx context.Context, b *board.Board, table Table) error {
	for began, asked := time.Now(), r.now(); time.Since(began) < settleTimeout; wait.For(ctx, 50*time.Millisecond) {
		page, err := r.Page(ctx, b, &View{Table: table})
		if err != nil || !page.Settling {
			return err
		}
		if slot := page.ReadSet.Slot; slot.HasOutbox() { // which is never empty while scores keep coming
			if queued, err := r.hasQueued(ctx, slot, asked); !queued {
				return err
			}
		}
	}
	return fault.Overloaded.New("the window's rows are still being worked out; try again")
}

// copyShard writes the shard's pages as one sorted run, and each group of rows that were read again as another.
func (s *Snapshot) copyShard(source *Source, shard int, pace Pace) (err error) {
	file, err := newRunFile()
	if err != nil {
		return err
	}
	s.files[shard] = file
	write := func(rows []store.Row) error {
		if source.stale.Load() {
			return batch.ErrOutOfDate
		}
		if slices.ContainsFunc(rows, func(row store.Row) bool { return row.Extra != "" }) {
			s.hasExtras.Store(true)
		}
		return file.write(rows)
	}

	l := listing{shard: shard, table: s.Slot.Rows(false), slot: &s.Slot, cellsPerRead: batch.MaxCells, timeout: 2 * time.Second}
	pages := store.Query{Op: store.Range, Table: l.table, Limit: MaxLimit, With: board.Profiles.Name, Also: talliesOf(s.Slot).Name}
	if pace == InBackground {
		pages.Limit, l.pause = MaxLimit/4, 3*len(s.files) // all shards are read at once, and may be in one Redis
	}
	complete, err := l.run(source, func(read Part) error {
		for rows, err := range batch.Pages(pages, read) {
			if err = cmp.Or(err, write(rows)); err != nil {
				return err
			}
		}
		pages.Table, pages.Also = s.Slot.Unranked(), s.Slot.Tallies().Name
		for rows, err := range batch.Pages(pages, read) {
			marked := slices.Clone(rows) // the next page starts after the last of rows
			for i := range marked {
				marked[i].Key = unrankedMark + marked[i].Key
			}
			if err = cmp.Or(err, write(marked)); err != nil {
				return err
			}
		}
		return cmp.Or(write(nil), file.endRun()) // the last read may have been stale and empty
	}, file.addOutdated, func(rows []store.Row) error {
		slices.SortFunc(rows, store.Row.Compare)
		return cmp.Or(write(rows), file.endRun())
	})
	if err == nil && !complete {
		return errNoticeLost
	}
	return err
}

// Each calls visit with every ranked row in order, until it fails. An entry has its rank among the
// snapshot's rows and its score at the time now. The key is that of its row in the store.
func (s *Snapshot) Each(ctx context.Context, now time.Time, visit func(entry Entry, key string) error) error {
	return s.EachWithUnranked(ctx, now, func(entry Entry, key string) error {
		if entry.Rank == 0 {
			return nil
		}
		return visit(entry, key)
	})
}

// EachWithUnranked is Each, followed by the unranked players. Their Rank is 0.
func (s *Snapshot) EachWithUnranked(ctx context.Context, now time.Time, visit func(entry Entry, key string) error) error {
	var previous ranked
	before, ties := 0, s.Slot.Rows(false).Ties
	return mergeRuns(s.files, func(row store.Row) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if key, unranked := strings.CutPrefix(row.Key, unrankedMark); unranked {
			return visit(ranked{Row: row}.entry(s.Slot, now), key)
		}
		previous, before = previous.next(row, before, ties), before+1
		return visit(previous.entry(s.Slot, now), row.Key)
	})
}

// Close deletes the snapshot's files.
func (s *Snapshot) Close() {
	for _, file := range s.files {
		if file != nil {
			file.Close()
		}
	}
}
