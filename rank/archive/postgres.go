package archive

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	postgresConnections = 12
	connectTimeout      = 5 * time.Second

	// postgresSession has commits synced whatever the server's default, and ends
	// the transaction of a frozen node, whose locks would stop every other.
	postgresSession = `
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
		SET default_transaction_isolation = 'read committed';
		SET idle_in_transaction_session_timeout = '10s'`

	// postgresPatience is for a transaction that locks no row, and may be long.
	postgresPatience = `SET LOCAL idle_in_transaction_session_timeout = '10min'; SET LOCAL statement_timeout = 0`

	// setUpLock is the advisory lock of a node that is setting the database up: "rankcast" in ASCII.
	setUpLock = 0x72616e6b63617374
)

var errPostgresURL = errors.New("it must be the path of a SQLite file, or look like " +
	"postgres://USER:PASSWORD@HOST:PORT/NAME, with the password percent-encoded and only options that PostgreSQL has")

// connectPostgres returns no error that holds any part of the URL.
func connectPostgres(url string) (*database, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	// A password that was not encoded can spill into the parts that errors quote.
	spilt := strings.Contains(rest[strings.IndexAny(rest+"/", "/?#"):], "@") || strings.Count(rest, "@") > 1
	config, err := pgx.ParseConfig(url)
	if err != nil || spilt || scheme != "postgres" && scheme != "postgresql" {
		return nil, errPostgresURL
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	db := &database{dialect: PostgreSQL, name: fmt.Sprintf("%s/%s", net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))), config.Database)}
	pool := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, postgresSession)
		if err == nil && db.attending {
			_, err = conn.Exec(ctx, postgresAttend)
		}
		return err
	}))
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	pool.SetConnMaxIdleTime(time.Minute)
	db.pool, db.readers = pool, pool
	db.lock = func(ctx context.Context) (func() error, error) { return lockPostgres(ctx, pool) }
	return db, nil
}

// lockPostgres ties the lock to a transaction, as a pooler may change the session.
func lockPostgres(ctx context.Context, pool *sql.DB) (unlock func() error, err error) {
	tx, err := pool.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return nil, err
	}
	if _, err = tx.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0`); err == nil {
		_, err = tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(setUpLock))
	}
	if err != nil {
		return nil, errors.Join(err, tx.Rollback())
	}
	return tx.Rollback, nil
}
