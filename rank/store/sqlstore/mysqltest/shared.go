package mysqltest

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// awkwardDefaults would each break a program that relied on the server's usual defaults.
var awkwardDefaults = []string{
	"--character-set-server=latin1", "--collation-server=latin1_swedish_ci", "--default-storage-engine=MyISAM",
	"--innodb-default-row-format=compact", "--sql-mode=NO_BACKSLASH_ESCAPES", "--transaction-isolation=SERIALIZABLE",
	"--autocommit=0", "--default-time-zone=+09:00", "--max-sort-length=64",
}

var (
	shared      = &Server{flags: awkwardDefaults}
	startShared = sync.OnceValue(shared.start)
)

// Shared returns a server for all the tests of a package, which they must not stop or change. Its
// defaults are awkward on purpose. The package's TestMain must run the tests through [WithShared].
func Shared(t testing.TB) *Server {
	t.Helper()
	require.NoError(t, startShared())
	return shared
}

// NewDatabase returns the URL of a new, empty database on the shared server.
func NewDatabase(t testing.TB) string {
	t.Helper()
	return Shared(t).NewDatabase(t)
}

// WithShared wraps a package's tests, to remove the shared server after them.
type WithShared struct{ *testing.M }

// Run runs the tests, and returns their exit code.
func (m WithShared) Run() int {
	code := m.M.Run()
	if err := shared.remove(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return code
}
