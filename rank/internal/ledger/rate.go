package ledger

import (
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

var rates = board.PerPlayer(store.Table{Name: "rate"})

// Throttle is a rate limiter that allows so many calls in a span, all at once if need be. It counts
// one call, or returns how long to wait. Its state is a cell, so the limit holds across nodes.
func Throttle(tx *batch.Tx, table store.Table, id string, allowance int, span time.Duration, now time.Time) (wait time.Duration) {
	restored := now.UnixNano() // when the full allowance is available again
	if record := tx.Get(table, id); record != "" {
		// It is never more than a span away, unless a clock was fast.
		if stored := store.KeyInt(record); stored <= restored+int64(span+time.Minute) {
			restored = max(restored, stored)
		}
	}
	restored += int64(span) / int64(allowance)
	if wait = time.Duration(restored-now.UnixNano()) - span; wait > 0 {
		return wait
	}
	tx.Put(table, id, store.IntKey(restored))
	return 0
}

// LimitRate counts a write that came with the player's own token, and refuses it if the player is over the board's rate.
func (p *PlayerTx) LimitRate() error {
	if err := p.CheckBlock(p.ID); err != nil {
		return err
	}
	if wait := Throttle(p.Tx, rates, p.ID, p.Board.Rate, time.Minute, p.Now); wait > 0 {
		return fault.RateLimited.New("a player may write %d times a minute here (the board's rate); slow down", p.Board.Rate).After(wait)
	}
	if IsGuest(p.ID) {
		p.postponeExpiry()
	}
	return nil
}
