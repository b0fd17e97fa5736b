package main_test

import (
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/cmd/server/servertest"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
	"github.com/rankcast/rankcast/rank/store/sqlstore/pgtest"
	"github.com/rankcast/rankcast/web/webtest"
)

// composeLocally runs what docker-compose.yml does, as processes, and returns an admin who calls through nginx.
func composeLocally(t *testing.T) (nodes []server, proxy *servertest.Nginx, admin webtest.Client) {
	env := []string{
		"RANKCAST_REDIS=" + redistest.Start(t).URL(), "RANKCAST_DATABASE=" + pgtest.Start(t).URL(),
		"RANKCAST_TRUSTED_PROXIES=127.0.0.1,192.168.0.0/16", "RANKCAST_ADMIN_KEY=", "RANKCAST_DEMO=",
	}
	nodes = []server{serveIn(t, t.TempDir(), env), serveIn(t, t.TempDir(), env)}
	proxy, err := servertest.StartNginx(t.Context(), nodes[0].Addr(), nodes[1].Addr())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, proxy.Stop()) })
	return nodes, proxy, webtest.NewClient(t, proxy.URL(), nodes[0].keys(t, env)["RANKCAST_ADMIN_KEY"])
}

func TestARollingRestartBehindNginxFailsNoRetriedRequest(t *testing.T) {
	t.Parallel()
	nodes, proxy, admin := composeLocally(t)
	writers := startWriters(t, admin)
	token := admin.AsPlayer("ann", "game").Credential
	watch := func() webtest.Socket { return admin.As("").Watch("game/live?limit=100&token=" + token) }
	viewer, closed := watch(), make(chan int, 1)
	go func() { closed <- int(viewer.Closed()) }()
	for _, node := range nodes {
		writers.progress()
		require.NoError(t, node.Stop())
		writers.progress()
		require.NoError(t, node.Restart(t.Context()))
	}
	require.Equal(t, 1012, <-closed)
	viewer = watch()
	viewer.Shows(writers.check(admin))

	admin.OK("POST", "game/scores", `{"player":"a/b+c d","score":1}`)
	require.Contains(t, admin.OK("GET", "game/players/a%2Fb+c%20d", nil).Body, `"player":"a/b+c d"`)
	require.NoError(t, proxy.Stop())
	require.Contains(t, proxy.Logs(), "/v1/boards/game/live")
	for _, secret := range []string{token, admin.Credential} {
		require.NotContains(t, proxy.Logs()+nodes[0].Logs()+nodes[1].Logs(), secret)
	}
}

func TestAGuestsAddressIsSeenThroughNginx(t *testing.T) {
	t.Parallel()
	if listener, err := net.Listen("tcp", "127.0.0.2:0"); err != nil {
		t.Skip("this system has only one loopback address")
	} else {
		listener.Close()
	}
	_, proxy, admin := composeLocally(t)
	admin.OK("PUT", "game", `{"guests":true}`)
	// arrive brings guests from an address, directly or through a proxy on this machine.
	// It returns how many got in before the first was told to wait.
	arrive := func(address string, proxied bool, most int) (admitted int) {
		url, peer, appended := proxy.URL(), address, ""
		if proxied {
			url, peer, appended = proxy.ProxyURL(), "127.0.0.1", ", "+address+":4711"
		}
		transport := &http.Transport{DialContext: (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(peer)}}).DialContext}
		defer transport.CloseIdleConnections()
		for ; admitted < most; admitted++ {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/v1/boards/game/guests", strings.NewReader(`{"name":"Gus"}`))
			request.Header.Set("X-Forwarded-For", net.IPv4(192, 0, 2, byte(admitted)).String()+appended)
			response, err := transport.RoundTrip(request)
			if !assert.NoError(t, err) {
				break
			}
			if response.Body.Close(); response.StatusCode != http.StatusOK {
				assert.Equal(t, http.StatusTooManyRequests, response.StatusCode)
				break
			}
		}
		return admitted
	}
	var school sync.WaitGroup
	for range 8 {
		school.Go(func() { assert.Less(t, arrive("127.0.0.2", false, 1500), 1500) })
	}
	school.Wait()
	require.Equal(t, 50, arrive("127.0.0.3", false, 50))

	// The school is known through a proxy too, and the proxy's other clients do not share its allowance.
	require.Less(t, arrive("127.0.0.2", true, 500), 500)
	require.Equal(t, 50, arrive("127.0.0.4", true, 50))
}
