package rank_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The compiler keeps other packages out of rank/internal, but not those under rank.
func TestFeaturesUseOnlyThePublicAPIAndTheCoreImportsNoFeature(t *testing.T) {
	t.Parallel()
	const prefix = "github.com/rankcast/rankcast/rank"
	output, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	require.NoError(t, err)

	features := 0
	for line := range strings.Lines(strings.ReplaceAll(string(output), prefix, "rank")) {
		paths := strings.Fields(line)
		isFeature := strings.HasPrefix(paths[0], "rank/feature/")
		for _, imported := range paths[1:] {
			if !isFeature {
				assert.NotContains(t, imported, "rank/feature/", paths[0])
			} else if strings.HasPrefix(imported, "rank/internal/") {
				// These are utilities that know nothing of the engine.
				assert.Contains(t, []string{"rank/internal/points", "rank/internal/tlsurl", "rank/internal/wait"}, imported, paths[0])
			}
		}
		if isFeature {
			features++
		}
	}
	require.Positive(t, features)
}
