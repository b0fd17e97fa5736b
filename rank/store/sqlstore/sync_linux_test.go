package sqlstore

import (
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/rankcast/rankcast/rank/store"
)

// withFailingSync runs do on a thread whose every fsync and fdatasync fails with EIO.
// A seccomp filter does that, and ends with the thread.
func withFailingSync(do func() error) error {
	const (
		loadCallNumber = syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS
		jumpIfEqual    = syscall.BPF_JMP | syscall.BPF_JEQ | syscall.BPF_K

		allow, failWith           = 0x7fff0000, 0x00050000 // SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO
		setNoNewPrivs, modeFilter = 38, 2                  // PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER
	)
	filter := []syscall.SockFilter{
		{Code: loadCallNumber},
		{Code: jumpIfEqual, K: syscall.SYS_FSYNC, Jt: 2},
		{Code: jumpIfEqual, K: syscall.SYS_FDATASYNC, Jt: 1},
		{Code: syscall.BPF_RET, K: allow},
		{Code: syscall.BPF_RET, K: failWith | uint32(syscall.EIO)},
	}
	program := &syscall.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}

	outcome := make(chan error)
	go func() {
		runtime.LockOSThread() // and never unlock, so that the thread is not used again
		_, _, errno := syscall.Syscall6(syscall.SYS_PRCTL, setNoNewPrivs, 1, 0, 0, 0, 0)
		if errno == 0 {
			_, _, errno = syscall.Syscall(syscall.SYS_PRCTL, syscall.PR_SET_SECCOMP, modeFilter, uintptr(unsafe.Pointer(program)))
		}
		if errno != 0 {
			outcome <- os.NewSyscallError("prctl", errno)
			return
		}
		outcome <- do()
	}()
	return <-outcome
}

// A write whose data has reached SQLite's log, and whose sync then fails, must fail too.
// So no write is acknowledged before a sync that came after its data.
func TestEveryCommitIsSynced(t *testing.T) {
	t.Parallel()
	f, p := open(t, t.TempDir()), newDeployment(t)
	for database, s := range map[string]store.Store{filepath.Join(f.dir, databaseFile): f, p.database: p.node()} {
		commit := func(player string) error {
			_, err := s.Commit(t.Context(), board, newBatch(put(score(player, 1))))
			return err
		}
		requireFailedSync := func(write func() error) {
			err := withFailingSync(write)
			require.Equal(t, sqlite3.SQLITE_IOERR_FSYNC, sqliteCode(err), "the write returned: %v", err)
		}
		require.NoError(t, commit("first"))
		for _, player := range []string{"unsynced-ann", "unsynced-bob", "unsynced-cy"} {
			requireFailedSync(func() error { return commit(player) })
			log, err := os.ReadFile(database + "-wal")
			require.NoError(t, err)
			require.Contains(t, string(log), player)
			require.NoError(t, commit("next"))
		}
		requireFailedSync(func() error { return s.Destroy(t.Context(), board) })
	}
}
