package ledger

import (
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/store"
)

// GuestLife is how long a guest's token lasts.
const GuestLife = 30 * 24 * time.Hour

const guestPrefix = "guest-"

var guestIDLen = len(NewGuestID())

// NewGuestID returns an id that no player has had.
func NewGuestID() string { return guestPrefix + board.NewID() }

// IsGuest reports whether an id has the form that NewGuestID gives.
func IsGuest(player string) bool {
	return len(player) == guestIDLen && strings.HasPrefix(player, guestPrefix) &&
		strings.Trim(player[len(guestPrefix):], "abcdefghijklmnopqrstuvwxyz234567") == ""
}

// IdleGuests has a row for each guest who has written anything. Its key is a Unix second by
// which their token has expired. A guest who has no score by then is deleted.
var IdleGuests = board.PerPlayer(store.Table{Name: "guest", Kind: store.Plain})

// postponeExpiry moves the guest's row in IdleGuests later. It rounds to a day, so the row changes at most daily.
func (p *PlayerTx) postponeExpiry() {
	const day = 24 * time.Hour
	if due := p.Now.Truncate(day).Add(day + GuestLife); p.Put(IdleGuests, p.ID, store.IntKey(due.Unix())) {
		p.Schedule(GuestsTask, "", due)
	}
}
