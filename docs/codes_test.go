package docs_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rankcast/rankcast/web"
)

func TestTheAPIPageListsEveryErrorCode(t *testing.T) {
	t.Parallel()
	_, errors, _ := strings.Cut(read(t, "api.md"), "## Errors")
	for _, code := range append(web.Codes(), "node_unavailable") {
		assert.True(t, strings.Contains(errors, "`"+string(code)+"`"), code)
	}
}
