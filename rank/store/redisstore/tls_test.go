package redisstore_test

import (
	"fmt"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/store/redisstore/redistest"
)

const (
	byName    = "localhost"
	byAddress = "127.0.0.1"

	slowDial = "dial_timeout=30s" // a handshake on a busy machine can outlast the default
)

func trusting(ca *redistest.CA) string { return slowDial + "&tls_ca_file=" + url.QueryEscape(ca.File) }

func TestTLSChecksTheCertificateAgainstAPrivateCA(t *testing.T) {
	t.Parallel()
	server, ca := redistest.Start(t), redistest.NewCA(t)
	port := server.ServeTLS(ca, byName)
	named, unnamed := "rediss://"+byName+":"+port+"?", "rediss://"+byAddress+":"+port+"?"

	for link, cause := range map[string]string{
		named + slowDial:                     "unknown authority",
		named + trusting(redistest.NewCA(t)): "unknown authority",
		unnamed + trusting(ca):               "cannot validate certificate for " + byAddress,
		named + "tls_ca_file=" + url.QueryEscape(filepath.Join(t.TempDir(), "none")): "tls_ca_file: open",
		named + "tls_ca_file=tls_test.go":                                            "no certificate in PEM format",
		named + "tls_cert_file=tls_test.go":                                          "tls_cert_file and tls_key_file",
		server.URL() + "?" + trusting(ca):                                            "start the URL with rediss",
	} {
		require.Contains(t, refusal(t, link, safe), cause, link)
	}
	for _, link := range []string{named + trusting(ca), unnamed + trusting(ca) + "&tls_server_name=" + byName, unnamed + slowDial + "&skip_verify=true"} {
		commit(t, open(t, link), putting(score("ann", 1)))
	}

	configure(t, server, "tls-auth-clients", "yes")
	refusal(t, named+trusting(ca), safe)
	client := url.QueryEscape(ca.Issue("rankcast"))
	requireCell(t, open(t, named+trusting(ca)+"&tls_cert_file="+client+"&tls_key_file="+client), score("ann", 1))
}

func TestUnderSentinelEachHostIsCheckedAgainstItsOwnName(t *testing.T) {
	t.Parallel()
	ca := redistest.NewCA(t)
	link := func(masterCertificate string) string {
		port := redistest.StartTLSSentinel(ca, byName, redistest.Start(t).ServeTLS(ca, masterCertificate))
		return "rediss+sentinel://" + byName + ":" + port + "?master_name=main&" + trusting(ca)
	}
	commit(t, openWith(t, link(byAddress), volatile), putting(score("ann", 1)))

	shared := link(byName)
	require.Contains(t, refusal(t, shared, volatile), "cannot validate certificate for "+byAddress)
	commit(t, openWith(t, shared+"&tls_server_name="+byName, volatile), putting(score("ann", 1)))
}

func TestInAClusterEachHostIsCheckedAgainstItsOwnName(t *testing.T) {
	t.Parallel()
	ca := redistest.NewCA(t)
	redistest.Start(t).ServeTLS(ca, byName) // skips the test if this Redis has no TLS
	s := open(t, "rediss+cluster://"+byName+":"+redistest.StartTLSCluster(ca, byName)+"?"+trusting(ca))
	l := listen(t, s)
	for i := range 16 { // enough shards to reach every master
		_, err := s.Commit(t.Context(), store.Shard(fmt.Sprint(i)), putting(score("ann", 1)))
		require.NoError(t, err)
		receive(t, l.notices)
	}
}
