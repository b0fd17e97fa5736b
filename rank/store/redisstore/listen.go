package redisstore

import (
	"bytes"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankcast/rankcast/rank/internal/wait"
	"github.com/rankcast/rankcast/rank/store"
)

const (
	// A subscription that is silent for idleTimeout is pinged. After another idleTimeout of silence, it is closed.
	idleTimeout = 1500 * time.Millisecond

	resubscribePause = 200 * time.Millisecond

	// deniedPause is the pause after an ACL has refused the subscription, which only an operator can fix.
	deniedPause = 5 * time.Second

	// checkTimeout bounds one background check, so that a frozen master cannot stop the checks of the others.
	checkTimeout = 2 * time.Second
)

// Listen implements [store.Store]. While it runs, the store checks every second that Redis is safe and
// has lost nothing, and logs an error if not. It also deletes old receipts after an erasure.
func (s *Store) Listen(ctx context.Context, onNotice func(store.Notice), onGap func()) {
	var checks sync.WaitGroup
	defer checks.Wait()
	checks.Go(func() {
		for wait.For(ctx, s.resendWindow/expiryChecks) {
			s.expireReceipts(ctx)
		}
	})
	if !s.volatile {
		checks.Go(func() { repeatCheck(ctx, s.watchSafety()) })
	}
	if s.journalled { // the journal finds and repairs losses
		s.keepSubscribed(ctx, onNotice, func(bool) { onGap() })
		return
	}

	losses := newLossDetector(s)
	s.losses.Store(losses)
	checks.Go(func() { repeatCheck(ctx, losses.check) })
	s.keepSubscribed(ctx, func(n store.Notice) {
		losses.observeNotice(n)
		onNotice(n)
	}, func(subscribed bool) {
		losses.setSubscribed(subscribed)
		onGap()
	})
}

func repeatCheck(ctx context.Context, check func(context.Context)) {
	for wait.For(ctx, checkInterval) {
		bounded, cancel := context.WithTimeout(ctx, checkTimeout)
		check(bounded)
		cancel()
	}
}

// keepSubscribed subscribes, and resubscribes after each failure, until ctx ends. It calls changed when a
// subscription begins or ends. go-redis's own loop hides reconnections, and does not notice a silent
// connection. In a cluster every master gets every notice, so any working master will do.
func (s *Store) keepSubscribed(ctx context.Context, onNotice func(store.Notice), changed func(subscribed bool)) {
	var source stickyMaster
	for warned, wasDenied := false, false; ; {
		subscribed := false
		err := s.onAnyMaster(ctx, &source, func(master *redis.Client) error {
			return s.subscribe(ctx, master, onNotice, func() {
				if warned {
					s.log.InfoContext(ctx, "hearing notices from Redis again")
				}
				subscribed, warned = true, false
				changed(true)
			})
		})
		if ctx.Err() != nil {
			return
		}
		if subscribed {
			changed(false)
		}

		denied, pause := redis.HasErrorPrefix(err, "NOPERM"), resubscribePause
		if denied {
			pause = deniedPause
		}
		if denied && !wasDenied {
			s.log.ErrorContext(ctx, "Redis does not let this user subscribe to notices, so viewers get changes late "+
				"(ACL SETUSER NAME &"+string(s.keys)+"* +subscribe +publish +ping)", "error", err)
		} else if !warned {
			s.log.WarnContext(ctx, "cannot hear notices from Redis; retrying", "error", err)
		}
		warned, wasDenied = true, denied
		if !wait.For(ctx, pause) {
			return
		}
	}
}

// subscribe listens on one connection, until anything goes wrong with it.
func (s *Store) subscribe(ctx context.Context, master *redis.Client, onNotice func(store.Notice), confirmed func()) error {
	subscription := master.Subscribe(ctx)
	defer subscription.Close()
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })() // only this interrupts a read
	if err := subscription.Subscribe(ctx, s.channel); err != nil {
		return err
	}

	for pinged := false; ; {
		received, err := subscription.ReceiveTimeout(ctx, idleTimeout)
		if pinged = errors.Is(err, os.ErrDeadlineExceeded) && !pinged; pinged {
			err = subscription.Ping(ctx)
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
			if notice.Writes = r.writes(); r.err != nil {
				return r.err
			}
			notice.Note = bytes.Clone(r.rest) // a listener may keep it, without the writes
			onNotice(notice)
		}
	}
}
