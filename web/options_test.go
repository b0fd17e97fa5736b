package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store/memstore"
	"github.com/rankcast/rankcast/web"
	"github.com/rankcast/rankcast/web/access"
)

func TestAnEmptySecretInTheOptionsIsRefused(t *testing.T) {
	t.Parallel()
	options := web.Options{Secrets: access.Secrets{access.TokenSecret: {""}}} // as from a variable that is not set
	_, err := web.New(t.Context(), rank.New(memstore.New(), rank.Options{}), options)
	require.ErrorContains(t, err, "at least 16 characters")
}
