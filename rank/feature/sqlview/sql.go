package sqlview

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

// pageRows is how many rows a step adds or deletes. On SQLite, scores wait for it.
const pageRows = 500

const (
	// isShown picks a table's generation, by the arguments that key returns.
	isShown = `shown AND board = $1 AND window_name = $2 AND period = $3 AND segment = $4`
	hide    = `UPDATE rankcast_standings_generations SET shown = FALSE WHERE `

	// A time in this form suits PostgreSQL, SQLite's date functions, and sorting as text.
	timeLayout = "2006-01-02T15:04:05.000Z"
)

// A page of rows goes as one JSON argument, so that the statement is always the same.
var insertRows = map[sqlstore.Dialect]string{
	sqlstore.PostgreSQL: `INSERT INTO rankcast_standings_rows
		SELECT $1::bigint, (value->>0)::bigint, value->>1, (value->>2)::numeric, NULLIF(value->>3, '')::bigint, value->>4
		FROM jsonb_array_elements($2::text::jsonb)`,
	sqlstore.SQLite: `INSERT INTO rankcast_standings_rows
		SELECT $1, value->>0, value->>1, value->>2, NULLIF(value->>3, ''), value->>4 FROM json_each($2)`,
}

var deleteRows = map[sqlstore.Dialect]string{
	sqlstore.PostgreSQL: `DELETE FROM rankcast_standings_rows WHERE ctid = ANY(ARRAY(
		SELECT ctid FROM rankcast_standings_rows WHERE generation = $1 ORDER BY rank LIMIT $2))`,
	sqlstore.SQLite: `DELETE FROM rankcast_standings_rows WHERE rowid IN (
		SELECT rowid FROM rankcast_standings_rows WHERE generation = $1 LIMIT $2)`,
}

// Clear empties the view, which would otherwise keep players who are erased later. No mirror may be running.
func Clear(ctx context.Context, database Database) error {
	pool, _ := database.SQL()
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // has nothing to add to the error that caused it
	t := &txn{ctx: ctx, tx: tx}
	t.exec(`DELETE FROM rankcast_standings_boards`)
	t.exec(`DELETE FROM rankcast_standings_generations`)
	if t.exec(`DELETE FROM rankcast_standings_rows`); t.err != nil {
		return t.err
	}
	return tx.Commit()
}

func (g *generation) key(more ...any) []any {
	return append([]any{g.board, g.Window, g.Period, g.Segment}, more...)
}

// stamps returns every board that may have rows, with its stamp.
func (db *tables) stamps(ctx context.Context) (map[string]string, error) {
	var board, stamp string
	stamps := map[string]string{}
	return stamps, db.each(ctx, []any{&board, &stamp}, func() { stamps[board] = stamp }, `SELECT board, stamp FROM rankcast_standings_boards`)
}

func (db *tables) setStamp(ctx context.Context, board, stamp string) error {
	return db.step(ctx, func(t *txn) {
		t.exec(`INSERT INTO rankcast_standings_boards VALUES ($1, $2) ON CONFLICT (board) DO UPDATE SET stamp = excluded.stamp`, board, stamp)
	})
}

// shown returns a board's tables that are in the view.
func (db *tables) shown(ctx context.Context, board string) (map[rank.Table]bool, error) {
	var table rank.Table
	shown := map[rank.Table]bool{}
	return shown, db.each(ctx, []any{&table.Window, &table.Period, &table.Segment}, func() { shown[table] = true },
		`SELECT window_name, period, segment FROM rankcast_standings_generations WHERE shown AND board = $1`, board)
}

// shows reports whether the view already has a generation's rows.
func (db *tables) shows(ctx context.Context, g *generation) (same bool, err error) {
	err = db.each(ctx, []any{&same}, func() {}, `SELECT digest = $5 FROM rankcast_standings_generations WHERE `+isShown, g.key(g.digest)...)
	return same, err
}

// fill adds rows to a generation. With the last, it takes the place of the one that was shown.
func (db *tables) fill(ctx context.Context, g *generation, entries []rank.Entry, last bool) error {
	rows := make([][5]any, len(entries))
	for i, e := range entries {
		rows[i] = [5]any{e.Rank, e.Player, string(e.Score), string(e.Tiebreak), e.Name}
	}
	page, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	return db.step(ctx, func(t *txn) {
		t.exec(`INSERT INTO rankcast_standings_generations (board, window_name, period, segment, generation, as_of, digest, shown)
			VALUES ($1, $2, $3, $4, $5, $6, $7, FALSE) ON CONFLICT (generation) DO NOTHING`, g.key(g.id, g.asOf.UTC().Format(timeLayout), g.digest)...)
		t.exec(insertRows[db.dialect], g.id, string(page))
		if last {
			t.exec(hide+isShown, g.key()...)
			t.exec(`UPDATE rankcast_standings_generations SET shown = TRUE WHERE generation = $1`, g.id)
		}
	})
}

// withdraw takes a generation's table out of the view, with nothing in its place.
func (db *tables) withdraw(ctx context.Context, g *generation) error {
	if err := db.step(ctx, func(t *txn) { t.exec(hide+isShown, g.key()...) }); err != nil {
		return err
	}
	return db.sweep(ctx, g.board)
}

// forget takes a whole board out of the view at once, and then deletes it.
func (db *tables) forget(ctx context.Context, board string) error {
	err := db.step(ctx, func(t *txn) {
		t.exec(hide+`shown AND board = $1`, board)
		t.exec(`UPDATE rankcast_standings_boards SET stamp = '' WHERE board = $1`, board)
	})
	if err != nil {
		return err
	}
	if err = db.sweep(ctx, board); err != nil {
		return err
	}
	return db.step(ctx, func(t *txn) { t.exec(`DELETE FROM rankcast_standings_boards WHERE board = $1`, board) })
}

// sweep deletes a board's generations that are not shown. None may be being filled.
func (db *tables) sweep(ctx context.Context, board string) error {
	var id int64
	var ids []int64
	err := db.each(ctx, []any{&id}, func() { ids = append(ids, id) },
		`SELECT generation FROM rankcast_standings_generations WHERE NOT shown AND board = $1`, board)
	for err == nil && len(ids) > 0 {
		err = db.step(ctx, func(t *txn) {
			if t.exec(deleteRows[db.dialect], ids[0], pageRows) < pageRows {
				t.exec(`DELETE FROM rankcast_standings_generations WHERE generation = $1`, ids[0])
				ids = ids[1:]
			}
		})
	}
	return err
}

// rename sets players' names in all a board's tables, whose digests then no longer hold.
func (db *tables) rename(ctx context.Context, board string, names map[string]string) error {
	return db.step(ctx, func(t *txn) {
		for player, name := range names {
			if t.exec(`UPDATE rankcast_standings_generations SET digest = '' WHERE board = $1 AND generation IN (
				SELECT generation FROM rankcast_standings_rows WHERE player = $2 AND name <> $3)`, board, player, name) > 0 {
				t.exec(`UPDATE rankcast_standings_rows SET name = $3 WHERE player = $2 AND name <> $3 AND generation IN (
					SELECT generation FROM rankcast_standings_generations WHERE shown AND board = $1)`, board, player, name)
			}
		}
	})
}
