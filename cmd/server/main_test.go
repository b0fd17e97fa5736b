package main_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/cmd/server/servertest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/mysqltest"
	"github.com/rankcast/rankcast/web/webtest"
)

// binary is the real server, built once for all the tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "rankcast-test-")
	if err == nil {
		binary, err = servertest.Build(context.Background(), dir)
	}
	status := 1
	if err == nil {
		status, err = mysqltest.WithShared{M: m}.Run(), goleak.Find()
	}
	if err = errors.Join(err, os.RemoveAll(dir)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

var testSecrets = []string{
	"RANKCAST_ADMIN_KEY=" + webtest.AdminKey, "RANKCAST_WRITE_KEY=" + webtest.WriteKey, "RANKCAST_TOKEN_SECRET=" + webtest.TokenSecret,
}

// A server is a running process. Its calls carry the tests' admin key.
type server struct {
	*servertest.Node
	admin webtest.Client
}

// serveIn runs the server in a folder until the test ends.
func serveIn(t *testing.T, dir string, env []string, args ...string) server {
	t.Helper()
	node, err := servertest.Start(t.Context(), servertest.Config{Binary: binary, Dir: dir, Args: args, Env: env})
	require.NoError(t, err)
	t.Cleanup(node.Kill)
	return server{node, webtest.NewClient(t, node.URL(), webtest.AdminKey)}
}

// serve runs the server in a new folder, with the tests' secrets.
func serve(t *testing.T, args ...string) server {
	t.Helper()
	return serveIn(t, t.TempDir(), testSecrets, args...)
}

// execute runs a program to its end, in a folder, with no RANKCAST_ variable but those given.
func execute(t *testing.T, dir string, env []string, program string, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), webtest.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "RANKCAST_") })
	var out, log bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, slices.Concat(inherited, env), &out, &log
	err = cmd.Run()
	require.NoError(t, ctx.Err(), log.String())
	return out.String(), log.String(), err
}

func TestHelpShowsTheFlagsForServing(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"--help"}, {"serve", "--help"}} {
		help, _, err := execute(t, t.TempDir(), testSecrets, binary, args...)
		require.NoError(t, err)
		for _, flag := range []string{"ADDR", "PUBLIC_URL", "RETRY_WINDOW", "TRUSTED_PROXIES", "MAX_VIEWERS", "DEMO"} {
			require.Equal(t, 1, strings.Count(help, "$RANKCAST_"+flag), help)
		}
	}
	help, _, err := execute(t, t.TempDir(), nil, binary, "keys", "--help")
	require.NoError(t, err)
	require.NotContains(t, help, "--demo")
}
