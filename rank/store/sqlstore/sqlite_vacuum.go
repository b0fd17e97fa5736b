package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// vacuumDelay is the time from the deletion of erased data to the VACUUM, for a
// file of some size. Writes wait while the file is rewritten, so a large one is
// rewritten less often. The least delay lets the SQL standings drop their rows first.
func vacuumDelay(fileBytes int64) time.Duration {
	const bytesPerMinute = 2 << 20
	return min(max(time.Duration(fileBytes/bytesPerMinute)*time.Minute, 10*time.Minute), maxVacuumDelay)
}

const maxVacuumDelay = 24 * time.Hour

// vacuumIfDue rewrites a SQLite file some time after an erase, and tells whether it
// tried. SQLite zeroes the rows that it deletes, but not the copies that it left in
// unused space when it moved them. The schedule is in the file, so it survives a restart.
func (db *DB) vacuumIfDue(ctx context.Context, now time.Time) (tried bool, err error) {
	if db.dialect != SQLite {
		return false, nil
	}
	var erased bool
	var due, size int64
	reader, writer := db.reader(ctx), db.writer(ctx)
	if _, err := reader.first([]any{&erased, &due}, `SELECT erased, vacuum_at FROM rankcast_file`); err != nil {
		return false, err
	}
	// A time beyond the longest delay was set by a clock that was fast, and counts as due.
	if due == 0 && !erased || due > now.Unix() && due <= now.Add(maxVacuumDelay).Unix() {
		return false, nil
	}
	if _, err := reader.first([]any{&size}, `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`); err != nil {
		return false, err
	}
	next := now.Add(vacuumDelay(size)).Unix()
	if due == 0 {
		_, err = writer.exec(`UPDATE rankcast_file SET erased = FALSE, vacuum_at = $1 WHERE vacuum_at = 0`, next)
		return false, err
	}
	// Putting the time off keeps other nodes from doing the same, and sets the retry if this fails.
	if claimed, err := writer.exec(`UPDATE rankcast_file SET vacuum_at = $1 WHERE vacuum_at = $2`, next, due); !claimed {
		return false, err
	}
	if _, err := writer.exec(`VACUUM`); err != nil {
		return true, fmt.Errorf("rewrite the file to remove erased data, which takes twice its size in free space: %w", err)
	}
	_, err = writer.exec(`UPDATE rankcast_file SET vacuum_at = 0`)
	return true, err
}

// truncateWAL copies SQLite's log to the main file and truncates it: until then,
// either may have what was deleted. It reports whether that is done. Commits
// wait for it, so it gives up at once if a reader is in the way.
func (db *DB) truncateWAL(ctx context.Context) (done bool, err error) {
	if db.dialect != SQLite {
		return true, nil
	}
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	var busy bool
	if _, err = conn.ExecContext(ctx, `PRAGMA busy_timeout = 0`); err == nil {
		err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int))
	}
	_, failure := conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA busy_timeout = `+sqliteBusyTimeout)
	return err == nil && !busy, errors.Join(err, failure)
}
