package source

import (
	"crypto/tls"
	"errors"
	"net/url"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/rankcast/rankcast/rank/internal/tlsurl"
)

// kafkaOptions returns the client options in a URL, from which the queue's own parameters have been taken.
func kafkaOptions(u *url.URL) ([]kgo.Opt, error) {
	if u.Scheme != "kafka" && u.Scheme != "kafka+tls" || u.Path != "" && u.Path != "/" {
		return nil, errURL
	}
	brokers := append([]string{u.Host}, u.Query()["addr"]...)
	// The caller tries again too. After the default number of retries, it would get a timeout and not the cause.
	options := []kgo.Opt{kgo.ClientID("rankcast"), kgo.SeedBrokers(brokers...), kgo.RequestRetries(len(brokers))}
	take(u, "addr")

	var config *tls.Config
	if u.Scheme == "kafka+tls" {
		config = &tls.Config{MinVersion: tls.VersionTLS12}
		options = append(options, kgo.DialTLSConfig(config))
	}
	if err := tlsurl.Take(u).Apply(config, "kafka+tls"); err != nil {
		return nil, err
	}

	if name := take(u, "sasl"); name != "" || u.User != nil {
		mechanism := saslMechanism(name, u.User)
		if mechanism == nil || u.User == nil {
			return nil, errors.New("to log in to Kafka, give both USER:PASSWORD@ and sasl=plain, scram-sha-256 or scram-sha-512")
		}
		options = append(options, kgo.SASL(mechanism))
	}
	if u.RawQuery != "" { // it is not quoted, as it could be part of a password
		return nil, errors.New("the parameters of a Kafka URL are topic, addr, sasl, tls_ca_file, tls_cert_file, tls_key_file, tls_server_name, name, from and since")
	}
	return options, nil
}

// saslMechanism returns nil for an unknown name.
func saslMechanism(name string, user *url.Userinfo) sasl.Mechanism {
	password, _ := user.Password()
	switch name {
	case "plain":
		return plain.Auth{User: user.Username(), Pass: password}.AsMechanism()
	case "scram-sha-256":
		return scram.Auth{User: user.Username(), Pass: password}.AsSha256Mechanism()
	case "scram-sha-512":
		return scram.Auth{User: user.Username(), Pass: password}.AsSha512Mechanism()
	}
	return nil
}
