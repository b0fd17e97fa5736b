package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/rankcast/rankcast/rank/internal/wait"
)

// setUpLock is the advisory lock of a node that is setting the database up: "rankcast" in ASCII.
const setUpLock = 0x72616e6b63617374

var errPostgresURL = errors.New("a database must be the path of a SQLite file, or look like " +
	"postgres://USER:PASSWORD@HOST:PORT/NAME or mysql://…, with the password percent-encoded and only options that the database has")

// connectPostgres opens a URL. Its errors never quote the URL, which may contain a password.
func connectPostgres(url string) (*DB, error) {
	scheme, _, _ := strings.Cut(url, "://")
	config, err := pgx.ParseConfig(url)
	if err != nil || hasUnescapedPassword(url) || scheme != "postgres" && scheme != "postgresql" {
		return nil, errPostgresURL
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	db := &DB{dialect: PostgreSQL, name: fmt.Sprintf("%s/%s", net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))), config.Database)}
	db.openPool(&postgresConnector{db: db, config: *config})
	db.lock = func(ctx context.Context) (func() error, error) { return lockPostgres(ctx, db.pool) }
	return db, nil
}

// A postgresConnector makes the connections of a database.
type postgresConnector struct {
	db         *DB
	config     pgx.ConnConfig
	hasStandby atomic.Bool
}

func (*postgresConnector) Driver() driver.Driver { return stdlib.GetDefaultDriver() }

// Connect implements [driver.Connector]. It uses named prepared statements, which the server plans
// once, unless it finds a pooler: that may move the connection to another session.
func (c *postgresConnector) Connect(ctx context.Context) (driver.Conn, error) {
	config, pooled := c.config, c.db.pooled.Load()
	config.OnNotice = noteCancelledWait
	if c.db.node != "" {
		config.ValidateConnect = c.checkWritable
	}
	if pooled && config.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	opened, err := stdlib.GetConnector(config).Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := &postgresConn{Conn: opened.(*stdlib.Conn), hasStandby: &c.hasStandby}
	conn.pgx = conn.Conn.Conn()

	// A pooler gives its client a made-up process id, which differs from the server's.
	var backend uint32
	err = conn.pgx.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&backend)
	switch direct := backend == conn.pgx.PgConn().PID(); {
	case err != nil:
	case direct && c.db.node != "":
		_, err = conn.pgx.Exec(ctx, postgresTakeNodeLock)
	case !direct && !pooled:
		c.db.pooled.Store(true)
		_ = conn.Close() // it was never used
		return c.Connect(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// checkWritable rejects a read-only server. The driver then tries the URL's next host.
func (c *postgresConnector) checkWritable(ctx context.Context, conn *pgconn.PgConn) error {
	hasStandby, err := beginWrite(ctx, conn)
	if err != nil {
		return err
	}
	c.hasStandby.Store(hasStandby)
	return conn.Exec(ctx, "ROLLBACK").Close()
}

// lockPostgres takes the set-up lock within a transaction, because a pooler may change the session. It polls,
// because nodes that waited inside transactions could use up the pooler's connections and starve the holder.
func lockPostgres(ctx context.Context, pool *sql.DB) (unlock func() error, err error) {
	for {
		tx, err := pool.BeginTx(ctx, nil)
		if err != nil {
			return nil, err
		}
		var taken bool
		err = tx.QueryRowContext(ctx, `SELECT pg_try_advisory_xact_lock($1)`, int64(setUpLock)).Scan(&taken)
		if taken {
			if _, err = tx.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`); err == nil {
				return tx.Rollback, nil
			}
		}
		if err = errors.Join(err, tx.Rollback()); err != nil {
			return nil, err
		}
		wait.For(ctx, lockPoll)
	}
}
