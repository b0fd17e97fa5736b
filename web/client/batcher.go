package client

import (
	"context"
	"runtime"
	"slices"
	"sync"
)

// With a few requests at a time, the server works on one while the client reads another's reply, and a slow one does not
// hold up every score. Larger batches would save little more, and leave nothing to overlap.
const maxRequests, maxShared = 4, 256

// A batcher joins concurrent scores into requests, with no timer. A score goes at once if a request may start. Otherwise
// it goes when one ends, with all the others that queued meanwhile.
type batcher struct {
	send func([]*attempt)

	mu      sync.Mutex
	queue   []*attempt
	senders int // goroutines in sendAll
}

// do sends a score once, and waits for its outcome or the end of ctx.
func (b *batcher) do(ctx context.Context, score encodedScore) Outcome {
	a := &attempt{encodedScore: score, cancelled: ctx.Done(), done: make(chan struct{})}
	b.mu.Lock()
	b.queue = append(b.queue, a)
	// A queue that was not empty has a sender on its way, or every sender is busy.
	if len(b.queue) == 1 {
		b.addSender()
	}
	b.mu.Unlock()

	select {
	case <-a.done:
		return a.Outcome
	case <-ctx.Done():
		return Outcome{Result{ID: score.id}, ctx.Err()}
	}
}

// addSender needs the lock.
func (b *batcher) addSender() {
	if b.senders < maxRequests {
		b.senders++
		go b.sendAll()
	}
}

// sendAll ends when the queue is empty. The requests belong to no caller, so that none can cancel another's score.
func (b *batcher) sendAll() {
	for {
		runtime.Gosched() // callers that are ready to run can then join this batch
		batch := b.take()
		if len(batch) == 0 {
			return
		}
		b.send(batch)
		for _, a := range batch {
			close(a.done)
		}
	}
}

// take removes the next batch from the queue. If there is none, it counts its sender as ended.
func (b *batcher) take() []*attempt {
	b.mu.Lock()
	defer b.mu.Unlock()
	var batch []*attempt
	for len(batch) == 0 && len(b.queue) > 0 {
		n := batchLength(b.queue, maxShared)
		batch, b.queue = slices.DeleteFunc(b.queue[:n], (*attempt).isCancelled), b.queue[n:]
	}
	if len(b.queue) > 0 {
		b.addSender()
	} else {
		b.queue = nil
	}
	if len(batch) == 0 {
		b.senders--
	}
	return batch
}

func (a *attempt) isCancelled() bool {
	select {
	case <-a.cancelled:
		return true
	default:
		return false
	}
}
