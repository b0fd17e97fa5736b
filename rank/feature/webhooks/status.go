package webhooks

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/store"
)

// A Status is a webhook as an admin sees it.
type Status struct {
	Name   string      `json:"name"`
	URL    string      `json:"url"`
	Types  []feed.Type `json:"types"`
	Secret string      `json:"secret,omitzero"` // only from the Put that made it

	Backlog     int64     `json:"backlog"`         // events that are still to be delivered
	Missed      int64     `json:"missed,omitzero"` // events that never will be
	DeliveredAt time.Time `json:"delivered_at,omitzero"`

	// Failures is how many attempts in a row have failed, and RetryAt when the next is. LastError stays after a success.
	Failures  int       `json:"failures,omitzero"`
	RetryAt   time.Time `json:"retry_at,omitzero"`
	LastError *Failure  `json:"last_error,omitzero"`
}

// A Failure is a failed attempt to deliver an event.
type Failure struct {
	At      time.Time `json:"at"`
	Event   string    `json:"event"`
	Message string    `json:"message"`
}

// Get returns a webhook's status.
func (f *Feature) Get(ctx context.Context, board, name string) (status *Status, _ error) {
	err := f.withWebhook(ctx, board, name, func(b *rank.Board, w webhook) (err error) {
		status, err = f.status(ctx, b, name, w)
		return err
	})
	return status, err
}

// List returns the status of each of a board's webhooks, by name.
func (f *Feature) List(ctx context.Context, board string) ([]*Status, error) {
	if _, err := f.host.LoadBoard(ctx, board); err != nil { // a missing lasting shard does not tell of a deleted board
		return nil, err
	}
	return rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (all []*Status, _ error) {
		answers, err := f.host.Lasting(b).Read(ctx, store.Query{Op: store.Get, Table: names, ID: namesID})
		if errors.Is(err, store.ErrStale) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		for name := range strings.FieldsSeq(answers[0].Value) {
			if status, err := f.Get(ctx, board, name); err == nil {
				all = append(all, status)
			} else if rank.ErrorOf(err).Code != CodeNoWebhook {
				return nil, err
			}
		}
		return all, nil
	})
}

func (f *Feature) status(ctx context.Context, b *rank.Board, name string, w webhook) (*Status, error) {
	waiting, dropped, err := f.feed.Backlog(ctx, b, w.Position)
	return &Status{
		Name: name, URL: w.URL, Types: slices.Sorted(maps.Keys(w.Position)),
		Backlog: waiting, Missed: w.Missed + dropped, DeliveredAt: w.DeliveredAt,
		Failures: w.Retry.Failures, RetryAt: w.Retry.At, LastError: w.LastError,
	}, err
}
