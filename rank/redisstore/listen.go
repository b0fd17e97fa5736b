package redisstore

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/store"
	"github.com/rankcast/rankcast/rank/wait"
)

const (
	// A link that is silent for quietTime is pinged, and after as long again given up.
	quietTime = 1500 * time.Millisecond

	resubscribePause = 200 * time.Millisecond
)

// Listen implements [store.Store]. It has a loop of its own because go-redis's
// hides reconnections, and never notices a link that has only gone silent.
func (s *Store) Listen(ctx context.Context, heard func(store.Notice), missed func()) {
	for warned := false; ; {
		subscribed := false
		err := s.subscribe(ctx, heard, func() {
			if warned {
				s.log.InfoContext(ctx, "hearing notices from Redis again")
			}
			subscribed, warned = true, false
			missed()
		})
		if ctx.Err() != nil {
			return
		}
		if subscribed {
			missed()
		}
		if !warned {
			s.log.WarnContext(ctx, "cannot hear notices from Redis; retrying", "error", err)
			warned = true
		}
		s.relocate(ctx)
		if !wait.For(ctx, resubscribePause) {
			return
		}
	}
}

// subscribe listens on one connection, until anything goes wrong with it.
func (s *Store) subscribe(ctx context.Context, heard func(store.Notice), confirmed func()) error {
	link := s.client.Subscribe(ctx)
	defer link.Close()
	defer context.AfterFunc(ctx, func() { _ = link.Close() })() // only this interrupts a read
	if err := link.Subscribe(ctx, s.channel); err != nil {
		return err
	}

	for pinged := false; ; {
		received, err := link.ReceiveTimeout(ctx, quietTime)
		if pinged = errors.Is(err, os.ErrDeadlineExceeded) && !pinged; pinged {
			err = link.Ping(ctx)
		}
		if err != nil {
			return err
		}
		switch received := received.(type) {
		case *redis.Subscription:
			confirmed()
		case *redis.Message:
			r := &reader{rest: []byte(received.Payload)}
			notice := r.notice()
			if r.err != nil {
				return r.err
			}
			notice.Note = r.rest
			heard(notice)
		}
	}
}
