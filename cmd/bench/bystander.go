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

// A bystander only reads the top 10, and should hardly notice any strain. It is started
// as a floor is: in the generator's own process, it would time the generator's queue.
const bystanderKind = "bystander"

// An errand tells a bystander what to read.
type errand struct{ Addr, Path, Key string }

// newBystander reads from POST /start until POST /stop, which replies with the p99 and the worst, in nanoseconds.
func newBystander() http.Handler {
	const warmUp = 100 * time.Millisecond
	var reader sync.WaitGroup
	var samples []sample
	var failure error
	stopped, mux := make(chan struct{}), http.NewServeMux()

	mux.Handle("GET /readyz", fixedReply(nil))
	mux.HandleFunc("POST /start", func(w http.ResponseWriter, r *http.Request) {
		var e errand
		if err := json.UnmarshalRead(r.Body, &e); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		c := topTen.at(200)
		c.ranks, c.token = anyRanks, func(int) string { return e.Key }
		reads := stream{c, e.Addr, &board{path: e.Path, scores: make([]atomic.Int64, 1)}, 8}
		reader.Go(func() {
			samples, failure = during(context.WithoutCancel(r.Context()), warmUp, func(context.Context) error { <-stopped; return nil }, reads)
		})
		time.Sleep(warmUp)
	})
	mux.HandleFunc("POST /stop", func(w http.ResponseWriter, _ *http.Request) {
		close(stopped)
		if reader.Wait(); failure != nil {
			http.Error(w, failure.Error(), http.StatusBadGateway)
			return
		}
		_ = json.MarshalWrite(w, []int64{int64(samples[0].p99), int64(samples[0].worst)}) // the generator sees a failure
	})
	return mux
}

// endure does some work beside a bystander, and returns how they fared and the most memory that the node held.
func (l *lab) endure(ctx context.Context, s *site, work func(context.Context) error) (reads sample, peak float64, err error) {
	bystander, err := l.floor(ctx, bystanderKind)
	if err != nil {
		return reads, 0, err
	}
	defer bystander.Kill()
	body, err := json.Marshal(errand{s.node.Addr(), s.board.path, writeKey})
	if err == nil {
		err = ask(ctx, bystander, http.MethodPost, "/start", string(body), nil)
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
			held, failure = resident(ctx, s.node.PID())
			peak = max(peak, held)
		}
	})
	var got [2]int64
	err = errors.Join(work(ctx), ask(ctx, bystander, http.MethodPost, "/stop", "", &got))
	stop()
	watcher.Wait()
	return sample{p99: time.Duration(got[0]), worst: time.Duration(got[1])}, peak, errors.Join(err, failure)
}
