package openapi_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web"
	"github.com/rankcast/rankcast/web/access"
	"github.com/rankcast/rankcast/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// served starts a node, and loads its document after passing it to any edits.
func served(t *testing.T, edits ...func(any)) (*webtest.Node, *openapi3.T) {
	t.Helper()
	node := webtest.Start(t, memstore.New())
	var tree any
	node.As("").OK("GET", "/openapi.json", nil).Into(&tree) // which refuses a repeated key
	for _, edit := range edits {
		edit(tree)
	}
	text, err := json.Marshal(tree)
	require.NoError(t, err)
	document, err := openapi3.NewLoader().LoadFromData(text)
	require.NoError(t, err)
	return node, document
}

func TestTheDocumentIsValid(t *testing.T) {
	t.Parallel()
	_, document := served(t)
	require.Equal(t, "3.1.0", document.OpenAPI)
	require.Empty(t, document.Extensions)
	require.NoError(t, document.Validate(t.Context(), openapi3.EnableSchemaFormatValidation()))
}

func TestTheDocumentHasTheServersRoutesAndNoOthers(t *testing.T) {
	t.Parallel()
	node, document := served(t)
	// The least that a caller may bring, where "" is nothing.
	least := func(needs access.Permission) string {
		switch {
		case access.Read.Allows(needs):
			return ""
		case access.Player.Allows(needs):
			return "token"
		case needs&^(access.Manage|access.Admin) == 0:
			return "adminKey"
		default:
			return "writeKey"
		}
	}
	actual, described := map[string][]string{}, map[string][]string{}
	for _, r := range node.Parts.Routes() {
		path := regexp.MustCompile(`:(\w+)`).ReplaceAllString(r.Path, "{$1}")
		actual[r.Method+" "+path] = append(slices.Sorted(slices.Values(r.Parameters)), "needs "+least(r.Needs))
	}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			var names []string
			for _, parameter := range slices.Concat(item.Parameters, operation.Parameters) {
				if parameter.Value.In == openapi3.ParameterInQuery {
					names = append(names, parameter.Value.Name)
				}
			}
			slices.Sort(names)
			needs := "needs " + strings.Join(slices.Sorted(maps.Keys((*operation.Security)[0])), "")
			described[method+" "+path] = append(names, needs)
		}
	}
	assert.Equal(t, actual, described, "openapi.yaml must have each route, with its query parameters and who may call it")
}

func TestTheDocumentHasTheServersErrorCodes(t *testing.T) {
	t.Parallel()
	_, document := served(t)
	var codes []any
	for _, code := range web.Codes() {
		codes = append(codes, string(code))
	}
	require.ElementsMatch(t, codes, document.Components.Schemas["ErrorCode"].Value.Enum)
}
