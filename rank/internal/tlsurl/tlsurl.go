// Package tlsurl reads the parameters with which a server's URL names a private CA, a client certificate or a host name.
package tlsurl

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
)

// Options are the tls_ parameters of a URL.
type Options struct{ caFile, certFile, keyFile, serverName string }

// Take removes the parameters from the URL, and returns them.
func Take(u *url.URL) (o Options) {
	query := u.Query()
	for name, value := range map[string]*string{
		"tls_ca_file": &o.caFile, "tls_cert_file": &o.certFile, "tls_key_file": &o.keyFile, "tls_server_name": &o.serverName,
	} {
		if query.Has(name) {
			*value = query.Get(name)
			query.Del(name)
			u.RawQuery = query.Encode()
		}
	}
	return o
}

// Apply completes a configuration, which is nil if the URL does not ask for TLS with the given scheme.
func (o Options) Apply(config *tls.Config, scheme string) error {
	if config == nil {
		if o != (Options{}) {
			return fmt.Errorf("the tls_ options need TLS: start the URL with %s", scheme)
		}
		return nil
	}
	// A client library may have set the first host's name. With no name, each host is checked against the one that was dialled.
	config.ServerName = o.serverName

	if o.caFile != "" {
		authorities, err := os.ReadFile(o.caFile)
		if err != nil {
			return fmt.Errorf("tls_ca_file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return fmt.Errorf("tls_ca_file: %s has no certificate in PEM format", o.caFile)
		}
	}
	if o.certFile != "" || o.keyFile != "" {
		certificate, err := tls.LoadX509KeyPair(o.certFile, cmp.Or(o.keyFile, o.certFile))
		if err != nil {
			return fmt.Errorf("tls_cert_file and tls_key_file: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return nil
}
