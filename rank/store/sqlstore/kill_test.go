//go:build unix

package sqlstore

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
)

const (
	childFolder = "SQLSTORE_TEST_FOLDER"
	childShards = 4
	childRows   = 50
)

// A child process writes and checkpoints without rest, on a disk that keeps failing,
// until it is killed. Batch n of a shard sets player n mod 50 to n, so the
// version of a shard tells what it must hold.
func TestAcknowledgedWritesSurviveKill(t *testing.T) {
	if dir := os.Getenv(childFolder); dir != "" {
		writeUntilKilled(t, dir)
	}
	t.Parallel()
	dir := t.TempDir()
	for range 6 {
		acknowledged := runAndKill(t, dir)
		f := open(t, dir)
		for shard, least := range acknowledged {
			_, head, err := f.Read(t.Context(), shard, nil)
			f.NoError(err)
			version := int64(head.Position.Version)
			f.GreaterOrEqual(version, least)

			want := map[string]int64{}
			for n := max(1, version-childRows); n <= version; n++ {
				want[fmt.Sprint(n%childRows)] = n
			}
			f.Equal(want, standings(t, f, shard))
		}
		f.NoError(f.Close())
	}
}

func runAndKill(t *testing.T, dir string) (acknowledged map[store.Shard]int64) {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childFolder+"="+dir)
	_, err := child.StdinPipe()
	require.NoError(t, err)
	out, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())

	acknowledged = map[store.Shard]int64{}
	lines := bufio.NewScanner(out)
	for left := 50 + rand.IntN(200); lines.Scan(); left-- {
		var shard store.Shard
		var version int64
		_, err := fmt.Sscan(lines.Text(), &shard, &version)
		require.NoError(t, err, lines.Text())
		acknowledged[shard] = version
		if left == 0 {
			copied, err := Peek(t.Context(), Place{Folder: dir}, shard)
			require.NoError(t, err)
			require.GreaterOrEqual(t, standings(t, copied, shard)[fmt.Sprint(version%childRows)], version)
			_, err = OpenFolder(t.Context(), dir, quiet)
			require.ErrorContains(t, err, "another server")
			require.NoError(t, child.Process.Kill())
		}
	}
	require.NoError(t, lines.Err())
	require.ErrorContains(t, child.Wait(), "killed")
	return acknowledged
}

// writeUntilKilled ends only when it is killed, or its parent has gone.
func writeUntilKilled(t *testing.T, dir string) {
	f := open(t, dir)
	for i := range childShards {
		go func() {
			shard := store.Shard(fmt.Sprint("s", i))
			for {
				_, head, _ := f.Read(t.Context(), shard, nil)
				n := int64(head.Position.Version) + 1
				if _, err := f.try(shard, put(score(fmt.Sprint(n%childRows), n))); err == nil {
					fmt.Println(shard, n)
				}
			}
		}()
	}
	go func() {
		for {
			_ = f.db.maintain(t.Context(), tiny, true) // fails whenever the disk does
		}
	}()
	go func() {
		var healthy syscall.Rlimit
		f.NoError(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &healthy))
		for {
			time.Sleep(10 * time.Millisecond)
			f.NoError(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 10_000, Max: healthy.Max}))
			time.Sleep(2 * time.Millisecond)
			f.NoError(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &healthy))
		}
	}()
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}
