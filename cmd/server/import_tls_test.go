package main_test

import (
	"net/url"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

func TestASortedSetIsImportedOverTLSWithAPrivateCA(t *testing.T) {
	sh := newTransferShell(t)
	source, ca := redistest.Start(t, "--appendonly", "no"), redistest.NewCA(t)
	link := "rediss://127.0.0.1:" + source.ServeTLS(ca, "127.0.0.1")
	require.NoError(t, source.Client().ZAdd(t.Context(), "scores", redis.Z{Member: "ann", Score: 5}).Err())

	require.Contains(t, sh.fails("import", "cup", link, "--set", "scores"), "certificate")
	require.Contains(t, sh.ok("import", "cup", link+"?tls_ca_file="+url.QueryEscape(ca.File), "--set", "scores"), "imported 1 of 1 rows")
}
