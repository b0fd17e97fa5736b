package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

const bufferSize = 32 << 10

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
	host   *rank.Host
	slot   rank.Slot
	pace   pace
	copies []shardCopy
}

// A shardCopy is runs of rows in order: first the pages, and then each group of movers.
type shardCopy struct {
	file  Spool
	out   *msgp.Writer
	ends  []int64 // of the runs in the file
	moved movers
}

func (c *shardCopy) write(rows []store.Row) (err error) {
	for _, row := range rows {
		err = cmp.Or(err, c.out.WriteString(row.Key), c.out.WriteString(row.ID), c.out.WriteString(row.Record))
	}
	return err
}

func (c *shardCopy) endRun() error {
	if err := c.out.Flush(); err != nil {
		return err
	}
	contents, err := c.file.Contents()
	c.ends = append(c.ends, contents.Size())
	return err
}

// takeSnapshot returns errMissed if a notice was lost. Close the snapshot whatever the error.
func takeSnapshot(ctx context.Context, h *rank.Host, slot rank.Slot, p pace) (s *snapshot, err error) {
	s = &snapshot{host: h, slot: slot, pace: p}
	for range slot.Board.Shards {
		file, err := NewSpool()
		if err != nil {
			return s, err
		}
		s.copies = append(s.copies, shardCopy{file: file, out: msgp.NewWriterSize(file, bufferSize)})
	}
	return s, batch.Each(len(s.copies), func(shard int) (err error) {
		if s.copies[shard].moved, err = s.copyWatched(ctx, shard); err != nil {
			return err
		}
		return s.copyMovers(ctx, shard)
	})
}

// copyWatched copies a shard's pages, and returns who moved meanwhile.
func (s *snapshot) copyWatched(ctx context.Context, shard int) (none movers, _ error) {
	target := s.slot.Board.Target(shard)
	w := followMovers(s.host.ChangeFeed(), target.Shard, s.slot.Rows(false).Name)
	defer w.Stop()
	if _, err := w.Take(ctx, s.host.Shard(s.slot.Board, shard)); err != nil {
		return none, err
	}
	if changed, err := s.copyPages(ctx, shard); err != nil || !changed {
		return none, err
	}
	meanwhile, err := w.Take(ctx, s.host.Shard(s.slot.Board, shard))
	switch {
	case err != nil:
		return none, err
	case ctx.Err() != nil:
		return none, errCalledOff
	case !meanwhile.Whole:
		return none, errMissed
	}
	return meanwhile.Heard, nil
}

func (s *snapshot) close() {
	for _, c := range s.copies {
		c.file.Close()
	}
}

// rests paces the reads of one shard. All are read at once, and may be in one Redis.
func (s *snapshot) rests(ctx context.Context) func() {
	return wait.Pace(ctx, s.pace.rest*len(s.copies))
}

// copyPages reports whether the shard changed between the first page and the last.
func (s *snapshot) copyPages(ctx context.Context, shard int) (changed bool, err error) {
	var first store.Position
	c := &s.copies[shard]
	query := store.Query{Op: store.Range, Table: s.slot.Rows(false), Limit: s.pace.rows, With: board.Profiles.Name}
	for rest := s.rests(ctx); ctx.Err() == nil; rest() {
		answers, head, err := s.host.Shard(s.slot.Board, shard).ReadOrStale(ctx, query)
		if err == nil && head.Stale {
			err = batch.ErrOutOfDate
		}
		last := head.Position
		if err != nil {
			return false, err
		}
		rows := answers[0].Rows
		if first = cmp.Or(first, last); len(rows) < query.Limit {
			return first != last, errors.Join(c.write(rows), c.endRun())
		}
		if err = c.write(rows); err != nil {
			return false, err
		}
		query.Key, query.ID = rows[len(rows)-1].Key, rows[len(rows)-1].ID
	}
	return false, errCalledOff
}

func (s *snapshot) copyMovers(ctx context.Context, shard int) (err error) {
	c, rest := &s.copies[shard], s.rests(ctx)
	var rows []store.Row
	for group := range c.moved.byGroup() {
		rows = rows[:0]
		for players := range slices.Chunk(group, batch.MaxCells/2) {
			if ctx.Err() != nil {
				return errCalledOff
			}
			if rows, err = s.appendRows(ctx, rows, shard, players); err != nil {
				return err
			}
			rest()
		}
		slices.SortFunc(rows, store.Row.Compare)
		if err = errors.Join(c.write(rows), c.endRun()); err != nil {
			return err
		}
	}
	return nil
}

// appendRows adds the rows of those players who have one.
func (s *snapshot) appendRows(ctx context.Context, rows []store.Row, shard int, players []string) ([]store.Row, error) {
	var queries []store.Query
	for _, table := range []store.Table{s.slot.Rows(false), board.Profiles} {
		for _, player := range players {
			queries = append(queries, store.Query{Op: store.Get, Table: table, ID: player})
		}
	}
	answers, err := s.host.Shard(s.slot.Board, shard).Read(ctx, queries...)
	if err != nil {
		return nil, err
	}
	for i, player := range players {
		if key := answers[i].Value; key != "" {
			rows = append(rows, store.Row{Key: key, ID: player, Record: answers[len(players)+i].Value})
		}
	}
	return rows, nil
}
