package rank

import (
	"cmp"
	"context"
	"crypto/sha256"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// An address may bring this many guests to a board in a span, all at once if
// it likes: a school or a conference hall is often one address.
const (
	guestsPerAddress = 1000
	guestSpan        = 10 * time.Minute
)

// guestsAtOnce is how many idle guests one step looks at.
const guestsAtOnce = 100

// arrivals holds the allowance of each networkID.
var arrivals = store.Table{Name: board.FeaturePrefix + "arrivals"}

// Network returns the addresses that count as one caller: a household or a phone has a whole IPv6 /64.
func Network(address netip.Addr) netip.Prefix {
	network, _ := address.Unmap().Prefix(min(64, address.Unmap().BitLen())) // the length is within the address
	return network
}

// networkID is 20 bits of a hash, so a table of them is bounded and holds no address.
func networkID(address netip.Addr) string {
	hash := sha256.Sum256([]byte(Network(address).String()))
	hash[0] &= 0x0f
	return string(hash[:3])
}

// A Guest is a player who joined a board with nothing but a name.
type Guest struct {
	Player, Name string
	BoardID      string // of the board that they joined, and no later one of its name
}

// GuestLife is how long a guest may play.
const GuestLife = ledger.GuestLife

// CheckGuests refuses if a board takes no guests.
func CheckGuests(b *Board) error {
	if !b.Guests {
		return fault.Forbidden.New("board %q takes no guests; its guests setting lets them in", b.Name)
	}
	return nil
}

// AdmitGuest makes a new player of someone at an address. It stores nothing about them.
func (e *Engine) AdmitGuest(ctx context.Context, name, guestName string, address netip.Addr) (*Guest, error) {
	if guestName = strings.TrimSpace(guestName); guestName == "" {
		return nil, fault.Invalid.New("name is required")
	}
	h, id := e.host, networkID(address)
	return WithBoard(ctx, h, name, func(b *Board) (*Guest, error) {
		if err := cmp.Or(input.CheckVisibleText("name", guestName, MaxName), CheckGuests(b)); err != nil {
			return nil, err
		}
		now := h.now()
		return &Guest{ledger.NewGuestID(), guestName, b.ID}, h.Shard(b, b.ShardOf(id)).Update(ctx, func(tx *batch.Tx) error {
			if wait := ledger.Throttle(tx, arrivals, id, guestsPerAddress, guestSpan, now); wait > 0 {
				return fault.RateLimited.New("more than %d guests have joined from this address in %s; wait", guestsPerAddress, guestSpan).After(wait)
			}
			return nil
		})
	})
}

// forgetIdleGuests deletes what a shard holds of the guests whose tokens have
// ended and who have no row in any window. Their votes stand.
func (h *Host) forgetIdleGuests(ctx context.Context, task Task) (next time.Time, _ error) {
	b := task.Board.For(store.Upkeep)
	answers, err := h.Shard(b, task.Shard).Read(ctx, store.Query{Op: store.Range, Table: ledger.IdleGuests, Limit: guestsAtOnce})
	if err != nil || len(answers[0].Rows) == 0 {
		return next, err
	}
	expiry := func(row store.Row) time.Time { return time.Unix(store.KeyInt(row.Key), 0) }
	next = h.clock.AfterHold(expiry(answers[0].Rows[0]))
	due := slices.DeleteFunc(answers[0].Rows, func(row store.Row) bool { return expiry(row).After(h.clock.Expiry()) })
	if len(due) == 0 {
		return next, nil
	}
	unscored, err := h.withoutRows(ctx, b, task.Shard, due)
	if err != nil {
		return next, err
	}
	var ops []*PlayerOp
	for _, row := range due {
		ops = append(ops, &PlayerOp{Player: row.ID, Run: func(p *PlayerTx) error {
			return h.expireGuest(p, row.Key, slices.Contains(unscored, row.ID))
		}})
	}
	return next, h.DoAll(ctx, b, ops...)
}

func (h *Host) withoutRows(ctx context.Context, b *board.Board, shard int, guests []store.Row) (players []string, err error) {
	for _, guest := range guests {
		players = append(players, guest.ID)
	}
	tables, err := h.rowTables(ctx, b, shard)
	for i := 0; err == nil && i < len(tables) && len(players) > 0; i++ {
		source := playerSource{sourceID{Shard: shard}, PlayerTable{Table: tables[i]}}
		players, err = h.filterPlayers(ctx, b, source, players, func(cell string) bool { return cell == "" })
	}
	return players, err
}

// expireGuest does nothing if the guest has written since they were found due.
func (h *Host) expireGuest(p *ledger.PlayerTx, due string, unscored bool) error {
	if p.Get(ledger.IdleGuests, p.ID) != due {
		return nil
	}
	for _, w := range p.Board.Windows { // a key may have posted for them just now
		unscored = p.Row(w.Current(p.Now))+p.TallyRecord(w.Current(p.Now)) == "" && unscored
	}
	if p.Put(ledger.IdleGuests, p.ID, ""); !unscored || p.Get(board.Logs, p.ID) != "" {
		return nil
	}
	_, err := h.forget(p)
	ledger.SaveState(p)
	return err
}
