// Package openapi holds the API's OpenAPI document, which is not generated. Its tests
// check it against the server's real routes, replies, frames and error codes.
package openapi

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/goccy/go-yaml"
)

//go:embed openapi.yaml
var source []byte

// JSON returns the document, with its aliases written out. The bytes are shared.
var JSON = sync.OnceValues(func() ([]byte, error) {
	var document yaml.MapSlice
	if err := yaml.UnmarshalWithOptions(source, &document, yaml.UseOrderedMap()); err != nil {
		return nil, err
	}
	document = slices.DeleteFunc(document, func(item yaml.MapItem) bool { return item.Key == "x-pieces" })
	return yaml.MarshalWithOptions(document, yaml.JSON())
})
