package sqlstore

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// mysqlOptions are the options of a URL. All but the last are named as in MySQL's own client.
var mysqlOptions = []string{"ssl-mode", "ssl-ca", "ssl-cert", "ssl-key", "socket", "atomic-writes"}

var (
	errMySQLURL = errors.New("a MySQL URL must look like mysql://USER:PASSWORD@HOST:PORT/NAME, with the password percent-encoded " +
		"and no options but " + strings.Join(mysqlOptions, ", "))
	errSSLMode = errors.New("ssl-mode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY, and one of the last two with ssl-ca")
)

func isMySQLURL(address string) bool {
	return strings.HasPrefix(address, "mysql:") || strings.HasPrefix(address, "mariadb:") ||
		strings.Contains(address, "@tcp(") || strings.Contains(address, "@unix(") // the driver's own form, which is refused
}

// parseMySQLURL returns the driver's settings, and whether the URL says that the server's disk writes pages atomically.
func parseMySQLURL(address string) (config *mysql.Config, atomicWrites bool, err error) {
	link, err := url.Parse(address)
	if err != nil || hasUnescapedPassword(address) || link.Scheme != "mysql" && link.Scheme != "mariadb" || len(link.Path) < 2 {
		return nil, false, errMySQLURL
	}
	options, err := url.ParseQuery(link.RawQuery)
	for name := range options {
		if !slices.Contains(mysqlOptions, name) {
			err = errMySQLURL
		}
	}
	if err != nil {
		return nil, false, errMySQLURL
	}

	config = mysql.NewConfig()
	host := cmp.Or(link.Hostname(), "localhost")
	config.Net, config.Addr, config.DBName = "tcp", net.JoinHostPort(host, cmp.Or(link.Port(), "3306")), link.Path[1:]
	if options.Has("socket") {
		config.Net, config.Addr = "unix", options.Get("socket")
	}
	config.User = link.User.Username()
	config.Passwd, _ = link.User.Password()
	return config, options.Get("atomic-writes") == "true", configureTLS(config, host, options)
}

func configureTLS(config *mysql.Config, host string, options url.Values) error {
	mode := "PREFERRED"
	secure := &tls.Config{ServerName: host}
	if options.Has("ssl-ca") {
		authorities, err := os.ReadFile(options.Get("ssl-ca"))
		if err != nil {
			return fmt.Errorf("ssl-ca: %w", err)
		}
		if mode, secure.RootCAs = "VERIFY_IDENTITY", x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM(authorities) {
			return errors.New("ssl-ca: the file has no certificate in PEM form")
		}
	}
	if options.Has("ssl-cert") || options.Has("ssl-key") {
		certificate, err := tls.LoadX509KeyPair(options.Get("ssl-cert"), options.Get("ssl-key"))
		if err != nil {
			return fmt.Errorf("ssl-cert and ssl-key: %w", err)
		}
		secure.Certificates = []tls.Certificate{certificate}
	}

	switch mode = strings.ToUpper(cmp.Or(options.Get("ssl-mode"), mode)); {
	case mode == "VERIFY_IDENTITY":
	case mode == "VERIFY_CA" && secure.RootCAs == nil:
		return errors.New("ssl-mode=VERIFY_CA needs ssl-ca, or it would accept the certificate of any public site")
	case mode == "VERIFY_CA":
		secure.InsecureSkipVerify = true
		secure.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, secure.RootCAs) }
	case secure.RootCAs != nil:
		return errSSLMode
	case mode == "REQUIRED", mode == "PREFERRED":
		secure.InsecureSkipVerify, config.AllowFallbackToPlaintext = true, mode == "PREFERRED"
	case mode == "DISABLED":
		secure = nil
	default:
		return errSSLMode
	}
	config.TLS = secure
	return nil
}

// verifyChain checks that one of the roots issued a server's certificate, whatever host it names.
func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	intermediates := x509.NewCertPool()
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates})
	return err
}
