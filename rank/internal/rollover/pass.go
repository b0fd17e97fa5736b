package rollover

import (
	"context"
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// A pass advances the watermarks of a carried or summed window. It first raises Goal, so that
// every later write recomputes the rows that depend on it. It then scans the existing rows, best
// first, recomputes what depends on each, and finally raises Done.

const (
	cursorID = "cursor"

	// A step lists this many prefixes, and reads the first rows of this many tables.
	prefixesAtOnce = 8
	tablesAtOnce   = 32
)

// A cursor is the last row that a pass has handled. With no key, it is the last table that the pass has finished.
type cursor struct{ table, id, key string }

// Neither a table's name nor a player's id has the byte 0xff.
func (c cursor) record() string { return c.table + "\xff" + c.id + "\xff" + c.key }

func parseCursor(record string) cursor {
	fields := strings.SplitN(record, "\xff", 3)
	return cursor{fields[0], fields[1], fields[2]}
}

func (s *step) advance(ctx context.Context, watermarks board.Watermarks, savedCursor string, current int64) (worked bool, _ error) {
	if savedCursor == "" {
		return s.editWatermarks(ctx, watermarks.Done, savedCursor, func(marks *board.Watermarks) string {
			marks.Goal = max(marks.Goal, current)
			return cursor{}.record()
		})
	}
	at := parseCursor(savedCursor)
	prefixes := slices.DeleteFunc(s.sources(watermarks), func(prefix string) bool { return prefix+"\xfe" <= at.table })
	if len(prefixes) == 0 {
		return s.finishPass(ctx, watermarks, savedCursor)
	}
	ops, next, err := s.nextRows(ctx, watermarks, at, prefixes[:min(prefixesAtOnce, len(prefixes))])
	if err == nil {
		err = s.shard.Write(ctx, ops...)
	}
	if err != nil {
		return false, err
	}
	return s.editWatermarks(ctx, watermarks.Done, savedCursor, func(*board.Watermarks) string { return next.record() })
}

// sources returns, in order, the prefixes of the tables that have every player
// whose row the pass may change.
func (s *step) sources(marks board.Watermarks) []string {
	if s.Kind == board.Carried {
		return board.Slot{Window: s.Window, Period: marks.Done}.PeriodPrefixes()
	}
	prefixes := s.RowPrefixes()
	for _, period := range s.PeriodStarts(marks.Goal, len(s.Factors))[:len(s.Factors)] {
		if period >= marks.Done {
			prefixes = append(prefixes, board.Slot{Window: s.Source, Period: period}.PeriodPrefixes()...)
		}
	}
	slices.Sort(prefixes)
	return prefixes
}

// nextRows returns an op for each of the next rows of a pass, and the cursor after them.
func (s *step) nextRows(ctx context.Context, marks board.Watermarks, at cursor, prefixes []string) (ops []*batch.Op, next cursor, err error) {
	tables, next, limit := []string{at.table}, cursor{table: at.table}, rowsPerStep
	if at.key == "" {
		if tables, err = s.list(ctx, prefixes, at.table, tablesAtOnce); err != nil {
			return nil, at, err
		}
		next.table, limit = prefixes[len(prefixes)-1]+"\xfe", rowsPerStep/max(1, min(len(tables), tablesAtOnce))
		if len(tables) >= tablesAtOnce {
			tables, next.table = tables[:tablesAtOnce], tables[tablesAtOnce-1]
		}
	}

	queries, slots := make([]store.Query, len(tables)), make([]board.Slot, len(tables))
	for i, name := range tables {
		owner := s.Window
		if !strings.HasPrefix(name, s.Prefix()) {
			owner = s.Source
		}
		source := owner.SlotOf(name)
		queries[i] = store.Query{Op: store.Range, Table: source.Rows(false), Key: at.key, ID: at.id, Limit: limit}
		queries[i].Table.Name = name
		if slots[i] = (board.Slot{Window: s.Window, Segment: source.Segment}); s.Kind == board.Carried {
			slots[i].Period = s.Calendar.At(marks.Done).End
		}
	}
	answers, err := s.shard.Read(ctx, queries...)
	for i, answer := range answers {
		for _, row := range answer.Rows {
			ops = append(ops, s.op(row.ID, func(p *ledger.PlayerTx) { ledger.RecomputeRow(p, slots[i]) }))
		}
		if len(answer.Rows) == limit {
			last := answer.Rows[limit-1]
			return ops, cursor{tables[i], last.ID, last.Key}, err
		}
	}
	return ops, next, err
}

// list returns, for each prefix in turn, the first names that come after the given one.
func (s *step) list(ctx context.Context, prefixes []string, after string, limit int) (names []string, err error) {
	queries := make([]store.Query, len(prefixes))
	for i, prefix := range prefixes {
		queries[i] = store.Query{Op: store.List, Table: store.Table{Name: prefix}, ID: after, Limit: limit}
	}
	answers, err := s.shard.Read(ctx, queries...)
	for _, answer := range answers {
		for _, table := range answer.Rows {
			names = append(names, table.ID)
		}
	}
	return names, err
}

// finishPass raises Done. A carried window skips the periods that have no rows to carry.
func (s *step) finishPass(ctx context.Context, marks board.Watermarks, savedCursor string) (worked bool, _ error) {
	done := marks.Goal
	if s.Kind == board.Carried {
		period, found, err := s.firstPeriod(ctx, s.Window, s.Calendar.At(marks.Done).End)
		if err != nil {
			return false, err
		}
		if found {
			done = min(done, period)
		}
	}
	return s.editWatermarks(ctx, marks.Done, savedCursor, func(marks *board.Watermarks) string {
		marks.Done = done
		return ""
	})
}
