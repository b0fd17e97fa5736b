package hub

import (
	"bufio"
	"net"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"github.com/rankcast/rankcast/rank"
)

// smallBuffer is large enough for any control frame. Viewers send nothing else, and an asyncConn does its own
// buffering.
const smallBuffer = 144

// upgrade accepts a WebSocket, and connects it through netConn. If it returns an error, it has written nothing.
func upgrade(w http.ResponseWriter, request *http.Request, netConn *asyncConn) (*websocket.Conn, error) {
	h := &hijacker{ResponseWriter: w, netConn: netConn}
	// No cookie is ever a credential, so a page of any origin may connect.
	conn, err := websocket.Accept(h, request, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err == nil {
		return conn, nil
	}
	return nil, rank.CodeUpgradeRequired.New("connect with a WebSocket, or GET entries instead (%.200s)", strings.TrimSpace(h.refusal))
}

// A hijacker gives the WebSocket library an asyncConn with small buffers. It captures the library's plain-text errors,
// so that the caller can reply in JSON.
type hijacker struct {
	http.ResponseWriter
	netConn *asyncConn
	refusal string
}

func (h *hijacker) WriteHeader(status int) {
	if status != http.StatusSwitchingProtocols {
		return
	}
	h.ResponseWriter.WriteHeader(status)
	if gin, ok := h.ResponseWriter.(interface{ WriteHeaderNow() }); ok {
		gin.WriteHeaderNow()
	}
}

func (h *hijacker) Write(p []byte) (int, error) {
	h.refusal = string(p)
	return len(p), nil
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(sendBuffer) // the kernel's own size also works
	}
	h.netConn.Conn = conn
	h.netConn.socket.open(conn)
	reader := buffers.Reader
	if reader.Buffered() == 0 {
		reader = bufio.NewReaderSize(conn, smallBuffer)
	}
	return h.netConn, bufio.NewReadWriter(reader, bufio.NewWriterSize(h.netConn, smallBuffer)), nil
}
