package redistest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rankcast/rankcast/rank/ranktest/child"
)

// A CA is a private certificate authority.
type CA struct {
	File string // its certificate, in PEM format

	t           testing.TB
	certificate *x509.Certificate
	key         ed25519.PrivateKey
}

// NewCA makes an authority that nothing trusts yet.
func NewCA(t testing.TB) *CA {
	t.Helper()
	ca := &CA{t: t, certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: "test CA"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}}
	var err error
	_, ca.key, err = ed25519.GenerateKey(nil)
	require.NoError(t, err)
	ca.File = ca.sign(ca.certificate, ca.key)
	return ca
}

// Issue returns a file with a certificate for one host name or IP address, and its key.
func (ca *CA) Issue(host string) string {
	ca.t.Helper()
	template := &x509.Certificate{Subject: pkix.Name{CommonName: host}, DNSNames: []string{host}}
	if ip := net.ParseIP(host); ip != nil {
		template.DNSNames, template.IPAddresses = nil, []net.IP{ip}
	}
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(ca.t, err)
	return ca.sign(template, key)
}

func (ca *CA) sign(template *x509.Certificate, key ed25519.PrivateKey) (file string) {
	t := ca.t
	t.Helper()
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	certificate, err := x509.CreateCertificate(rand.Reader, template, ca.certificate, key.Public(), ca.key)
	require.NoError(t, err)
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)

	file = filepath.Join(t.TempDir(), "certificate.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey})...)
	require.NoError(t, os.WriteFile(file, both, 0o600))
	return file
}

// ServeTLS opens a second port, with a certificate for the host, and returns that port.
// It skips the test if this Redis was built without TLS.
func (s *Server) ServeTLS(ca *CA, host string) (port string) {
	t := s.t
	t.Helper()
	if len(s.client.ConfigGet(t.Context(), "tls-port").Val()) == 0 {
		t.Skip("this Redis was built without TLS")
	}
	file := ca.Issue(host)
	s.do("config", "set", "tls-cert-file", file, "tls-key-file", file, "tls-ca-cert-file", ca.File, "tls-auth-clients", "no")
	await(t, "a free port", func() bool {
		port = child.RandomPort()
		return s.client.ConfigSet(t.Context(), "tls-port", port).Err() == nil
	})
	return port
}

// tlsArgs are the arguments of a server that has a certificate for the host, and dials others with TLS.
func (ca *CA) tlsArgs(host string) []string {
	file := ca.Issue(host)
	return []string{"--tls-cert-file", file, "--tls-key-file", file, "--tls-ca-cert-file", ca.File, "--tls-auth-clients", "no", "--tls-replication", "yes"}
}

// StartTLSSentinel starts a Sentinel with a certificate for the host, and
// returns its TLS port. It watches the TLS port of a master by IP address.
func StartTLSSentinel(ca *CA, host, masterPort string) (port string) {
	ca.t.Helper()
	return start(ca.t, append(sentinelArgs(ca.t, masterPort), ca.tlsArgs(host)...), withTLSPort).tlsPort
}

// StartTLSCluster starts a cluster whose nodes announce their IP address and
// have a certificate for it. The first node instead announces firstHost, and
// has a certificate for that. It returns that node's TLS port.
func StartTLSCluster(ca *CA, firstHost string) (port string) {
	ca.t.Helper()
	c := &Cluster{t: ca.t}
	for _, host := range []string{firstHost, loopback, loopback} {
		args := append(ca.tlsArgs(host), "--tls-cluster", "yes", "--cluster-preferred-endpoint-type", "hostname", "--cluster-announce-hostname", host)
		c.Nodes = append(c.Nodes, start(ca.t, serverArgs(ca.t, append(clusterArgs(), args...)), withTLSPort))
	}
	c.form()
	return c.Nodes[0].tlsPort
}
