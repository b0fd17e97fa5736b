package web

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheClientIsTheNearestAddressThatIsNoProxy(t *testing.T) {
	t.Parallel()
	trusted, err := parseProxies([]string{"10.0.0.0/8", " ::1", "::ffff:172.16.0.0/108"})
	require.NoError(t, err)
	const proxy = "10.0.0.1:80"
	for _, c := range []struct{ peer, headers, want string }{
		{"192.0.2.9:80", "192.0.2.1", "192.0.2.9"},
		{proxy, "", "10.0.0.1"},
		{proxy, "192.0.2.1", "192.0.2.1"},
		{proxy, "192.0.2.1:4711", "192.0.2.1"},
		{proxy, "2001:db8::1", "2001:db8::1"},
		{proxy, "[2001:db8::1]", "2001:db8::1"},
		{proxy, "[2001:db8::1]:4711", "2001:db8::1"},
		{proxy, "::ffff:192.0.2.1", "192.0.2.1"},
		{"[::1]:80", "6.6.6.6, 192.0.2.1:4711 ,172.16.0.2:80", "192.0.2.1"},
		{"[::ffff:10.0.0.1]:80", "6.6.6.6|192.0.2.1|10.0.0.2", "192.0.2.1"},
		{proxy, "10.0.0.3, 10.0.0.2", "10.0.0.3"},
		{proxy, "6.6.6.6, unknown, 10.0.0.2", "10.0.0.2"},
		{proxy, "6.6.6.6,", "10.0.0.1"},
	} {
		require.Equal(t, c.want, trusted.client(c.peer, strings.Split(c.headers, "|")).String(), "%+v", c)
	}

	_, err = parseProxies([]string{"nginx"})
	require.ErrorContains(t, err, `"nginx"`)
}
