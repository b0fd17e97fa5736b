package webhooks

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests call only functions of an address or a URL. They connect to nothing.

func TestTheGuardAllowsOnlyPublicAddressesAndItsNetworks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		guard            guard
		allowed, refused string
	}{{
		allowed: `1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
			2606:4700::1 2001:200::1 ::ffff:1.1.1.1 64:ff9b::101:101`,
		refused: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.1 168.63.129.16 169.254.1.1 172.16.0.1
			172.31.255.255 192.0.0.8 192.0.2.1 192.88.99.1 192.168.1.1 198.19.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b::7f00:1 64:ff9b:1::1 100::1 2001::1
			2001:db8::1 2001:db8::1%eth0 2002:a00:1::1 3fff::1 5f00::1 fc00::1 fd00::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1`,
	}, {
		guard:   prefixes("10.1.0.0/16", "fd00::/8"),
		allowed: `10.1.2.3 ::ffff:10.1.2.3 fd00::1 1.1.1.1`,
		refused: `10.2.0.0 127.0.0.1 fc00::1`,
	}} {
		for text := range strings.FieldsSeq(c.allowed + " " + c.refused) {
			err := c.guard.control("tcp", netip.AddrPortFrom(netip.MustParseAddr(text), 443).String(), nil)
			assert.Equal(t, slices.Contains(strings.Fields(c.allowed), text), err == nil, text)
		}
		require.Error(t, c.guard.control("tcp", "example.com:443", nil), "only an address can be checked")
	}
}

func TestAURLIsRefusedWithItsFault(t *testing.T) {
	t.Parallel()
	s := newSender(nil, time.Second)
	assert.Nil(t, s.transport.Proxy, "a proxy would connect without the guard")
	require.NoError(t, s.checkURL("https://example.com:8443/hooks?from=rankcast"))
	for text, fault := range map[string]string{
		"":                            "must be like",
		"example.com/hook":            "must be like",
		"ftp://example.com":           "must be like",
		"https:///hook":               "must be like",
		"https://example.com/a b":     "must be like",
		"https://example.com/\r\nX:1": "must be like",
		"https://ann:pw@example.com":  "no user or password",
		"https://example.com:65536":   "a port is",
		"http://10.0.0.1/":            "--webhook-networks",
		"http://[::ffff:127.0.0.1]/":  "--webhook-networks",

		"https://example.com/" + strings.Repeat("a", maxURL): "bytes long",
	} {
		assert.ErrorContains(t, s.checkURL(text), fault, text)
	}
}
