package sqlview

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A mark is a row in one of these tables of a shard. Its key is when it was made, in Unix microseconds.
var (
	// dirtyTables has a mark for each table whose rows have changed, under the table's name in the store.
	// It also has the marks requestedID and everythingID.
	dirtyTables = rank.FeatureTable(store.Table{Name: "sqlview", Kind: store.Plain})

	// renamedPlayers has a mark for each player whose profile has changed. Erasing the player deletes it.
	renamedPlayers = rank.PerPlayer(store.Table{Name: "sqlview", Kind: store.Plain})

	markTables = []store.Table{dirtyTables, renamedPlayers}
)

const (
	// requestedID marks a shard that has asked for a refresh, so that further marks schedule nothing.
	requestedID = "!"

	// everythingID marks all of a board's tables, in place of any mark past maxMarks.
	everythingID = "*"
	maxMarks     = 100_000

	// marksAtOnce is how many marks one call to the store reads or deletes.
	marksAtOnce = 500
)

// markTable costs one cell if the table is already marked.
func markTable(p *rank.PlayerTx, slot rank.Slot) {
	if name := slot.Rows(false).Name; p.Get(dirtyTables, name) == "" {
		markFor(p, dirtyTables, name)
	}
}

func markPlayer(p *rank.PlayerTx) { markFor(p, renamedPlayers, p.ID) }

// markFor is addMark for a hook. On blanks every table seems unmarked and every name seems new, so it waits
// for the real values. A draft needs no marks, as every table is read when it replaces its board's standings.
func markFor(p *rank.PlayerTx, table store.Table, id string) {
	if !p.IsBlank() && !p.Board.IsDraft() {
		addMark(p.Tx, p.Now, table, id)
	}
}

// addMark adds a mark unless it is there, and asks for a refresh unless the shard has.
func addMark(tx *rank.Tx, now time.Time, table store.Table, id string) {
	add := func(table store.Table, id string) bool {
		return tx.Get(table, id) == "" && tx.Put(table, id, store.IntKey(now.UnixMicro()))
	}
	if tx.Ask(store.Query{Op: store.Size, Table: table}).Count >= maxMarks {
		table, id = dirtyTables, everythingID
	}
	if add(table, id) && add(dirtyTables, requestedID) {
		tx.Schedule(requestKind, "", now)
	}
}

func (m *Mirror) passOnRequest(ctx context.Context, task rank.Task) (time.Time, error) {
	return time.Time{}, m.schedule(ctx, task.Board.Name, m.host.Now())
}

func (m *Mirror) schedule(ctx context.Context, board string, due time.Time) error {
	return m.updateCatalog(ctx, func(tx *rank.Tx) { tx.Schedule(refreshKind, board, due) })
}

// oldestMark returns when the oldest of a board's marks was made, or the zero time if it has none.
func (m *Mirror) oldestMark(ctx context.Context, b *rank.Board) (oldest time.Time, _ error) {
	for shard := range b.Shards {
		answers, err := m.host.Shard(b, shard).Read(ctx,
			store.Query{Op: store.Range, Table: dirtyTables, Limit: 1}, store.Query{Op: store.Range, Table: renamedPlayers, Limit: 1})
		if err != nil {
			return oldest, err
		}
		for _, row := range slices.Concat(answers[0].Rows, answers[1].Rows) {
			oldest = rank.Earliest(oldest, time.UnixMicro(store.KeyInt(row.Key)))
		}
	}
	return oldest, nil
}

// shardMarks are the marks that were read from one shard.
type shardMarks struct {
	shard rank.Shard
	rows  map[store.Table][]store.Row
}

// readMarks first clears each shard's request, so that a mark which it misses asks for another refresh.
func (m *Mirror) readMarks(ctx context.Context, b *rank.Board) ([]shardMarks, error) {
	all := make([]shardMarks, b.Shards)
	return all, rank.EachShard(b, func(i int) error {
		shard := m.host.Shard(b, i).For(store.Upkeep)
		all[i] = shardMarks{shard, map[store.Table][]store.Row{}}
		if err := shard.Update(ctx, func(tx *rank.Tx) error { tx.Put(dirtyTables, requestedID, ""); return nil }); err != nil {
			return err
		}
		for _, table := range markTables {
			for rows, err := range shard.Pages(ctx, store.Query{Op: store.Range, Table: table, Limit: marksAtOnce}) {
				if err != nil {
					return err
				}
				all[i].rows[table] = append(all[i].rows[table], rows...)
			}
		}
		return nil
	})
}

// clear deletes the marks. It leaves any that another refresh has deleted and a write has made again.
func (s shardMarks) clear(ctx context.Context) error {
	for table, all := range s.rows {
		for rows := range slices.Chunk(all, marksAtOnce) {
			err := s.shard.Update(ctx, func(tx *rank.Tx) error {
				for _, row := range rows {
					if tx.Get(table, row.ID) == row.Key {
						tx.Put(table, row.ID, "")
					}
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s shardMarks) hasEverything() bool {
	return slices.ContainsFunc(s.rows[dirtyTables], func(row store.Row) bool { return row.ID == everythingID })
}

// addTables adds the shard's marked tables of visible rows, or all of them, to a set.
func (s shardMarks) addTables(ctx context.Context, b *rank.Board, tables map[rank.Table]bool, all bool) (err error) {
	var names []string
	for _, row := range s.rows[dirtyTables] {
		names = append(names, row.ID)
	}
	for _, window := range b.Windows {
		var listed []string
		if all {
			if listed, err = s.shard.Tables(ctx, window.Prefix()); err != nil {
				return err
			}
		}
		for _, name := range slices.Concat(names, listed) {
			if !strings.HasPrefix(name, window.Prefix()) {
				continue
			}
			if slot := window.SlotOf(name); name == slot.Rows(false).Name || name == slot.Unranked().Name {
				tables[tableOf(slot)] = true
			}
		}
	}
	return nil
}
