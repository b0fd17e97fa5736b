package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// serverCheckInterval is how long a connection goes without checkServer.
	serverCheckInterval = time.Minute

	// minPacket is the least max_allowed_packet, which bounds a journal entry. It is MariaDB's default.
	minPacket = 16 << 20

	// minPageSize is the least innodb_page_size that allows keys as long as those of rankcast_pages.
	minPageSize = 16 << 10
)

var errServerSetting = errors.New("Rankcast does not write to a server with this setting") //nolint:staticcheck // a name

func settingError(cause, fix string) error {
	return fmt.Errorf("%w: %s; %s", errServerSetting, cause, fix)
}

// commitRules are checked with every commit, because an operator can change these settings on a running server.
var commitRules = []struct {
	brokenIf string
	err      error
}{
	// A user with enough privileges could write in spite of read_only. Newer MariaDBs give it as a word.
	{`CONCAT(@@global.read_only) NOT IN ('0', 'OFF') OR @@global.innodb_read_only`, readOnlyConnError{}},
	{`@@global.innodb_flush_log_at_trx_commit NOT IN (1, 3)`, settingError(
		"innodb_flush_log_at_trx_commit is 0 or 2, so a crash loses the latest commits", "set it to 1")},
	{`@@global.log_bin AND @@global.sync_binlog <> 1`, settingError(
		"the binary log is on and sync_binlog is not 1, so a power cut loses the commits that the log lacks", "set sync_binlog to 1")},
}

// mysqlBrokenRule is an SQL expression for the index of the first of commitRules that is broken, as text. It is NULL if none is.
var mysqlBrokenRule = func() string {
	var cases strings.Builder
	for i, rule := range commitRules {
		fmt.Fprintf(&cases, ` WHEN %s THEN '%d'`, rule.brokenIf, i)
	}
	return `CASE` + cases.String() + ` END`
}()

// commitRuleError returns the error for a value of mysqlBrokenRule, which is empty for NULL.
func commitRuleError(index string) error {
	if index == "" {
		return nil
	}
	i, err := strconv.Atoi(index)
	if err != nil {
		return err
	}
	return commitRules[i].err
}

// checkServer refuses the settings that take a query to find, or that not every server has. It does nothing if it passed recently.
func (c *mysqlConn) checkServer(ctx context.Context) error {
	if time.Since(c.checked) < serverCheckInterval {
		return nil
	}
	settings := map[string]string{}
	for _, query := range []string{
		`SHOW VARIABLES WHERE variable_name IN ('version', 'innodb_doublewrite', 'innodb_flush_method', 'innodb_page_size', 'max_allowed_packet', 'log_bin', 'binlog_format')`,
		`SHOW GLOBAL STATUS LIKE 'Innodb_redo_log_enabled'`,
		`SELECT 'other_engine', table_name FROM information_schema.tables
			WHERE table_schema = DATABASE() AND table_name LIKE 'rankcast\_%' AND table_type = 'BASE TABLE' AND engine <> 'InnoDB' LIMIT 1`,
	} {
		found, err := c.pairs(ctx, query)
		if err != nil {
			return err
		}
		maps.Copy(settings, found)
	}
	err := checkSettings(settings, c.atomicWrites)
	if err == nil {
		c.checked = time.Now()
	}
	return err
}

func checkSettings(settings map[string]string, atomicWrites bool) error {
	is := func(name string, values ...string) bool {
		return slices.Contains(values, strings.ToUpper(settings[name]))
	}
	isBelow := func(name string, least int) bool {
		n, err := strconv.Atoi(settings[name])
		return err == nil && n < least
	}
	switch table := settings["other_engine"]; {
	case isTooOld(settings["version"]):
		return settingError("its version is "+settings["version"], "use MySQL 8.0.17, MariaDB 10.11 or a later one")
	case table != "":
		return settingError("the engine of the table "+table+" is not InnoDB, so a crash can lose or tear its commits",
			"run ALTER TABLE "+table+" ENGINE=InnoDB")
	case is("Innodb_redo_log_enabled", "OFF"):
		return settingError("InnoDB's redo log is disabled, so a crash loses all data", "run ALTER INSTANCE ENABLE INNODB REDO_LOG")
	case is("innodb_flush_method", "NOSYNC", "LITTLESYNC"):
		return settingError("innodb_flush_method skips syncs, so a power cut loses commits", "remove that setting")
	case is("innodb_doublewrite", "OFF", "DETECT_ONLY", "FAST") && !atomicWrites:
		return settingError("innodb_doublewrite is not ON, so a power cut can tear a page",
			"turn it on, or add atomic-writes=true to the URL if the server's storage writes pages atomically")
	case is("log_bin", "ON") && is("binlog_format", "STATEMENT"):
		return settingError("binlog_format is STATEMENT, which cannot log READ COMMITTED transactions", "set it to ROW")
	case isBelow("max_allowed_packet", minPacket):
		return settingError("max_allowed_packet is too small for a large batch of scores", "set it to 16M or more")
	case isBelow("innodb_page_size", minPageSize):
		return settingError("innodb_page_size is too small for Rankcast's keys", "use a server with pages of 16K or more")
	}
	return nil
}

// isTooOld reports whether a server lacks the collation that the view needs, or the driver's support.
func isTooOld(version string) bool {
	number, least := make([]int, 3), []int{8, 0, 17}
	if strings.Contains(version, "MariaDB") {
		least = []int{10, 11, 0}
	}
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &number[0], &number[1], &number[2]) // a missing part stays 0
	return slices.Compare(number, least) < 0
}
