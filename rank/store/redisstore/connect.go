package redisstore

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/rankcast/rankcast/rank/internal/tlsurl"
)

// A mode is a way to run Redis, as INFO names it.
type mode string

const (
	standalone mode = "standalone"
	sentinel   mode = "sentinel"
	cluster    mode = "cluster"
)

// These replace go-redis's defaults, with which a call to an unreachable server can take
// 20 seconds. Options in the URL, such as read_timeout, override them.
const (
	dialTimeout = time.Second
	ioTimeout   = 2 * time.Second
	retries     = 2
	maxBackoff  = 40 * time.Millisecond
)

// The store uses RESP2, because with RESP3 the client checks for push messages before each reply.
const resp2 = 2

var (
	errURL = errors.New("the Redis URL must look like redis://HOST:PORT, rediss://HOST:PORT, " +
		"redis+sentinel://HOST:PORT?master_name=NAME or redis+cluster://HOST:PORT, with any password percent-encoded")
	errReplicaReads = errors.New("reads must go to the master, so remove the option that sends them to replicas")
)

// ParseURL parses the redis:// or rediss:// URL of one server, with the tls_
// options that [Open] describes. Its errors never contain a password.
func ParseURL(rawURL string) (*redis.Options, error) {
	u, tlsParams, err := splitURL(rawURL)
	if err != nil {
		return nil, err
	}
	o, err := parseStandalone(u.String(), tlsParams)
	return o, explainURLError(u, err)
}

// NewClient returns a client for any URL that [Open] takes, for a Redis that holds other data. It does not connect yet.
// Each connection checks the server's version and mode, but not its durability. Its errors never contain a password.
func NewClient(rawURL string) (redis.UniversalClient, error) {
	s := &Store{volatile: true}
	_, err := s.connect(rawURL)
	return s.client, err
}

// connect creates the client, and returns its address without any password.
func (s *Store) connect(rawURL string) (address string, err error) {
	u, tlsParams, err := splitURL(rawURL)
	if err != nil {
		return "", err
	}
	scheme, suffix, _ := strings.Cut(u.Scheme, "+")
	u.Scheme, s.mode = scheme, cmp.Or(mode(suffix), standalone)

	switch s.mode {
	case standalone:
		err = s.connectStandalone(u.String(), tlsParams)
	case sentinel:
		err = s.connectSentinel(u.String(), tlsParams)
	case cluster:
		err = s.connectCluster(u.String(), tlsParams)
	default:
		return "", errURL
	}
	return cmp.Or(u.Host, u.Path), explainURLError(u, err)
}

// splitURL parses a URL, and takes out the options that go-redis does not know.
func splitURL(rawURL string) (*url.URL, tlsurl.Options, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Opaque != "" || u.Fragment != "" {
		return nil, tlsurl.Options{}, errURL // err would quote the URL
	}
	return u, tlsurl.Take(u), nil
}

func explainURLError(u *url.URL, err error) error {
	if err == nil {
		return nil
	}
	// A password that was not percent-encoded can end up in the parts that err quotes.
	if strings.Contains(u.Path+u.RawQuery, "@") || u.Query().Has("password") {
		return errURL
	}
	return fmt.Errorf("the Redis URL is not valid: %w", err)
}

func parseStandalone(rawURL string, tlsParams tlsurl.Options) (*redis.Options, error) {
	o, err := redis.ParseURL(rawURL)
	if err != nil {
		return nil, err
	}
	o.DisableIdentity, o.MaintNotificationsConfig = true, noMaintenance()
	return o, tlsParams.Apply(o.TLSConfig, "rediss")
}

func (s *Store) connectStandalone(rawURL string, tlsParams tlsurl.Options) error {
	o, err := parseStandalone(rawURL, tlsParams)
	if err != nil {
		return err
	}
	o.OnConnect, o.Protocol, o.ContextTimeoutEnabled = s.checkConnection, resp2, true
	o.MaxRetries = cmp.Or(o.MaxRetries, retries)
	setShortTimeouts(&o.DialerRetries, &o.DialTimeout, &o.ReadTimeout, &o.MaxRetryBackoff)
	s.client, s.channel = redis.NewClient(o), s.keys.channel(o.DB)
	return nil
}

func (s *Store) connectSentinel(rawURL string, tlsParams tlsurl.Options) error {
	o, err := redis.ParseFailoverURL(rawURL)
	switch {
	case err != nil:
		return err
	case o.MasterName == "":
		return errors.New("add ?master_name=NAME")
	case o.ReplicaOnly || o.RouteByLatency || o.RouteRandomly:
		return errReplicaReads
	}
	if err = tlsParams.Apply(o.TLSConfig, "rediss"); err != nil {
		return err
	}
	o.OnConnect, o.Protocol, o.ContextTimeoutEnabled, o.DisableIdentity = s.checkConnection, resp2, true, true
	o.MaxRetries = cmp.Or(o.MaxRetries, retries)
	setShortTimeouts(&o.DialerRetries, &o.DialTimeout, &o.ReadTimeout, &o.MaxRetryBackoff)
	s.client, s.channel = redis.NewFailoverClient(o), s.keys.channel(o.DB)
	return nil
}

func (s *Store) connectCluster(rawURL string, tlsParams tlsurl.Options) error {
	o, err := redis.ParseClusterURL(rawURL)
	switch {
	case err != nil:
		return err
	case o.ReadOnly || o.RouteByLatency || o.RouteRandomly:
		return errReplicaReads
	}
	if err = tlsParams.Apply(o.TLSConfig, "rediss"); err != nil {
		return err
	}
	o.OnConnect, o.Protocol, o.ContextTimeoutEnabled, o.DisableIdentity = s.checkConnection, resp2, true, true
	o.MaintNotificationsConfig = noMaintenance()
	o.MaxRetries = cmp.Or(o.MaxRetries, 1) // for writes, which go straight to a node
	setShortTimeouts(&o.DialerRetries, &o.DialTimeout, &o.ReadTimeout, &o.MaxRetryBackoff)
	s.cluster = redis.NewClusterClient(o)
	s.client, s.channel = s.cluster, s.keys.channel(0)
	return nil
}

// noMaintenance turns off a handshake that only Redis Enterprise supports.
func noMaintenance() *maintnotifications.Config {
	return &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
}

// setShortTimeouts sets the options that the URL left unset. It takes pointers because
// go-redis has them in three unrelated structs.
func setShortTimeouts(dials *int, dial, read, backoff *time.Duration) {
	*dials = cmp.Or(*dials, 1)
	*dial = cmp.Or(*dial, dialTimeout)
	*read = cmp.Or(*read, ioTimeout) // also the default for the write timeout
	*backoff = cmp.Or(*backoff, maxBackoff)
}
