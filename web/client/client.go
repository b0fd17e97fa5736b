// Package client calls a Rankcast server. It imports none of the server's code.
//
// A Client gives each score an id and sends it again during an outage, so the score counts once. Scores that
// goroutines submit at the same time share a request.
package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Config says which server to call, and how. Only URL is required.
type Config struct {
	// URL is the server's address, with any path that a proxy adds.
	URL string

	// Key is a key or a token. KeyFunc, if set, replaces it, and is called for each request from any goroutine.
	Key     string
	KeyFunc func() string

	// Patience is for how long a score or a read is tried again. The default is a minute, and a negative value means
	// one try. It must be below the server's --retry-window.
	Patience time.Duration

	// Timeout limits each try of a score or a read. The default is 15 seconds.
	Timeout time.Duration

	// HTTPClient replaces the Client's own.
	HTTPClient *http.Client
}

// A Client calls one server as one caller. It is safe for concurrent use, and batches best when a program has only one.
type Client struct {
	config   Config
	batchers map[replyOptions]*batcher
}

// New returns a Client. It makes no request.
func New(config Config) (*Client, error) {
	if link, err := url.Parse(config.URL); err != nil || link.Host == "" || link.Scheme != "http" && link.Scheme != "https" {
		return nil, errors.New("the server's URL must be like https://boards.example.com")
	}
	config.URL = strings.TrimSuffix(config.URL, "/")
	config.Patience, config.Timeout = cmp.Or(config.Patience, time.Minute), cmp.Or(config.Timeout, 15*time.Second)
	if config.HTTPClient == nil {
		// The default transport keeps two idle connections, so concurrent reads would keep opening new ones.
		transport := &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 256, IdleConnTimeout: time.Minute}
		config.HTTPClient = &http.Client{Transport: transport, CheckRedirect: keepMethod}
	}
	c := &Client{config: config, batchers: map[replyOptions]*batcher{}}
	for _, options := range []replyOptions{{false, false}, {false, true}, {true, false}, {true, true}} {
		c.batchers[options] = &batcher{send: func(batch []*attempt) { c.sendBatch(context.Background(), batch) }}
	}
	return c, nil
}

// keepMethod stops at a redirect that would turn a write into a GET, whose success would pass for the write's.
func keepMethod(next *http.Request, earlier []*http.Request) error {
	if next.Method != earlier[0].Method || len(earlier) >= 10 {
		return http.ErrUseLastResponse
	}
	return nil
}

// Close closes idle connections. Calls that are under way go on.
func (c *Client) Close() { c.config.HTTPClient.CloseIdleConnections() }

// Call makes any call of the API. The path starts with /v1, and is already escaped. It sends body as JSON and decodes the
// response into reply; either may be nil. Fields are matched by their exact JSON names.
//
// A GET is tried again during an outage. Any other method is sent once, and only ctx limits its time.
func (c *Client) Call(ctx context.Context, method, path string, body, reply any) (err error) {
	var text []byte
	if body != nil {
		if text, err = json.Marshal(body); err != nil {
			return err
		}
	}
	if method != http.MethodGet {
		return c.exchange(ctx, method, path, text, reply)
	}
	return c.retry(ctx, func() error { return c.try(ctx, method, path, text, reply) })
}

// Stream sends a body of any size and kind once, and returns the successful response. The caller closes its body.
func (c *Client) Stream(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.config.URL+path, body)
	if err != nil {
		return nil, err
	}
	request.Header = c.header()
	response, err := c.config.HTTPClient.Do(request)
	if err != nil {
		return nil, connectionError{err}
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		return nil, errorOf(response)
	}
	return response, nil
}

func (c *Client) header() http.Header {
	key := c.config.Key
	if c.config.KeyFunc != nil {
		key = c.config.KeyFunc()
	}
	if key = strings.TrimSpace(key); key == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + key}}
}

// try is exchange within the Timeout.
func (c *Client) try(ctx context.Context, method, path string, body []byte, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	return c.exchange(ctx, method, path, body, reply)
}

func (c *Client) exchange(ctx context.Context, method, path string, body []byte, reply any) error {
	response, err := c.Stream(ctx, method, path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return connectionError{err}
	}
	if reply == nil || response.StatusCode == http.StatusNoContent {
		return nil
	}
	return json.Unmarshal(text, reply)
}

// boardPath returns the path of a board, followed by more parts. It escapes each.
func boardPath(board string, parts ...string) (string, error) {
	var path strings.Builder
	path.WriteString("/v1/boards")
	for _, part := range append([]string{board}, parts...) {
		// A proxy or a redirect would drop such a part, and so reach another route.
		if part == "" || part == "." || part == ".." {
			return "", invalid("the name of a board or a player cannot be %q", part)
		}
		path.WriteString("/" + url.PathEscape(part))
	}
	return path.String(), nil
}
