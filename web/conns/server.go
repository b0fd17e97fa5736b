// Package conns bounds what HTTP connections hold in all: open files, the requests
// that are arriving or being handled, and the replies that clients have yet to read.
//
// At a limit, the server closes the connection that has kept it waiting longest. So
// idle and slow clients make way for prompt ones, and no address needs a quota: all
// the clients behind one proxy are served as if each had an address of its own.
package conns

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// MaxHeaderBytes holds a URL that names 1,000 players of 128 percent-encoded bytes, and a token.
	MaxHeaderBytes = 448 << 10

	// grace is how long a client has to send a request or take a reply, however full the server is.
	grace = 100 * time.Millisecond
)

// Limits have safe defaults.
type Limits struct {
	// Connections is the most that are open at once, apart from hijacked ones.
	Connections int

	// Files, if set, returns how many open files are left for those connections.
	Files func() int

	// Bodies is how many of them may be waiting for the rest of a body. Each
	// has a handler's stack and buffers, and so costs twice what an idle one does.
	Bodies int

	// RequestBytes and KeyRequestBytes bound the headers and bodies of callers without a key and with one.
	RequestBytes, KeyRequestBytes int

	// ReplyBytes bounds the replies that are being written.
	ReplyBytes int
}

// A Server is an http.Server within Limits.
type Server struct {
	*http.Server
	limits Limits

	open, bodies, requests, keyRequests, replies pool
}

// NewServer returns a server for a handler.
func NewServer(handler http.Handler, limits Limits, log *slog.Logger) *Server {
	limits.Connections = cmp.Or(limits.Connections, 10_240)
	limits.Bodies = cmp.Or(limits.Bodies, 4096)
	limits.RequestBytes = cmp.Or(limits.RequestBytes, 32<<20)
	limits.KeyRequestBytes = cmp.Or(limits.KeyRequestBytes, 64<<20)
	limits.ReplyBytes = cmp.Or(limits.ReplyBytes, 64<<20)
	return &Server{limits: limits, Server: &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn), MaxHeaderBytes: MaxHeaderBytes,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		ConnContext: func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, contextKey{}, c) },
		ConnState:   track,
	}}
}

func track(conn net.Conn, state http.ConnState) {
	switch c := conn.(*Conn); state {
	case http.StateActive:
		c.pastHeaders.Store(true)
	case http.StateIdle:
		c.idle()
	case http.StateHijacked:
		c.forget()
	default:
	}
}

// Serve is http.Server.Serve for a TCP listener.
func (s *Server) Serve(tcp net.Listener) error {
	return s.Server.Serve(&listener{Listener: tcp, server: s})
}

func (s *Server) maxOpen() int {
	if s.limits.Files == nil {
		return s.limits.Connections
	}
	return max(1, min(s.limits.Connections, s.limits.Files()))
}

type listener struct {
	net.Listener
	server *Server
	closed atomic.Bool
}

// Accept makes room for each new connection. While none can be evicted, further ones wait in the kernel's queue.
func (l *listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	s := l.server
	for !s.open.trim(s.maxOpen()-1, now()-int64(grace)) && !l.closed.Load() {
		time.Sleep(grace / 20)
	}
	c := newConn(accepted.(*net.TCPConn), s)
	s.open.set(c, 1)
	return c, nil
}

func (l *listener) Close() error {
	l.closed.Store(true)
	return l.Listener.Close()
}
