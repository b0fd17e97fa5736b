package webhooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/rankcast/rankcast/rank"
)

const (
	maxURL = 2000

	// maxReply bounds a reply's headers, and how much of its body is read so that the connection can be used again.
	maxReply = 16 << 10
)

// A sender makes the requests. It uses a transport and no http.Client, so it follows no
// redirect. The transport has no proxy, which would connect where the guard cannot see.
type sender struct {
	guard     guard
	timeout   time.Duration
	transport *http.Transport
}

func newSender(networks []netip.Prefix, timeout time.Duration) *sender {
	dialer := &net.Dialer{Timeout: timeout, Control: guard(networks).control}
	return &sender{networks, timeout, &http.Transport{
		DialContext: dialer.DialContext, TLSHandshakeTimeout: timeout, // a dial outlives the request that began it
		MaxResponseHeaderBytes: maxReply, DisableCompression: true,
		MaxIdleConns: 64, MaxIdleConnsPerHost: 16, IdleConnTimeout: 30 * time.Second,
	}}
}

// checkURL refuses a URL to which nothing could be delivered. A name is checked only when it is dialled.
func (s *sender) checkURL(text string) error {
	link, err := url.Parse(text)
	switch {
	case len(text) > maxURL:
		return rank.CodeInvalid.New("url may be %d bytes long, not %d", maxURL, len(text))
	case err != nil || link.Scheme != "http" && link.Scheme != "https" || link.Hostname() == "" || strings.Contains(text, " "):
		return rank.CodeInvalid.New("url must be like https://example.com/rankcast")
	case link.User != nil:
		return rank.CodeInvalid.New("url must have no user or password; a receiver checks the signature instead")
	}
	if port, err := strconv.ParseUint(link.Port(), 10, 16); link.Port() != "" && (err != nil || port == 0) {
		return rank.CodeInvalid.New("url has port %.20s; a port is from 1 to 65535", link.Port())
	}
	if address, err := netip.ParseAddr(link.Hostname()); err == nil {
		if err = s.guard.check(address); err != nil {
			return rank.CodeInvalid.New("url: %s", err)
		}
	}
	return nil
}

// send delivers a message, and returns the reply's status if there was one. The
// error is for an admin to read. It has neither the secret nor the reply's body.
func (s *sender) send(ctx context.Context, w webhook, m message) (status int, _ error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	request, err := newRequest(ctx, w, m)
	if err != nil {
		return 0, err
	}
	response, err := s.transport.RoundTrip(request)
	if errors.Is(err, context.DeadlineExceeded) {
		return 0, fmt.Errorf("the receiver did not answer within %s", s.timeout)
	}
	if err != nil {
		return 0, fmt.Errorf("%.300s", strings.ToValidUTF8(err.Error(), "?")) // it may quote the receiver
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusOK { // the body of a 101 is the connection, which no timeout covers
		_, _ = io.CopyN(io.Discard, response.Body, maxReply) // only the status counts
	}
	switch status = response.StatusCode; status / 100 {
	case 2:
		return status, nil
	case 3:
		return status, fmt.Errorf("the receiver answered %d, and redirects are not followed", status)
	default:
		return status, fmt.Errorf("the receiver answered %d", status)
	}
}

func newRequest(ctx context.Context, w webhook, m message) (*http.Request, error) {
	body, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(w.Secret)
	if err != nil {
		return nil, err
	}
	now := time.Now() // the receiver compares it with its own clock
	signature, err := signer.Sign(m.ID, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Rankcast")
	request.Header.Set(standardwebhooks.HeaderWebhookID, m.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}
