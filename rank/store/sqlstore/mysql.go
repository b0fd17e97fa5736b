package sqlstore

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// mysqlSession overrides every default of the server that would change what a statement does, or cut a long
// read short. MariaDB alone runs a comment that starts "M!", and MySQL alone one that starts "!80000".
const mysqlSession = `SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
	SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION,ANSI_QUOTES', default_storage_engine = InnoDB,
		autocommit = 1, completion_type = 0, unique_checks = 1, sql_safe_updates = 0, sql_big_selects = 1,
		sql_select_limit = 18446744073709551615, max_sort_length = 4096, innodb_lock_wait_timeout = 15, lock_wait_timeout = 15,
		net_write_timeout = ` + mysqlLongIdle + `, wait_timeout = ` + mysqlLongIdle + `
		/*!80000 , max_execution_time = 0 */ /*M! , max_statement_time = 0, idle_transaction_timeout = 0, idle_readonly_transaction_timeout = 0 */`

// The numbers of the server's errors.
const (
	mysqlReadOnlyTable       = 1036
	mysqlUnknownColumn       = 1054
	mysqlDeadlock            = 1213
	mysqlPreventedByOption   = 1290 // such as read_only
	mysqlReadOnlyTransaction = 1792
	mysqlReadOnlyMode        = 1836
)

// mysqlCode returns the number of an error from MySQL or MariaDB, and otherwise 0.
func mysqlCode(err error) uint16 {
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return failure.Number
	}
	return 0
}

// connectMySQL opens a URL. Its errors never quote the URL, which may contain a password.
func connectMySQL(url string) (*DB, error) {
	config, atomicWrites, err := parseMySQLURL(url)
	if err != nil {
		return nil, err
	}
	// The driver escapes the arguments into the text, so that several statements can share a round trip.
	config.InterpolateParams, config.MultiStatements = true, true
	config.ClientFoundRows = true // an UPDATE counts the rows that match, as in the other dialects
	config.MaxAllowedPacket = 0   // asks the server
	config.Logger = &mysql.NopLogger{}
	if err = config.Apply(mysql.Charset("utf8mb4", "utf8mb4_bin")); err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	db := &DB{dialect: MySQL, name: config.Addr + "/" + config.DBName}
	db.openPool(mysqlConnector{connector, atomicWrites})
	db.lock = func(ctx context.Context) (func() error, error) { return lockMySQL(ctx, db.pool, config.DBName) }
	return db, nil
}

// A mysqlConnector makes the connections of a database.
type mysqlConnector struct {
	driver.Connector
	atomicWrites bool
}

// Connect implements [driver.Connector].
func (c mysqlConnector) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := &mysqlConn{driverConn: opened.(driverConn), atomicWrites: c.atomicWrites}
	if _, err := conn.run(ctx, mysqlSession); err != nil {
		return nil, err
	}
	return conn, nil
}

// lockMySQL takes the set-up lock on a connection of its own. Closing that connection releases it.
func lockMySQL(ctx context.Context, pool *sql.DB, database string) (unlock func() error, err error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	unlock = func() error {
		_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // closes it, where Close would return it to the pool
		return nil
	}
	// All databases of a server share the names of locks, which have at most 64 characters.
	name := fmt.Sprintf("rankcast.%.16x", sha256.Sum256([]byte(strings.ToLower(database))))
	_, err = conn.ExecContext(ctx, `SET SESSION wait_timeout = 2000000`) // the holder may import a large Redis
	for taken := false; err == nil && !taken; {
		err = conn.QueryRowContext(ctx, `SELECT GET_LOCK(?, 1)`, name).Scan(&taken)
	}
	if err != nil {
		return nil, errors.Join(err, unlock())
	}
	return unlock, nil
}
