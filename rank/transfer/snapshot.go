package transfer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/wait"
)

// A pace is how many rows a read asks for, and how many times as long it then rests.
type pace struct{ rows, rest int }

var (
	flatOut = pace{rows: 1000}

	// A score makes several calls to the store, and each may have to wait for a page.
	inBackground = pace{rows: 250, rest: 3}
)

// A snapshot has each row of a table once, with its profile.
//
// Paging through a live table would miss a row that rises past the page, and
// repeat one that falls. So the pages go to disk while the board's notices say
// who moved, and then the rows of those players are read again and merged in.
type snapshot struct {
	engine *rank.Engine
	slot   board.Slot
	pace   pace
	copies []shardCopy
}

type shardCopy struct {
	pages  Spool
	moved  map[string]bool
	movers []store.Row // in order
}

// takeSnapshot returns errMissed if a notice was lost. Close the snapshot whatever the error.
func takeSnapshot(ctx context.Context, e *rank.Engine, slot board.Slot, p pace) (s *snapshot, err error) {
	s = &snapshot{engine: e, slot: slot, pace: p}
	for range slot.Board.Shards {
		pages, err := NewSpool()
		if err != nil {
			return s, err
		}
		s.copies = append(s.copies, shardCopy{pages: pages})
	}
	w := watch(e.Witness, slot)
	defer w.Stop()
	return s, batch.Each(len(s.copies), func(shard int) error { return s.copyShard(ctx, w, shard) })
}

func (s *snapshot) copyShard(ctx context.Context, w *witness, shard int) error {
	target := s.slot.Board.Target(shard)
	if _, err := w.Take(ctx, s.engine.Merger, target); err != nil {
		return err
	}
	if changed, err := s.copyPages(ctx, shard); err != nil || !changed {
		return err
	}
	meanwhile, err := w.Take(ctx, s.engine.Merger, target)
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return errCalledOff
	case !meanwhile.Whole:
		return errMissed
	}
	s.copies[shard].moved = meanwhile.Heard
	return s.readMovers(ctx, shard)
}

func (s *snapshot) close() {
	for _, c := range s.copies {
		c.pages.Close()
	}
}

// rests paces the reads of one shard. All are read at once, and may be in one Redis.
func (s *snapshot) rests(ctx context.Context) func() {
	return wait.Pace(ctx, s.pace.rest*len(s.copies))
}

// copyPages reports whether the shard changed between the first page and the last.
func (s *snapshot) copyPages(ctx context.Context, shard int) (changed bool, err error) {
	var first store.Position
	out := msgp.NewWriterSize(s.copies[shard].pages, 32<<10)
	query := store.Query{Op: store.Range, Table: s.slot.Rows(false), Limit: s.pace.rows, With: board.Profiles.Name}
	for rest := s.rests(ctx); ctx.Err() == nil; rest() {
		answers, last, err := s.engine.Merger.ReadCurrent(s.slot.Board.Target(shard), query)
		if err != nil {
			return false, err
		}
		first = cmp.Or(first, last)
		for _, row := range answers[0].Rows {
			if err = errors.Join(out.WriteString(row.Key), out.WriteString(row.ID), out.WriteString(row.Record)); err != nil {
				return false, err
			}
			query.Key, query.ID = row.Key, row.ID
		}
		if len(answers[0].Rows) < query.Limit {
			return first != last, out.Flush()
		}
	}
	return false, errCalledOff
}

func (s *snapshot) readMovers(ctx context.Context, shard int) error {
	c, rest := &s.copies[shard], s.rests(ctx)
	for players := range slices.Chunk(slices.Collect(maps.Keys(c.moved)), batch.MaxCells/2) {
		var queries []store.Query
		for _, table := range []store.Table{s.slot.Rows(false), board.Profiles} {
			for _, player := range players {
				queries = append(queries, store.Query{Op: store.Get, Table: table, ID: player})
			}
		}
		answers, _, err := s.engine.Merger.ReadCurrent(s.slot.Board.Target(shard), queries...)
		if err != nil {
			return err
		}
		for i, player := range players {
			if key := answers[i].Value; key != "" {
				c.movers = append(c.movers, store.Row{Key: key, ID: player, Record: answers[len(players)+i].Value})
			}
		}
		rest()
	}
	slices.SortFunc(c.movers, store.Row.Compare)
	return nil
}
