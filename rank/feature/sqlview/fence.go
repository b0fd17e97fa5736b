package sqlview

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/sqlstore"
)

const (
	// pauseRatio is how many times longer than a transaction the pause after it is.
	// A busy database makes transactions slow, and so is left alone for longer.
	pauseRatio = 3

	// sqlTimeout ends a statement that waits for a user's lock, or for a server that is gone.
	sqlTimeout = 10 * time.Second
)

// syncRecords is the catalog's table that has a syncRecord under each board's name.
var syncRecords = rank.FeatureTable(store.Table{Name: "sqlview"})

// A syncRecord describes a board's last complete refresh.
type syncRecord struct {
	token        string // that it left in SQL
	began, ended int64  // in Unix milliseconds, or 0 if the board had nothing to copy
}

func (r syncRecord) encode() string { return fmt.Sprint(r.token, " ", r.began, " ", r.ended) }

func decodeSyncRecord(text string) (r syncRecord) {
	_, _ = fmt.Sscan(text, &r.token, &r.began, &r.ended) // written by encode, or empty
	return r
}

// matches reports whether SQL, which has the given token, is as the refresh left it.
func (r syncRecord) matches(token string) bool { return token != "" && token == r.token }

func (m *Mirror) updateCatalog(ctx context.Context, op func(*rank.Tx)) error {
	return m.host.Catalog().For(store.Upkeep).Update(ctx, func(tx *rank.Tx) error { op(tx); return nil })
}

func newToken() string { return rand.Text() }

// A writer changes one board's rows in SQL, for as long as the board has the writer's fencing token.
type writer struct {
	*Mirror
	board, token string
}

// newWriter reads a board's token, which may be another node's or none. Call replaceToken before writing.
func (m *Mirror) newWriter(ctx context.Context, board string) (*writer, error) {
	w := &writer{Mirror: m, board: board}
	return w, m.query(ctx, []any{&w.token}, func() {}, `SELECT stamp FROM rankcast_standings_boards WHERE board = $1`, board)
}

// replaceToken gives the board a new token, which shuts out every other writer.
func (w *writer) replaceToken(ctx context.Context) error {
	return w.transact(ctx, newToken(), func(*sqlstore.Tx) {})
}

func (w *writer) write(ctx context.Context, do func(*sqlstore.Tx)) error {
	return w.transact(ctx, w.token, do)
}

// transact sets the board's token and runs do, or returns rank.ErrContended if the token is not
// the writer's. The token's row stays locked until the commit, so no node can take over in between.
// A node runs one such transaction at a time, and pauses after each.
func (w *writer) transact(ctx context.Context, token string, do func(*sqlstore.Tx)) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	defer wait.Pace(ctx, pauseRatio)()
	ctx, cancel := context.WithTimeout(ctx, sqlTimeout)
	defer cancel()
	err := w.db.Write(ctx, func(tx *sqlstore.Tx) error {
		if w.token == "" {
			tx.Exec(`INSERT INTO rankcast_standings_boards VALUES ($1, '') ON CONFLICT (board) DO NOTHING`, w.board)
		}
		if tx.Exec(`UPDATE rankcast_standings_boards SET stamp = $3 WHERE board = $1 AND stamp = $2`, w.board, w.token, token) == 0 {
			return rank.ErrContended
		}
		do(tx)
		return nil
	})
	if err == nil {
		w.token = token
	}
	return err
}

// query scans each row of a query into fields, and calls row after each.
func (m *Mirror) query(ctx context.Context, fields []any, row func(), query string, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, sqlTimeout)
	defer cancel()
	return m.db.Each(ctx, fields, row, query, args...)
}
