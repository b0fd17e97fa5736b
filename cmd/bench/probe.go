package main

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
)

// A probe measures how a heavy load affects another client, which only reads the top 10. It runs as a helper process,
// because inside the load generator it would measure the generator's own queue.
const probeKind = "probe"

// A probeTarget tells a probe which board to read.
type probeTarget struct{ Addr, Path, Key string }

// newProbe returns the probe's handler. The probe reads from POST /start until POST /stop, which replies with the p99
// and the maximum latency in nanoseconds.
func newProbe() http.Handler {
	const warmUp = 100 * time.Millisecond
	var reader sync.WaitGroup
	var samples []sample
	var failure error
	stopped, mux := make(chan struct{}), http.NewServeMux()

	mux.Handle("GET /readyz", fixedReply(nil))
	mux.HandleFunc("POST /start", func(w http.ResponseWriter, r *http.Request) {
		var e probeTarget
		if err := json.UnmarshalRead(r.Body, &e); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		c := topTen.at(200)
		c.ranks, c.token = anyRanks, func(int) string { return e.Key }
		reads := stream{c, e.Addr, &board{path: e.Path, scores: make([]atomic.Int64, 1)}, 8}
		reader.Go(func() {
			samples, failure = runDuring(context.WithoutCancel(r.Context()), warmUp, func(context.Context) error { <-stopped; return nil }, reads)
		})
		time.Sleep(warmUp)
	})
	mux.HandleFunc("POST /stop", func(w http.ResponseWriter, _ *http.Request) {
		close(stopped)
		if reader.Wait(); failure != nil {
			http.Error(w, failure.Error(), http.StatusBadGateway)
			return
		}
		_ = json.MarshalWrite(w, []int64{int64(samples[0].p99), int64(samples[0].worst)}) // the caller reports a broken reply
	})
	return mux
}

// withProbe runs work while a probe reads. It returns the probe's latencies and the node's peak memory.
func (r *runner) withProbe(ctx context.Context, s *deployment, work func(context.Context) error) (reads sample, peak float64, err error) {
	probe, err := r.startHelper(ctx, probeKind)
	if err != nil {
		return reads, 0, err
	}
	defer probe.Kill()
	body, err := json.Marshal(probeTarget{s.node.Addr(), s.board.path, writeKey})
	if err == nil {
		err = adminCall(ctx, probe, http.MethodPost, "/start", string(body), nil)
	}
	if err != nil {
		return reads, 0, err
	}

	var watcher sync.WaitGroup
	var failure error
	watching, stop := context.WithCancel(ctx)
	watcher.Go(func() {
		for last := false; !last && failure == nil; {
			last = sleep(watching, 100*time.Millisecond) != nil
			var held float64
			held, failure = residentMemory(ctx, s.node.PID())
			peak = max(peak, held)
		}
	})
	var got [2]int64
	err = errors.Join(work(ctx), adminCall(ctx, probe, http.MethodPost, "/stop", "", &got))
	stop()
	watcher.Wait()
	return sample{p99: time.Duration(got[0]), worst: time.Duration(got[1])}, peak, errors.Join(err, failure)
}
