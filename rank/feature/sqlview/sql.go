package sqlview

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

// pageRows is how many rows a transaction adds or deletes. On SQLite, scores wait for it.
const pageRows = 500

const (
	// shownTable picks the generation that is shown of a table, by the arguments that key returns.
	shownTable = `shown AND board = $1 AND window_name = $2 AND period = $3 AND segment = $4`
	hide       = `UPDATE rankcast_standings_generations SET shown = FALSE WHERE `
)

// Clear empties the view, which would otherwise keep players who are erased later. No mirror may be running.
func Clear(ctx context.Context, db *sqlstore.DB) error {
	return db.Write(ctx, func(tx *sqlstore.Tx) error {
		tx.Exec(`DELETE FROM rankcast_standings_boards`)
		tx.Exec(`DELETE FROM rankcast_standings_generations`)
		tx.Exec(`DELETE FROM rankcast_standings_rows`)
		return nil
	})
}

// boardsInSQL returns the name of every board that may have rows.
func (m *Mirror) boardsInSQL(ctx context.Context) (map[string]bool, error) {
	var name string
	names := map[string]bool{}
	return names, m.query(ctx, []any{&name}, func() { names[name] = true }, `SELECT board FROM rankcast_standings_boards WHERE board <> $1`, heartbeatName)
}

func (w *writer) key(table rank.Table, more ...any) []any {
	return append([]any{w.board, table.Window, table.Period, table.Segment}, more...)
}

// shownTables returns the board's tables that are in the view.
func (w *writer) shownTables(ctx context.Context) (tables []rank.Table, err error) {
	var table rank.Table
	err = w.query(ctx, []any{&table.Window, &table.Period, &table.Segment}, func() { tables = append(tables, table) },
		`SELECT window_name, period, segment FROM rankcast_standings_generations WHERE shown AND board = $1`, w.board)
	return tables, err
}

// isShown reports whether the view already has the same rows as a generation.
func (w *writer) isShown(ctx context.Context, g *generation) (same bool, err error) {
	err = w.query(ctx, []any{&same}, func() {}, `SELECT digest = $5 FROM rankcast_standings_generations WHERE `+shownTable, w.key(g.Table, g.digest)...)
	return same, err
}

// columnsOf returns the values that insertPage takes for a row.
func columnsOf(e *rank.Entry) [9]any {
	tiebreak, tiebreaks := string(e.Tiebreak), ""
	if strings.HasPrefix(tiebreak, "[") {
		tiebreak, tiebreaks = "", tiebreak
	}
	var played any
	if e.Played != nil {
		played = *e.Played
	}
	return [...]any{e.Rank, e.Player, string(e.Score), tiebreak, e.Name, tiebreaks, played, e.Status, string(e.Details)}
}

// insertRows adds rows to a generation. With the last rows, it takes the place of the one that was shown.
func (w *writer) insertRows(ctx context.Context, g *generation, entries []rank.Entry, last bool) error {
	rows := make([][9]any, len(entries))
	for i, e := range entries {
		rows[i] = columnsOf(&e)
	}
	page, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	return w.write(ctx, func(tx *sqlstore.Tx) {
		tx.Exec(`INSERT INTO rankcast_standings_generations (board, window_name, period, segment, generation, as_of, digest, shown)
			VALUES ($1, $2, $3, $4, $5, $6, $7, FALSE) ON CONFLICT (generation) DO NOTHING`, w.key(g.Table, g.id, g.asOf.UTC().Format(w.dialect().timeLayout), g.digest)...)
		tx.Exec(w.dialect().insertPage, g.id, string(page))
		if last {
			tx.Exec(hide+shownTable, w.key(g.Table)...)
			tx.Exec(`UPDATE rankcast_standings_generations SET shown = TRUE WHERE generation = $1`, g.id)
		}
	})
}

// deleteTable takes a table out of the view at once, and then deletes its rows.
func (w *writer) deleteTable(ctx context.Context, table rank.Table) error {
	if err := w.write(ctx, func(tx *sqlstore.Tx) { tx.Exec(hide+shownTable, w.key(table)...) }); err != nil {
		return err
	}
	return w.deleteUnshown(ctx)
}

// deleteBoard takes the whole board out of the view at once, and then deletes its rows and its token.
func (w *writer) deleteBoard(ctx context.Context) error {
	if err := w.transact(ctx, newToken(), func(tx *sqlstore.Tx) { tx.Exec(hide+`shown AND board = $1`, w.board) }); err != nil {
		return err
	}
	if err := w.deleteUnshown(ctx); err != nil {
		return err
	}
	return w.write(ctx, func(tx *sqlstore.Tx) { tx.Exec(`DELETE FROM rankcast_standings_boards WHERE board = $1`, w.board) })
}

// deleteUnshown deletes the board's generations that are not shown. The writer must not be filling one.
func (w *writer) deleteUnshown(ctx context.Context) error {
	var id int64
	var ids []int64
	err := w.query(ctx, []any{&id}, func() { ids = append(ids, id) },
		`SELECT generation FROM rankcast_standings_generations WHERE NOT shown AND board = $1`, w.board)
	for err == nil && len(ids) > 0 {
		err = w.write(ctx, func(tx *sqlstore.Tx) {
			if tx.DeleteSome("rankcast_standings_rows", pageRows, `generation = $1 ORDER BY "rank"`, ids[0]) < pageRows {
				tx.Exec(`DELETE FROM rankcast_standings_generations WHERE generation = $1`, ids[0])
				ids = ids[1:]
			}
		})
	}
	return err
}

// setName sets a player's name in all the board's tables, and clears the digests of those that it changes.
func (w *writer) setName(tx *sqlstore.Tx, player, name string) {
	for _, statement := range w.dialect().setName {
		if tx.Exec(statement, w.board, player, name) == 0 {
			return
		}
	}
}
