package sqlstore

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
)

func TestNothingIsAcknowledgedWhileASettingOfMySQLCouldLoseIt(t *testing.T) {
	t.Parallel()
	p, server := newDeployment(t), mysqltest.Start(t, "--log-bin=binlog", "--sync-binlog=1")
	p.database = server.NewDatabase(t)
	root, n := mysqltest.Connect(t, p.database), p.node()
	run := func(statement string) {
		_, err := root.ExecContext(t.Context(), statement)
		p.NoError(err)
	}

	// A running node finds these at its next commit.
	for i, c := range []struct{ harm, mend, want string }{
		{`innodb_flush_log_at_trx_commit = 0`, `innodb_flush_log_at_trx_commit = 1`, "set it to 1"},
		{`innodb_flush_log_at_trx_commit = 2`, `innodb_flush_log_at_trx_commit = 1`, "set it to 1"},
		{`sync_binlog = 0`, `sync_binlog = 1`, "set sync_binlog to 1"},
		{`sync_binlog = 100`, `sync_binlog = 1`, "set sync_binlog to 1"},
		{`read_only = 1`, `read_only = 0`, "give the address of a primary"},
	} {
		points := int64(i + 1)
		n.commit(put(score("ann", points)))
		run(`SET GLOBAL ` + c.harm)
		p.ErrorContains(n.try(put(score("ann", 99))), c.want)
		n.journalHolds(map[string]int64{"ann": points})
		_, err := p.tryNode()
		p.ErrorContains(err, c.want)
		_, err = Check(t.Context(), Place{Database: p.database})
		p.NoError(err, "a backup may read it")
		run(`SET GLOBAL ` + c.mend)
		p.Eventually(func() bool { return n.check(t.Context()) == nil }, patience, poll)
	}
	p.Equal([]int{4, 1}, []int{n.logs.count("change the setting"), n.logs.count("point it at the primary")})

	// A new connection finds these.
	cases := []struct{ harm, mend, want string }{
		{`ALTER TABLE rankcast_journal ENGINE = MyISAM`, `ALTER TABLE rankcast_journal ENGINE = InnoDB`, "ALTER TABLE rankcast_journal ENGINE=InnoDB"},
		{`SET GLOBAL binlog_format = STATEMENT`, `SET GLOBAL binlog_format = 'ROW'`, "set it to ROW"},
		{`SET GLOBAL max_allowed_packet = 1048576`, `SET GLOBAL max_allowed_packet = 16777216`, "set it to 16M"},
		{`ALTER INSTANCE DISABLE INNODB REDO_LOG`, `ALTER INSTANCE ENABLE INNODB REDO_LOG`, "ENABLE INNODB REDO_LOG"},
	}
	if server.IsMariaDB {
		cases = cases[:3] // it cannot disable its redo log
	}
	for _, c := range cases {
		run(c.harm)
		_, err := p.tryNode()
		p.ErrorContains(err, c.want)
		run(c.mend)
	}
	p.node().commit(change("bob", 0, 1))
}

func TestTheSettingsThatMySQLStartsWithAreChecked(t *testing.T) {
	t.Parallel()
	usual := map[string]string{"version": "8.0.17", "innodb_doublewrite": "ON", "innodb_flush_method": "O_DIRECT", "log_bin": "OFF", "binlog_format": "STATEMENT"}
	for _, c := range []struct{ name, value, want string }{
		{"version", "9.6.0", ""},
		{"version", "10.11.19-MariaDB-0+deb12u1", ""},
		{"version", "8.0.16-log", "use MySQL 8.0.17"},
		{"version", "10.6.4-MariaDB", "MariaDB 10.11"},
		{"innodb_doublewrite", "DETECT_AND_RECOVER", ""},
		{"innodb_doublewrite", "DETECT_ONLY", "turn it on"},
		{"innodb_doublewrite", "OFF", "atomic-writes=true"},
		{"innodb_flush_method", "nosync", "skips syncs"},
		{"innodb_page_size", "8192", "pages of 16K"},
	} {
		settings := maps.Clone(usual)
		settings[c.name] = c.value
		if err := checkSettings(settings, false); c.want == "" {
			require.NoError(t, err, c.value)
		} else {
			require.ErrorContains(t, err, c.want)
		}
	}
}
