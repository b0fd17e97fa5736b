package sqlstore

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
)

func setUpAt(t *testing.T, address string) error {
	db, err := create(address)
	if err != nil {
		return err
	}
	defer db.close()
	return db.setUp(t.Context(), func() error { return db.probe(t.Context()) })
}

func TestAMalformedMySQLURLIsRefusedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	for _, address := range []string{
		"mysql://ann:hunter2@db.invalid",
		"mysql://ann:hunter2@db.invalid/",
		"mysql://ann:hunter2%zz@db.invalid/scores",
		"mysql://ann:1/hunter2@db.invalid/scores",
		"mysql://ann:1#hunter2@db.invalid/scores",
		"mysql://ann:1?hunter2@db.invalid/scores",
		"mysql://ann:x@hunter2@db.invalid/scores",
		"mysql://ann@db.invalid/scores?password=hunter2",
		"mysql://ann:hunter2@tcp(db.invalid:3306)/scores",
		"mysql:ann:hunter2@db.invalid/scores",
		"ann:hunter2@tcp(db.invalid:3306)/scores",
	} {
		_, err := create(address)
		require.Equal(t, errMySQLURL, err, address)
	}
}

func TestTheOptionsOfAMySQLURL(t *testing.T) {
	t.Parallel()
	ca, otherCA := redistest.NewCA(t), redistest.NewCA(t)
	certificate, client := ca.Issue("localhost"), ca.Issue("client")
	server := mysqltest.Start(t, "--ssl-ca="+ca.File, "--ssl-cert="+certificate, "--ssl-key="+certificate, "--innodb-doublewrite=OFF")
	link, err := url.Parse(server.NewDatabase(t))
	require.NoError(t, err)
	const password = `p@ss:/?#%&+ é😀"`
	for user, condition := range map[string]string{"plain": "NONE", "encrypted": "SSL", "certified": "X509"} {
		server.Exec(t, `CREATE USER `+user+`@localhost IDENTIFIED BY '`+password+`' REQUIRE `+condition+`;
			GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, CREATE VIEW ON `+link.Path[1:]+`.* TO `+user+`@localhost`)
	}

	for _, c := range []struct{ user, host, options, want string }{
		{"plain", "127.0.0.1", "ssl-mode=DISABLED", ""},
		{"plain", "", "socket=" + server.Socket(), ""},
		{"encrypted", "127.0.0.1", "", ""},
		{"encrypted", "127.0.0.1", "ssl-mode=required", ""},
		{"encrypted", "127.0.0.1", "ssl-mode=DISABLED", "Access denied"},
		{"encrypted", "localhost", "ssl-ca=" + ca.File, ""},
		{"encrypted", "127.0.0.1", "ssl-ca=" + ca.File, "cannot validate certificate for 127.0.0.1"},
		{"encrypted", "127.0.0.1", "ssl-mode=VERIFY_CA&ssl-ca=" + ca.File, ""},
		{"encrypted", "127.0.0.1", "ssl-mode=VERIFY_CA&ssl-ca=" + otherCA.File, "unknown authority"},
		{"encrypted", "localhost", "ssl-mode=VERIFY_IDENTITY", "x509"},
		{"encrypted", "localhost", "ssl-mode=VERIFY_CA", "needs ssl-ca"},
		{"encrypted", "localhost", "ssl-mode=REQUIRED&ssl-ca=" + ca.File, "ssl-mode must be"},
		{"encrypted", "localhost", "ssl-mode=true", "ssl-mode must be"},
		{"certified", "localhost", "", "Access denied"},
		{"certified", "localhost", "ssl-cert=" + client + "&ssl-key=" + client, ""},
		{"plain", "localhost", "atomic-writes=false", "innodb_doublewrite"},
	} {
		address := *link
		address.User, address.RawQuery = url.UserPassword(c.user, password), c.options+"&atomic-writes=true"
		address.Host = c.host + ":" + link.Port()
		if err := setUpAt(t, address.String()); c.want == "" {
			require.NoError(t, err, c.options)
		} else {
			require.ErrorContains(t, err, c.want, c.options)
			require.NotContains(t, err.Error(), "p@ss")
		}
	}
}
