package redisstore

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRedisBeforeSevenIsRefused(t *testing.T) {
	t.Parallel()
	suits := func(version string) error {
		return parseInfo("# Server\r\nredis_version:" + version + "\r\nredis_mode:standalone\r\nrole:master\r\n").suits(standalone)
	}
	require.ErrorContains(t, suits("6.2.14"), "upgrade it to 7.0")
	require.NoError(t, suits("7.0.0"))
	require.NoError(t, suits("10.1.0"))
}
