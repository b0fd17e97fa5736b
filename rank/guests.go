package rank

import (
	"crypto/sha256"
	"net/netip"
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

// arrivals is keyed by 20 bits of a hash, so it is bounded and holds no address.
var arrivals = store.Table{Name: board.FeaturePrefix + "arrivals"}

// AdmitGuest returns a new player id for someone at an address.
func (e *Engine) AdmitGuest(b *board.Board, address netip.Addr) (string, error) {
	if !b.Guests {
		return "", fault.Forbidden.New("board %q takes no guests; its guests setting lets them in", b.Name)
	}
	// One household or phone has a whole IPv6 network.
	network, _ := address.Unmap().Prefix(min(64, address.Unmap().BitLen())) // the length is within the address
	hash := sha256.Sum256([]byte(network.String()))
	hash[0] &= 0x0f
	id, now := string(hash[:3]), e.Now()
	return "guest-" + board.NewID(), e.Merger.Do(b.Target(b.ShardOf(id)), func(tx *batch.Tx) error {
		if wait := ledger.Spend(tx, arrivals, id, guestsPerAddress, guestSpan, now); wait > 0 {
			return fault.RateLimited.New("more than %d guests have joined from this address in %s; wait", guestsPerAddress, guestSpan).After(wait)
		}
		return nil
	})
}
