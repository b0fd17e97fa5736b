package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// vacuumDelay is the time from the deletion of erased data to the VACUUM. Writes wait during a VACUUM,
// so a larger file gets one less often. The shortest delay lets the SQL view drop its rows first.
func vacuumDelay(fileBytes int64) time.Duration {
	const bytesPerMinute = 2 << 20
	return min(max(time.Duration(fileBytes/bytesPerMinute)*time.Minute, 10*time.Minute), maxVacuumDelay)
}

const maxVacuumDelay = 24 * time.Hour

// vacuumIfDue rewrites a SQLite file some time after an erase, and reports whether it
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
	// Postponing the time keeps other nodes from vacuuming too, and schedules a retry in case this fails.
	if claimed, err := writer.exec(`UPDATE rankcast_file SET vacuum_at = $1 WHERE vacuum_at = $2`, next, due); !claimed {
		return false, err
	}
	if _, err := writer.exec(`VACUUM`); err != nil {
		return true, fmt.Errorf("rewrite the file to remove erased data, which takes twice its size in free space: %w", err)
	}
	_, err = writer.exec(`UPDATE rankcast_file SET vacuum_at = 0`)
	return true, err
}

// truncateWAL copies SQLite's log to the main file and truncates it. Until then, either file may hold deleted
// data. Commits wait for it, so it gives up at once if a reader is in the way, and reports whether it finished.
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
