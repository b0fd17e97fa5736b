package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/ranktest"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	commandLine  = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
)

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	t.Parallel()
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	for _, path := range append(paths, "../README.md", "../CHANGELOG.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			test(t, path, read(t, path))
		})
	}
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

// shellEnv is the environment of a reader who has exported the keys.
func shellEnv() []string {
	return append(os.Environ(), "no_proxy=*", "RANKCAST_ADMIN_KEY="+webtest.AdminKey, "RANKCAST_WRITE_KEY="+webtest.WriteKey)
}

// Each page's console blocks run in order, in one shell, against a new server.
// In what they print, "…" stands for anything.
func TestEveryCommandPrintsWhatThePageSays(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		var commands, outputs []string
		for _, block := range consoleBlock.FindAllStringSubmatch(text, -1) {
			for _, command := range commandLine.FindAllStringSubmatch(block[1], -1) {
				commands = append(commands, command[1])
			}
			outputs = append(outputs, commandLine.Split(block[1], -1)[1:]...)
		}
		if len(commands) == 0 {
			t.Skip("the page has no console block")
		}

		const separator = "\x1e"
		n := webtest.Start(t, ranktest.Embedded(t)())
		script := "set -e\n" + strings.Join(commands, "\nprintf '"+separator+"'\n")
		shell := exec.CommandContext(t.Context(), "bash", "-c", strings.ReplaceAll(script, "http://127.0.0.1:8080", n.URL))
		var log strings.Builder
		shell.Dir, shell.Stderr = t.TempDir(), &log
		shell.Env = shellEnv()
		printed, err := shell.Output()
		require.NoError(t, err, log.String())

		for i, output := range strings.Split(string(printed), separator) {
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(outputs[i])), "…", ".*")
			output = strings.NewReplacer("\r", "", "\ufeff", "", n.URL, "http://127.0.0.1:8080").Replace(output)
			require.Regexp(t, "(?s)^"+pattern+"$", strings.TrimSpace(output), commands[i])
		}
	})
}
