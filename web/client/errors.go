package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
)

// An Error is the server's refusal of a call, or of one score.
type Error struct {
	// Code is one of the API's, such as "board_not_found". It is empty if a proxy or another program answered.
	Code    string `json:"code"`
	Message string `json:"message"`

	status     int // 0 for one score of a batch
	retryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// HasCode reports whether err is an *Error with one of the codes.
func HasCode[Code ~string](err error, codes ...Code) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, Code(refusal.Code))
}

func invalid(format string, args ...any) *Error {
	return &Error{Code: "invalid_request", Message: fmt.Sprintf(format, args...)}
}

// A connectionError means that no whole reply came.
type connectionError struct{ error }

func (e connectionError) Unwrap() error { return e.error }

// IsOutage reports whether a call that failed with err is worth trying again: no reply came, or the server was
// unavailable or limited the caller's rate. A write may have counted.
func IsOutage(err error) bool {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.status == http.StatusTooManyRequests || refusal.status >= http.StatusBadGateway && refusal.status <= http.StatusGatewayTimeout ||
			HasCode(err, "store_unavailable", "overloaded", "stopping", "rate_limited")
	}
	_, lost := errors.AsType[connectionError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return lost && !untrusted
}

func errorOf(response *http.Response) *Error {
	const maxBytes = 1 << 20
	var reply struct {
		Error *Error `json:"error"`
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxBytes), &reply); err != nil || reply.Error == nil {
		reply.Error = &Error{Message: fmt.Sprintf("%s answered %q, and not as Rankcast does", response.Request.URL.Host, response.Status)}
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16) // 0 if there is none
	reply.Error.status, reply.Error.retryAfter = response.StatusCode, time.Duration(seconds)*time.Second
	return reply.Error
}

// retry calls try until it ends with anything but an outage, or the Patience is used up.
func (c *Client) retry(ctx context.Context, try func() error) error {
	began := time.Now()
	for failures := 0; ; failures++ {
		err := try()
		if err == nil || ctx.Err() != nil || !IsOutage(err) {
			return err
		}
		delay := backOff(failures, err)
		if time.Since(began)+delay > c.config.Patience {
			return err
		}
		if !sleep(ctx, delay) {
			return fmt.Errorf("%w, after: %w", ctx.Err(), err)
		}
	}
}

// backOff returns how long to wait after an outage. The jitter keeps the clients of a stopped node from retrying together.
func backOff(failures int, outage error) time.Duration {
	longest := min(5*time.Second, 100*time.Millisecond<<min(failures, 10))
	delay := longest/2 + rand.N(longest/2)
	if refusal, ok := errors.AsType[*Error](outage); ok {
		delay += refusal.retryAfter
	}
	return delay
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
