package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
)

// A baseline is what Rankcast is measured against. The bare ones do the least that any server could for the same work,
// and the report calls them the floor.
//
// Baselines and the probe are helper processes: this program, started with helperVariable set to their kind.
const (
	helperVariable = "RANKCAST_BENCH_FLOOR"

	bareHandler = "handler"
	bareSockets = "sockets"
)

// serveHelperIfAsked serves forever in a helper process, and returns at once in any other.
func serveHelperIfAsked() {
	var handler http.Handler
	switch os.Getenv(helperVariable) {
	case bareHandler:
		handler = fixedReply([]byte("{" + tenRows(lead) + "}"))
	case bareSockets:
		handler = startBroadcast()
	case handWrittenKind:
		handler = newHandWritten()
	case probeKind:
		handler = newProbe()
	default:
		return
	}
	addr := flag.String("addr", "", "where to listen")
	flag.Parse()
	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, handler)) //nolint:gosec // bare on purpose, and on loopback
}

// tenRows returns the JSON fields of a top 10, the same size as the server's.
func tenRows(best int64) string {
	rows := make([]string, leaders)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"rank":%d,"player":"%s","score":%d}`, i+1, playerID(i), best-int64(i))
	}
	return fmt.Sprintf(`"total":%d,"entries":[%s]`, leaders, strings.Join(rows, ","))
}

func fixedReply(body []byte) http.HandlerFunc {
	contentType := []string{"application/json"}
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = contentType
		_, _ = w.Write(body) // the load generator reports a broken reply
	}
}

// A broadcast is the baseline for fan-out. It writes the newest board to plain sockets, with no library, store, reader,
// deadline or second node. Scores that arrive during a round share the next one.
type broadcast struct {
	frame   atomic.Pointer[[]byte]
	changed chan struct{}

	mu      sync.Mutex
	best    int64
	sockets []net.Conn
}

func startBroadcast() http.Handler {
	b := &broadcast{changed: make(chan struct{}, 1)}
	b.raise(initialBest)
	go b.sendRounds() // until the process is killed

	mux := http.NewServeMux()
	mux.Handle("GET /readyz", fixedReply(nil))
	mux.HandleFunc("GET /live", b.join)
	mux.HandleFunc("POST /scores", func(w http.ResponseWriter, r *http.Request) {
		var score entry
		if err := json.UnmarshalRead(r.Body, &score); err != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		b.raise(score.Score)
	})
	return mux
}

func (b *broadcast) join(w http.ResponseWriter, _ *http.Request) {
	socket, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	_, _ = socket.Write(append([]byte("HTTP/1.1 101 Switching Protocols\r\n\r\n"), *b.frame.Load()...)) // the viewer reports a broken socket
	b.sockets = append(b.sockets, socket)
}

func (b *broadcast) raise(score int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.best = max(b.best, score)
	text := `{"type":"snapshot",` + tenRows(b.best) + "}"
	b.frame.Store(new(append([]byte{finalBit | opText, twoByteLength, byte(len(text) >> 8), byte(len(text))}, text...)))
	select {
	case b.changed <- struct{}{}:
	default:
	}
}

// sendRounds uses every core, and gives each socket the board as it is at that moment.
func (b *broadcast) sendRounds() {
	for range b.changed {
		b.mu.Lock()
		sockets := b.sockets
		b.mu.Unlock()

		var writers sync.WaitGroup
		for share := range slices.Chunk(sockets, len(sockets)/runtime.GOMAXPROCS(0)+1) {
			writers.Go(func() {
				for _, socket := range share {
					_, _ = socket.Write(*b.frame.Load()) // the viewer reports a broken socket
				}
			})
		}
		writers.Wait()
	}
}
