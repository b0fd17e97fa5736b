package redisstore

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRedisBeforeSevenIsRefused(t *testing.T) {
	t.Parallel()
	checkCompatible := func(version string) error {
		return parseInfo("# Server\r\nredis_version:" + version + "\r\nredis_mode:standalone\r\nrole:master\r\n").checkCompatible(standalone)
	}
	require.ErrorContains(t, checkCompatible("6.2.14"), "upgrade it to 7.0")
	require.NoError(t, checkCompatible("7.0.0"))
	require.NoError(t, checkCompatible("10.1.0"))
}
