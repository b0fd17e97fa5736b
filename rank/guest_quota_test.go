package rank_test

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

func TestWhatGuestsWriteIsLimitedByAddressAndByBoard(t *testing.T) {
	t.Parallel()
	n := newIdleBoard(t, inMemory(), `{"guests":true}`)
	b, notes := n.board(), rank.PerPlayer(store.Table{Name: "notes"})
	from := func(address int) context.Context {
		return rank.WithGuest(ctx, netip.AddrFrom4([4]byte{192, 0, 2, byte(address)}))
	}
	put := func(ctx context.Context, value string) error {
		return n.Do(ctx, b, &rank.PlayerOp{Player: "guest", Run: func(p *rank.PlayerTx) error {
			p.Put(notes, p.ID, value)
			return nil
		}})
	}
	const size = 1<<20 - 100
	values := []string{strings.Repeat("a", size), strings.Repeat("b", size)}

	for i := range 16 {
		n.NoError(put(from(0), values[i%2]))
	}
	err := put(from(0), values[0])
	n.fails(err, fault.RateLimited, "write 16 MiB a minute")
	n.InDelta(time.Minute/16, fault.Of(err).Wait, float64(time.Second))
	n.NoError(put(from(0), ""), "deleting is free")
	n.NoError(put(ctx, values[0]), "a key has no quota")

	// fill stores and deletes a value until it is refused, and returns how often.
	fill := func(address int) (times int, refusal error) {
		for ; ; times++ {
			n.NoError(put(from(address), ""))
			if err := put(from(address), values[0]); err != nil {
				return times, err
			}
			n.clock.Advance(time.Minute / 16)
		}
	}
	times, err := fill(1)
	n.Equal("32 the guests at one address may store 32 MiB a day on a board; wait", fmt.Sprint(times, " ", err))
	n.clock.Advance(day)
	times, _ = fill(1)
	n.Equal(32, times)

	n.LowerBoardQuota(b, 10<<20)
	times, err = fill(2)
	n.Equal(10, times)
	n.fails(err, fault.RateLimited, "between them")
}
