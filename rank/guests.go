package rank

import (
	"crypto/sha256"
	"net/netip"
	"slices"
	"time"

	"github.com/rankcast/rankcast/rank/batch"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/ledger"
	"github.com/rankcast/rankcast/rank/store"
)

// An address may bring this many guests to a board in a span, all at once if
// it likes: a school or a conference hall is often one address.
const (
	guestsPerAddress = 1000
	guestSpan        = 10 * time.Minute
)

// The guests of one address, and all the guests of a board, may store so many bytes in a day.
const (
	bytesPerAddress = 4 << 20
	bytesPerBoard   = 32 << 20
	storageSpan     = 24 * time.Hour
)

// guestsAtOnce is how many idle guests one step looks at.
const guestsAtOnce = 100

// These hold allowances, by networkID.
var (
	arrivals     = store.Table{Name: board.FeaturePrefix + "arrivals"}
	guestStorage = store.Table{Name: board.FeaturePrefix + "guest-storage"}
)

// networkID is 20 bits of a hash, so a table of them is bounded and holds no address.
func networkID(address netip.Addr) string {
	// One household or phone has a whole IPv6 network.
	network, _ := address.Unmap().Prefix(min(64, address.Unmap().BitLen())) // the length is within the address
	hash := sha256.Sum256([]byte(network.String()))
	hash[0] &= 0x0f
	return string(hash[:3])
}

// AdmitGuest returns a new player id for someone at an address.
func (e *Engine) AdmitGuest(b *board.Board, address netip.Addr) (string, error) {
	if !b.Guests {
		return "", fault.Forbidden.New("board %q takes no guests; its guests setting lets them in", b.Name)
	}
	id, now := networkID(address), e.Now()
	return ledger.NewGuestID(), e.Batcher.Do(b.Target(b.ShardOf(id)), func(tx *batch.Tx) error {
		if wait := ledger.Spend(tx, arrivals, id, 1, guestsPerAddress, guestSpan, now); wait > 0 {
			return fault.RateLimited.New("more than %d guests have joined from this address in %s; wait", guestsPerAddress, guestSpan).After(wait)
		}
		return nil
	})
}

// ChargeGuest counts what a guest at an address is about to store against their
// address's and their board's allowances. Each shard has its share of both.
func ChargeGuest(p *ledger.PlayerTx, address netip.Addr, bytes int) error {
	if bytes <= 0 {
		return nil
	}
	if wait := ledger.Spend(p.Tx, guestStorage, networkID(address), bytes, bytesPerAddress/p.Board.Shards, storageSpan, p.Now); wait > 0 {
		return fault.RateLimited.New("the guests at one address may store %d MiB a day on a board; wait", bytesPerAddress>>20).After(wait)
	}
	if wait := ledger.Spend(p.Tx, guestStorage, "board", bytes, bytesPerBoard/p.Board.Shards, storageSpan, p.Now); wait > 0 {
		return fault.RateLimited.New("a board's guests may store %d MiB a day between them; wait", bytesPerBoard>>20).After(wait)
	}
	return nil
}

// forgetIdleGuests deletes what a shard holds of the guests whose tokens have
// ended and who have no row in any window. Their votes stand.
func (e *Engine) forgetIdleGuests(b *board.Board, shard int) error {
	for b = b.For(store.Upkeep); ; {
		answers, _, err := e.Batcher.ReadCurrent(b.Target(shard), store.Query{Op: store.Range, Table: ledger.IdleGuests, Limit: guestsAtOnce})
		if err != nil {
			return err
		}
		due := slices.DeleteFunc(answers[0].Rows, func(row store.Row) bool { return store.KeyInt(row.Key) > e.clock.Expiry().Unix() })
		if len(due) == 0 {
			return nil
		}
		unscored, err := e.withoutRows(b, shard, due)
		if err != nil {
			return err
		}
		var acts []*PlayerOp
		for _, row := range due {
			acts = append(acts, &PlayerOp{Player: row.ID, Run: func(p *ledger.PlayerTx) error {
				return expireGuest(p, row.Key, slices.Contains(unscored, row.ID))
			}})
		}
		if err = e.DoAll(b, acts...); err != nil {
			return err
		}
	}
}

func (e *Engine) withoutRows(b *board.Board, shard int, guests []store.Row) (players []string, err error) {
	for _, guest := range guests {
		players = append(players, guest.ID)
	}
	tables, err := e.rowTables(b, shard)
	for i := 0; err == nil && i < len(tables) && len(players) > 0; i++ {
		source := playerSource{sourceID{Shard: shard}, PlayerTable{Table: tables[i]}}
		players, err = e.filterPlayers(b, source, players, func(cell string) bool { return cell == "" })
	}
	return players, err
}

// expireGuest does nothing if the guest has written since they were found due.
func expireGuest(p *ledger.PlayerTx, due string, unscored bool) error {
	if p.Get(ledger.IdleGuests, p.ID) != due {
		return nil
	}
	for _, w := range p.Board.Windows { // a key may have posted for them just now
		unscored = p.Row(w.Current(p.Now)) == "" && unscored
	}
	if p.Put(ledger.IdleGuests, p.ID, ""); !unscored {
		return nil
	}
	_, err := forget(p)
	p.SaveState()
	return err
}
