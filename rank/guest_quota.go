package rank

import (
	"context"
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/rankcast/rankcast/rank/internal/fault"
)

// Anybody can become a guest, so what guests write is limited by bytes, whichever feature writes it.
// Each node keeps its own count: a shared cell would make all of a room's answers conflict.
var (
	addressWrites = quota{16 << 20, time.Minute, "the guests at one address may write %d MiB a minute to a board; wait"}
	addressGrowth = quota{32 << 20, 24 * time.Hour, "the guests at one address may store %d MiB a day on a board; wait"}
	boardGrowth   = quota{1 << 30, 24 * time.Hour, "a board's guests may store %d MiB a day between them; wait"}
)

// maxMeters bounds the memory that the counts take.
const maxMeters = 100_000

// A quota is so many bytes in a span, which may all be used at once.
type quota struct {
	bytes   int
	span    time.Duration
	refusal string
}

// A meterID is a quota on a board, for one network or, with the zero Prefix, for all.
type meterID struct {
	quota   *quota
	board   string
	network netip.Prefix
}

type meters = lru.Cache[meterID, *rate.Limiter]

type guestKey struct{}

// WithGuest returns a context whose writes are those of a guest at an address, and count against the guests' quotas.
func WithGuest(ctx context.Context, address netip.Addr) context.Context {
	return context.WithValue(ctx, guestKey{}, Network(address))
}

// meterGuest makes an op count against the quotas, if the context is a guest's.
// It returns nil, or a function to call once the op has been committed.
func (h *Host) meterGuest(ctx context.Context, b *Board, op *Op) (charge func()) {
	network, isGuest := ctx.Value(guestKey{}).(netip.Prefix)
	if !isGuest {
		return nil
	}
	ids := [...]meterID{{&addressWrites, b.ID, network}, {&addressGrowth, b.ID, network}, {&boardGrowth, b.ID, netip.Prefix{}}}
	var costs [len(ids)]int
	run := op.Run
	op.Run = func(tx *Tx) error {
		if err := run(tx); err != nil {
			return err
		}
		written, growth := tx.Usage()
		costs = [...]int{written, max(0, growth), max(0, growth)}
		for i, id := range ids {
			meter := h.meter(id)
			if lack := float64(costs[i]) - meter.TokensAt(h.now()); costs[i] > 0 && lack > 0 {
				wait := time.Duration(lack / float64(meter.Limit()) * float64(time.Second))
				return fault.RateLimited.New(id.quota.refusal, id.quota.bytes>>20).After(wait)
			}
		}
		return nil
	}
	return func() {
		for i, id := range ids {
			h.meter(id).ReserveN(h.now(), costs[i])
		}
	}
}

func (h *Host) meter(id meterID) *rate.Limiter {
	meter, known := h.meters.Get(id)
	if !known {
		meter = rate.NewLimiter(rate.Limit(float64(id.quota.bytes)/id.quota.span.Seconds()), id.quota.bytes)
		h.meters.Add(id, meter)
	}
	return meter
}
