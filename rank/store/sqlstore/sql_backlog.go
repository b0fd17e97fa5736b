package sqlstore

import (
	"context"
	"database/sql"
)

// Backlog measures the journal that is not yet folded into pages, in the database that a store's SQL method returns.
func Backlog(ctx context.Context, pool *sql.DB) (entries, bytes int64, err error) {
	err = pool.QueryRowContext(ctx, `SELECT COALESCE(SUM(version - folded), 0), COALESCE(SUM(journal_bytes), 0)
		FROM rankcast_shards WHERE name IS NOT NULL`).Scan(&entries, &bytes)
	return entries, bytes, err
}
