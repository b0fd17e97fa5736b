package main_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/cmd/server/servertest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
	"github.com/rankcast/rankcast/web/webtest"
)

// usedFolder returns the folder of a server that took one score and stopped.
func usedFolder(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	node := serveIn(t, folder, testSecrets, "--data", folder)
	node.admin.OK("PUT", "game", `{}`)
	node.admin.OK("POST", "game/scores", `{"player":"annabel","score":7}`)
	require.NoError(t, node.Stop())
	return folder
}

func TestCheckPassesSoundDataAndEveryCommandRefusesAFlippedBit(t *testing.T) {
	t.Parallel()
	folder, database := usedFolder(t), pgtest.Start(t).URL()
	run := func(args ...string) (stdout, stderr string, err error) {
		return execute(t, t.TempDir(), testSecrets, binary, args...)
	}
	_, log, err := run("copy", "--data", folder, "--to-database", database)
	require.NoError(t, err, log)
	for _, place := range [][]string{{"--data", folder}, {"--database", database}} {
		out, log, err := run(append([]string{"check"}, place...)...)
		require.NoError(t, err, log)
		require.Contains(t, out, "No damage found")
	}

	file := filepath.Join(folder, "rankcast.db")
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, bytes.ReplaceAll(content, []byte("annabel"), []byte("annabem")), 0o600))
	for _, command := range [][]string{{"check"}, {"copy", "--to-data", "backup"}, {"--addr", "127.0.0.1:0"}} {
		_, log, err := run(append(command, "--data", folder)...)
		require.Error(t, err)
		require.Regexp(t, `shard \S+: journal entry \d+ fails its checksum.*restore a backup`, log)
	}
}

func TestCheckSaysWhatItCannotCheck(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		"give --data or --database": {"check", "--redis", "redis://127.0.0.1:1"},
		"no such file":              {"check", "--data", "missing"},
	} {
		_, log, err := execute(t, t.TempDir(), nil, binary, args...)
		require.Error(t, err)
		require.Contains(t, log, want)
	}
}

func TestAServerStartsAndServesReadsWhenNoFileCanGrow(t *testing.T) {
	t.Parallel()
	folder, limited := usedFolder(t), filepath.Join(t.TempDir(), "limited")
	require.NoError(t, os.WriteFile(limited, []byte("#!/bin/sh\nulimit -f 0\nexec '"+binary+"' \"$@\"\n"), 0o700))
	node, err := servertest.Start(t.Context(), servertest.Config{Binary: limited, Dir: folder, Args: []string{"--data", folder}, Env: testSecrets})
	require.NoError(t, err)
	t.Cleanup(node.Kill)

	admin := webtest.NewClient(t, node.URL(), webtest.AdminKey)
	require.Contains(t, admin.OK("GET", "game/entries", nil).Body, "annabel")
	require.Equal(t, 503, admin.Call("POST", "game/scores", `{"player":"bob","score":1}`).Status)
	require.Contains(t, node.Logs(), "check that its disk has room")
}
