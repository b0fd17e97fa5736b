package docs_test

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest/child"
	"github.com/rankcast/rankcast/web/webtest"
)

var goProgram = regexp.MustCompile("(?s)```go\n(package main\n.*?)```")

// buildOutside builds a program as a module of its own, outside the checkout and without the network.
// The module starts from the checkout's go.mod and go.sum, so it needs only what is in the module cache.
func buildOutside(t *testing.T, source string) (binary string) {
	t.Helper()
	const module = "github.com/rankcast/rankcast"
	checkout, err := filepath.Abs("..")
	require.NoError(t, err)
	dir := t.TempDir()
	for name, text := range map[string]string{"main.go": source, "go.mod": read(t, "../go.mod"), "go.sum": read(t, "../go.sum")} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for _, args := range [][]string{
		{"mod", "edit", "-module", "example.com/arcade", "-require", module + "@v0.0.0", "-replace", module + "=" + checkout},
		{"build", "-o", "arcade"},
	} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, string(output))
	}
	return filepath.Join(dir, "arcade")
}

func TestTheLibraryPagesProgramRunsOutsideTheModule(t *testing.T) {
	t.Parallel()
	// Only the address is changed, to one that the test can choose after the build.
	source := strings.NewReplacer(`"127.0.0.1:8080"`, "os.Args[1]", `"log"`, `"log"; "os"`).Replace(goProgram.FindStringSubmatch(read(t, "library.md"))[1])
	binary, dir := buildOutside(t, source), t.TempDir()

	var program *child.Process
	var addr string
	require.NoError(t, child.UntilPortIsFree(func() error {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		addr = listener.Addr().String()
		require.NoError(t, listener.Close())
		require.NoError(t, os.RemoveAll(filepath.Join(dir, "data")))

		cmd := exec.Command(binary, addr)
		cmd.Dir = dir
		program, err = child.Start(cmd, syscall.SIGKILL)
		require.NoError(t, err)
		t.Cleanup(program.Kill)
		return program.Await(t.Context(), func(context.Context) bool {
			conn, err := net.Dial("tcp", addr)
			return err == nil && conn.Close() == nil && strings.Contains(program.Stderr(), "leader: ann 30")
		})
	}))
	require.Contains(t, program.Stderr(), "players: 1")
	require.Empty(t, program.Stdout())

	visitor := webtest.NewClient(t, "http://"+addr+"/scores", "")
	require.Equal(t, "1 ann 30", webtest.Rows(visitor.Page("arcade/entries").Entries))
	visitor.Watch("arcade/live").Shows("1 ann 30")
}

func TestTheExtendingPagesFeaturePrintsWhatThePageSays(t *testing.T) {
	t.Parallel()
	page := read(t, "extending.md")
	output, err := exec.CommandContext(t.Context(), buildOutside(t, goProgram.FindStringSubmatch(page)[1])).CombinedOutput()
	require.NoError(t, err, string(output))
	require.Contains(t, page, "It prints:\n\n```text\n"+string(output)+"```")
}
