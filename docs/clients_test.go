package docs_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestTheGoClientPostsAndWatchesFromOutsideTheModule(t *testing.T) {
	t.Parallel()
	node := webtest.Start(t, memstore.New())
	node.OK("PUT", "arcade", "{}")
	source := strings.Replace(goProgram.FindStringSubmatch(read(t, "clients.md"))[1], "http://127.0.0.1:8080", node.URL, 1)
	program := exec.CommandContext(t.Context(), buildOutside(t, source))
	program.Env = shellEnv()
	output, err := program.CombinedOutput()
	require.NoError(t, err, string(output))
	require.Equal(t, "rank 1\nleader ann 30\n", string(output))
}
