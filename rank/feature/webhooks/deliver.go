package webhooks

import (
	"context"
	cryptorand "crypto/rand"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// deliverTask sends a webhook its next event. The key is the webhook's name.
	deliverTask = "webhook"

	// An event is tried for retryPeriod. The pause doubles from firstPause to longestPause.
	retryPeriod  = 3 * 24 * time.Hour
	firstPause   = time.Second
	longestPause = 10 * time.Minute

	// maxRetriesAtOnce bounds the connections that a node spends on failing receivers. A
	// retry that would pass it waits for busyPause. A receiver that is working never waits.
	maxRetriesAtOnce = 128
	busyPause        = 5 * time.Second
)

// A message is the body of a delivery.
type message struct {
	feed.Event
	Missed int64 `json:"missed,omitzero"` // events that were lost since the delivery before
}

// scheduleDeliveries schedules the task of each webhook that wants a new event, but not before its next retry.
func scheduleDeliveries(tx *rank.Tx, appended feed.Type, now time.Time) error {
	for name := range strings.FieldsSeq(tx.Get(names, namesID)) {
		w, err := load(tx, name)
		if err != nil {
			return err
		}
		if _, wanted := w.Position[appended]; wanted && w.Retry.At.After(now) {
			tx.Schedule(deliverTask, name, w.Retry.At)
		} else if wanted {
			tx.Schedule(deliverTask, name, now)
		}
	}
	return nil
}

// deliver is the handler of deliverTask. It reads the event afresh for each attempt, so an erase reaches it.
func (f *Feature) deliver(ctx context.Context, task rank.Task) (time.Time, error) {
	b, name := task.Board, task.Key
	w, err := f.read(ctx, b, name)
	if err != nil || !w.exists() || w.Retry.At.After(f.host.Now()) {
		return w.Retry.At, err
	}
	event, err := f.feed.Next(ctx, b, w.Position)
	if err != nil || event == nil {
		return time.Time{}, err
	}
	if w.Retry.Failures > 0 {
		select {
		case f.retries <- struct{}{}:
			defer func() { <-f.retries }()
		default:
			return f.host.Now().Add(withJitter(busyPause)), nil
		}
	}
	_, failure := f.sender.send(ctx, w, message{event.Event, w.Untold + event.Missed})
	if failure != nil && ctx.Err() != nil { // the node is stopping, which is no fault of the receiver
		return time.Time{}, ctx.Err()
	}
	attempted := w.after(event, failure, f.host.Now().UTC().Truncate(time.Millisecond))
	return f.host.Now(), f.host.Lasting(b).For(store.Upkeep).Update(context.WithoutCancel(ctx), func(tx *rank.Tx) error {
		if current, err := load(tx, name); err != nil || current.Revision != w.Revision {
			return err
		}
		return save(tx, name, attempted)
	})
}

// after returns the webhook as an attempt leaves it.
func (w webhook) after(event *feed.Pending, failure error, now time.Time) webhook {
	w.Revision = cryptorand.Text()
	if failure == nil {
		w.Position, w.Missed, w.Untold = event.After, w.Missed+event.Missed, 0
		w.Retry, w.DeliveredAt = retry{}, now
		return w
	}
	w.LastError = &Failure{At: now, Event: event.ID, Message: failure.Error()}
	if w.Retry.Event != event.ID {
		w.Retry.Event, w.Retry.Since = event.ID, now
	}
	w.Retry.At = now.Add(withJitter(backoff(w.Retry.Failures))).Truncate(time.Millisecond)
	w.Retry.Failures++
	if now.Sub(w.Retry.Since) >= retryPeriod {
		lost := event.Missed + 1
		w.Position, w.Missed, w.Untold = event.After, w.Missed+lost, w.Untold+lost
	}
	return w
}

// backoff returns the pause after a failure that follows so many others.
func backoff(failures int) time.Duration { return min(firstPause<<min(failures, 20), longestPause) }

// withJitter takes up to a quarter off a pause, so that webhooks that failed together do not retry together.
func withJitter(pause time.Duration) time.Duration { return pause - rand.N(pause/4) }

// SampleType is the type of the event that Test sends. It is none of the feed's, so no receiver acts on it by mistake.
const SampleType feed.Type = "webhook.test"

// An Outcome says how a receiver answered a sample.
type Outcome struct {
	Delivered bool   `json:"delivered"`
	Status    int    `json:"status,omitzero"` // of the reply, if there was one
	Error     string `json:"error,omitzero"`
}

// Test sends a webhook a sample, once and at once. The sample is not in the feed, and changes no status.
func (f *Feature) Test(ctx context.Context, board, name string) (outcome Outcome, _ error) {
	err := f.withWebhook(ctx, board, name, func(_ *rank.Board, w webhook) error {
		data, err := json.Marshal(map[string]string{"board": board, "webhook": name}, json.Deterministic(true))
		if err != nil {
			return err
		}
		sample := feed.Event{ID: "test_" + cryptorand.Text(), Type: SampleType, Timestamp: f.host.Now().UTC().Truncate(time.Millisecond), Data: data}
		status, failure := f.sender.send(ctx, w, message{Event: sample})
		if outcome = (Outcome{Delivered: failure == nil, Status: status}); failure != nil {
			outcome.Error = failure.Error()
		}
		return nil
	})
	return outcome, err
}
