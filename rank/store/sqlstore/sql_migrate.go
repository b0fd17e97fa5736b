package sqlstore

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
)

// migrations are numbered from 1 by their names. Once released, none
// may change. A line that starts "--postgres " or "--sqlite " is
// a comment to the other dialect.
//
//go:embed migrations/*.sql
var migrations embed.FS

//go:embed migrations/mysql/layout.sql
var mysqlLayout string

// migrate brings the layout up to date: all or nothing, or in MySQL by steps that are safe to repeat.
func (t *Tx) migrate() error {
	t.Exec(`CREATE TABLE IF NOT EXISTS rankcast_migrations (version BIGINT PRIMARY KEY)`)
	version, missing, err := t.layout()
	if t.db.dialect == MySQL && len(missing) > 0 {
		return t.migrateMySQL(version, len(missing))
	}
	for _, name := range missing {
		version++
		script, err := migrations.ReadFile(name)
		if err == nil {
			_, err = t.exec(strings.ReplaceAll(string(script), "\n--"+string(t.db.dialect)+" ", "\n"))
		}
		if err == nil && version == checksumLayout {
			err = t.addChecksums()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		t.Exec(`INSERT INTO rankcast_migrations VALUES ($1)`, version)
	}
	return err
}

// migrateMySQL makes whatever is missing, and only then records the migrations that follow a version.
func (t *Tx) migrateMySQL(version, missing int) error {
	t.Exec(mysqlLayout)
	taken, err := t.hasTable("standings")
	if err != nil {
		return err
	}
	if !taken {
		t.Exec(`CREATE VIEW standings AS SELECT * FROM rankcast_standings`)
	}
	versions := make([][]any, missing)
	for i := range versions {
		versions[i] = []any{version + 1 + i}
	}
	t.insertRows("rankcast_migrations", versions)
	return t.err
}

// layout returns the stored version and the migrations that it lacks. It
// refuses a version that this program does not know.
func (t *Tx) layout() (version int, missing []string, err error) {
	names, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return 0, nil, err
	}
	var count int
	if _, err := t.first([]any{&version, &count}, `SELECT COALESCE(MAX(version), 0), COUNT(*) FROM rankcast_migrations`); err != nil {
		return 0, nil, err
	}
	if version != count {
		return 0, nil, damaged("rankcast_migrations lists %d migrations, up to number %d", count, version)
	}
	if version > len(names) {
		return 0, nil, fmt.Errorf("a newer Rankcast wrote this data (layout %d; this one reads up to %d): "+
			"upgrade Rankcast, or restore a backup from before the upgrade", version, len(names))
	}
	return version, names[version:], nil
}

// checkLayout refuses a database that this program cannot read as it is.
func (t *Tx) checkLayout() error {
	migrated, err := t.hasTable("rankcast_migrations")
	if migrated && t.db.dialect == MySQL {
		migrated, err = t.exists(`SELECT 1 FROM rankcast_migrations`) // it is empty if the first set-up was cut off
	}
	if err != nil {
		return err
	}
	if !migrated {
		return fmt.Errorf("Rankcast has no data here: %w", fs.ErrNotExist) //nolint:staticcheck // a name
	}
	_, _, err = t.layout()
	return err
}
