package lists_test

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/feature/lists"
)

func TestASourceKeepsNoPartOfItsRequest(t *testing.T) {
	t.Parallel()
	request := strings.Repeat("ann/recent?token=", 10)
	kept := weak.Make(unsafe.StringData(request))
	key, read, err := lists.New().Source(lists.List{Player: request[:3], Name: request[4:10]})
	require.NoError(t, err)
	runtime.GC()
	require.Nil(t, kept.Value())
	runtime.KeepAlive(key)
	runtime.KeepAlive(read)
}
