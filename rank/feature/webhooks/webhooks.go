// Package webhooks delivers a board's feed to the URLs that an admin gives, as Standard Webhooks.
//
// A webhook is a position in the feed and a task that moves it on. Both are in the board's lasting shard, so the
// commit that appends an event also schedules its delivery, and nothing is copied into a queue. Each webhook gets its
// events one at a time, in order and at least once.
package webhooks

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/feed"
	"github.com/rankcast/rankcast/rank/store"
)

// CodeNoWebhook is the code of the error for a name that is not one of the board's webhooks.
const CodeNoWebhook rank.Code = "webhook_not_found"

// MaxPerBoard is how many webhooks a board may have.
const MaxPerBoard = 20

// Options have safe defaults.
type Options struct {
	// Networks are where this node may connect, besides public addresses.
	Networks []netip.Prefix

	// Timeout is how long a delivery may take, from connecting to the end of the reply: 15 s by default.
	Timeout time.Duration
}

// Feature is the webhooks of every board.
type Feature struct {
	host    *rank.Host
	feed    *feed.Feature
	sender  *sender
	retries chan struct{} // holds a value for each running delivery to a receiver that is failing
}

// New returns the feature, for Engine.Use. The engine must use the feed too.
func New(events *feed.Feature, options Options) *Feature {
	return &Feature{
		feed: events, sender: newSender(options.Networks, cmp.Or(options.Timeout, 15*time.Second)),
		retries: make(chan struct{}, maxRetriesAtOnce),
	}
}

// Register is called by Engine.Use.
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	f.feed.OnAppend(scheduleDeliveries)
	h.HandleExternalTask(deliverTask, f.deliver)
}

// Close closes the idle connections to receivers. Call it once the engine has stopped.
func (f *Feature) Close() { f.sender.transport.CloseIdleConnections() }

// A Spec is what an admin sets.
type Spec struct {
	URL   string      `json:"url"`
	Types []feed.Type `json:"types"` // nil for all

	// NewSecret replaces the secret of a webhook that exists.
	NewSecret bool `json:"new_secret"`
}

// types checks the spec's types, and returns them in the order of feed.Types.
func (s Spec) types() ([]feed.Type, error) {
	known := feed.Types()
	for _, t := range s.Types {
		if !slices.Contains(known, t) {
			return nil, rank.CodeInvalid.New("types has %.64q; the types are %q", t, known)
		}
	}
	if s.Types == nil {
		return known, nil
	}
	if len(s.Types) == 0 {
		return nil, rank.CodeInvalid.New("types is empty; leave it out to get every type")
	}
	return slices.DeleteFunc(known, func(t feed.Type) bool { return !slices.Contains(s.Types, t) }), nil
}

// Put makes a webhook, which gets the events from now on, or changes one, which keeps its backlog
// and is tried again at once. The status has the secret only if that is new.
func (f *Feature) Put(ctx context.Context, board, name string, spec Spec) (_ *Status, created bool, _ error) {
	types, badTypes := spec.types()
	if err := cmp.Or(checkName(name), f.sender.checkURL(spec.URL), badTypes); err != nil {
		return nil, false, err
	}
	secret, revision := newSecret(), rand.Text()
	status, err := rank.WithBoard(ctx, f.host, board, func(b *rank.Board) (*Status, error) {
		if err := f.host.CreateLasting(ctx, b); err != nil {
			return nil, err
		}
		var w webhook
		err := f.host.Lasting(b).Update(ctx, func(tx *rank.Tx) (err error) {
			if w, err = load(tx, name); err != nil {
				return err
			}
			if created = !w.exists(); created || spec.NewSecret {
				w.Secret = secret
			}
			w.URL, w.Revision, w.Retry = spec.URL, revision, retry{}
			w.Position, err = w.Position.For(tx, types)
			tx.Schedule(deliverTask, name, f.host.Now())
			return cmp.Or(err, save(tx, name, w), list(tx, name, true))
		})
		if err != nil {
			return nil, err
		}
		status, err := f.status(ctx, b, name, w)
		if err == nil && w.Secret == secret {
			status.Secret = secret
		}
		return status, err
	})
	return status, created, err
}

func checkName(name string) error { return rank.CheckName("the webhook's name", name) }

func newSecret() string {
	var key [32]byte
	_, _ = rand.Read(key[:]) // never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key[:])
}

func notFound(name string) error { return CodeNoWebhook.New("there is no webhook %q", name) }

// Delete removes a webhook with its backlog. A delivery that has begun may still arrive.
func (f *Feature) Delete(ctx context.Context, board, name string) error {
	return f.withWebhook(ctx, board, name, func(b *rank.Board, _ webhook) error {
		return f.host.Lasting(b).For(store.Erasure).Update(ctx, func(tx *rank.Tx) error {
			tx.Put(webhooks, name, "")
			tx.Unschedule(deliverTask, name)
			return list(tx, name, false)
		})
	})
}

// withWebhook calls do with a webhook that exists.
func (f *Feature) withWebhook(ctx context.Context, board, name string, do func(*rank.Board, webhook) error) error {
	if err := checkName(name); err != nil {
		return err
	}
	return f.host.WithBoard(ctx, board, func(b *rank.Board) error {
		w, err := f.read(ctx, b, name)
		if errors.Is(err, store.ErrStale) || err == nil && !w.exists() { // stale: the board has no lasting shard
			return notFound(name)
		}
		if err != nil {
			return err
		}
		return do(b, w)
	})
}
