package sqlstore

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	sqlite3 "modernc.org/sqlite/lib"
)

// storedShards is like liveShards, for a database of any layout, and reports whether it has checksums. A
// damaged layout number cannot turn those off, because the columns have other names in a layout without them.
func (t *Tx) storedShards() (shards []shardRow, checked bool, err error) {
	version, _, err := t.layout()
	if err == nil {
		shards, err = t.liveShards()
	}
	for i := range shards {
		shards[i].noChecksums = version < checksumLayout
	}
	return shards, version >= checksumLayout, err
}

// checkStructure finds damage that reading the shards would miss: rows that belong to no shard, and
// faults in SQLite's trees, indexes and free list, which a later write could spread.
func (t *Tx) checkStructure() error {
	if t.db.dialect == SQLite {
		var finding string
		if _, err := t.first([]any{&finding}, `PRAGMA integrity_check(1)`); err != nil {
			return err
		}
		if finding != "ok" {
			return damaged("SQLite's integrity check says %q", strings.TrimPrefix(finding, "*** in database main ***\n"))
		}
	}
	for _, table := range []string{"rankcast_pages", "rankcast_journal"} {
		var id int64
		found, err := t.first([]any{&id}, `SELECT shard FROM `+table+` WHERE NOT EXISTS (SELECT 1 FROM rankcast_shards WHERE id = shard) LIMIT 1`)
		if err != nil {
			return err
		}
		if found {
			return damaged("%s has rows of shard %d, which is missing from rankcast_shards", table, id)
		}
	}
	return nil
}

// commits counts every entry and every destruction that a SQLite file has ever saved. The count
// includes shards whose rows are deleted only if the file has checksums.
func (t *Tx) commits(checked bool) (count uint64, err error) {
	query := `SELECT COALESCE(SUM(version + (name IS NULL)), 0)`
	if checked {
		query += ` + (SELECT cleared FROM rankcast_file)`
	}
	_, err = t.first([]any{&count}, query+` FROM rankcast_shards`)
	return count, err
}

func (t *Tx) checkCommits(acknowledged uint64, checked bool) error {
	count, err := t.commits(checked)
	if err == nil && count < acknowledged {
		return damaged("%[1]s lacks %[2]d of the %[3]d commits that were acknowledged, as when %[1]s-wal is lost or damaged, "+
			"or an older copy is put in its place (to accept the loss and go on with the rest, delete %[4]s)",
			databaseFile, acknowledged-count, acknowledged, commitsFile)
	}
	return err
}

// wrapDamage makes an error match errDamaged if it shows that a database is not as
// it was written: SQLite finds it malformed, a table or column is not as the layout
// says, or a value has the wrong type.
func wrapDamage(err error) error {
	if err == nil || errors.Is(err, errDamaged) {
		return err
	}
	const undefinedColumn = "42703"
	server, isPostgres := errors.AsType[*pgconn.PgError](err)
	code := sqliteCode(err) & 0xff
	if code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || code == sqlite3.SQLITE_ERROR || strings.Contains(err.Error(), "sql: Scan error") ||
		isPostgres && server.Code == undefinedColumn || mysqlCode(err) == mysqlUnknownColumn {
		return damaged("%v", err)
	}
	return err
}

// verifyColumn reports the given damage unless a checksum column of the shard's row has the wanted value.
func (t *Tx) verifyColumn(shard shardRow, column string, want int64, damage string) error {
	if shard.noChecksums {
		return nil
	}
	wrong, err := t.exists(`SELECT 1 FROM rankcast_shards WHERE id = $1 AND `+column+` <> $2`, shard.id, want)
	if wrong {
		return damaged("%s", damage)
	}
	return err
}
