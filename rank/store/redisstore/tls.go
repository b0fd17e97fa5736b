package redisstore

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
)

// tlsOptions are the parameters of a URL that go-redis does not know.
type tlsOptions struct{ caFile, certFile, keyFile, serverName string }

// takeTLSOptions removes the parameters from the URL, and returns them.
func takeTLSOptions(u *url.URL) (o tlsOptions) {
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

// apply completes the configuration that go-redis made, which is nil without TLS.
func (o tlsOptions) apply(config *tls.Config) error {
	if config == nil {
		if o != (tlsOptions{}) {
			return errors.New("the tls_ options need TLS: start the URL with rediss")
		}
		return nil
	}
	// go-redis sets the first host's name. With no name, each host is checked against the one that was dialled.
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
