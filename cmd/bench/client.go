package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httputil"
	"slices"
	"strconv"
	"time"
)

// ioTimeout is the longest that the run waits for any reply before it fails.
const ioTimeout = time.Minute

// A client is a minimal HTTP/1.1 connection. It parses as little as possible, because the load generator shares its
// cores with the servers.
type client struct {
	*rawConn
	addr     string
	extended time.Time
	in       *bufio.Reader
	body     []byte
	release  func() bool
}

// dial returns a client whose connection closes when ctx ends.
func dial(ctx context.Context, addr string) (*client, error) {
	conn, err := (&net.Dialer{Timeout: ioTimeout, KeepAlive: -1}).DialContext(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	tcp := conn.(*net.TCPConn)
	w, err := newRawConn(tcp)
	// A reset leaves no port in TIME_WAIT, which rounds of 10,000 viewers would use up.
	if err := errors.Join(err, tcp.SetLinger(0)); err != nil {
		tcp.Close()
		return nil, err
	}
	return &client{rawConn: w, addr: addr, in: bufio.NewReader(w), release: context.AfterFunc(ctx, func() { tcp.Close() })}, nil
}

// extendDeadline moves the connection's deadline forward, at most once a second to save time.
func (c *client) extendDeadline() error {
	if time.Since(c.extended) < time.Second {
		return nil
	}
	c.extended = time.Now()
	return c.conn.SetDeadline(c.extended.Add(ioTimeout))
}

func (c *client) close() {
	c.release()
	c.conn.Close()
}

func encode(addr, authorization, method, path, body string) []byte {
	request := fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: %s\r\nAuthorization: %s\r\n", method, path, addr, authorization)
	if body != "" {
		request = fmt.Appendf(request, "Content-Type: application/json\r\nContent-Length: %d\r\n", len(body))
	}
	return append(request, "\r\n"+body...)
}

// send makes a request that must succeed.
func (c *client) send(bearer, method, path, body string) ([]byte, error) {
	return c.exchange(encode(c.addr, "Bearer "+bearer, method, path, body), "2")
}

// exchange sends a request and returns the reply's body, which is valid until the next call. It fails unless the status
// starts with want.
func (c *client) exchange(request []byte, want string) ([]byte, error) {
	c.request = request
	if err := c.extendDeadline(); err != nil {
		return nil, err
	}
	line, err := c.in.ReadSlice('\n')
	if err != nil {
		return nil, err
	}
	var refusal string
	if status := bytes.TrimPrefix(line, []byte("HTTP/1.1 ")); !bytes.HasPrefix(status, []byte(want)) {
		refusal = string(status)
	}
	if err := c.readRest(); err != nil {
		return nil, err
	}
	if refusal != "" {
		return nil, fmt.Errorf("refused: %s%s", refusal, c.body)
	}
	return c.body, nil
}

// readRest reads the headers and the body. It recognises header names only in net/http's capitalisation.
func (c *client) readRest() error {
	length, chunked := 0, false
	for {
		line, err := c.in.ReadSlice('\n')
		if err != nil {
			return err
		}
		if len(line) <= len("\r\n") {
			break
		}
		if value, ok := bytes.CutPrefix(line, []byte("Content-Length:")); ok {
			if length, err = strconv.Atoi(string(bytes.TrimSpace(value))); err != nil {
				return err
			}
		}
		chunked = chunked || bytes.HasPrefix(line, []byte("Transfer-Encoding:"))
	}
	if chunked {
		return c.readChunks()
	}
	return c.readBody(length)
}

func (c *client) readBody(length int) error {
	c.body = slices.Grow(c.body[:0], length)[:length]
	_, err := io.ReadFull(c.in, c.body)
	return err
}

func (c *client) readChunks() error {
	body := bytes.NewBuffer(c.body[:0])
	if _, err := body.ReadFrom(httputil.NewChunkedReader(c.in)); err != nil {
		return err
	}
	c.body = body.Bytes()
	_, err := c.in.Discard(len("\r\n"))
	return err
}
