package redistest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/stretchr/testify/require"
)

// ServeTLS opens a second port, with a certificate that signs itself, and returns its URL.
func (s *Server) ServeTLS() string {
	t := s.t
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.ParseIP(loopback)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)

	file := filepath.Join(t.TempDir(), "server.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	require.NoError(t, os.WriteFile(file, both, 0o600))
	s.do("config", "set", "tls-cert-file", file, "tls-key-file", file, "tls-auth-clients", "no")

	var port string
	await(t, "a free port", func() bool {
		port = randomPort()
		return s.client.ConfigSet(t.Context(), "tls-port", port).Err() == nil
	})
	return "rediss://" + net.JoinHostPort(loopback, port)
}
