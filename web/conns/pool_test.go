package conns

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPoolEvictsAsASearchOfEveryConnectionWould(t *testing.T) {
	t.Parallel()
	const limit, grace = 60, 5
	random, all, held := rand.New(rand.NewPCG(1, 2)), make([]Conn, 20), map[*Conn]int{}
	var p pool
	evicted := 0
	for clock := range instant(20_000) {
		c := &all[random.IntN(len(all))]
		if c.since.Store(clock); random.IntN(4) == 0 {
			c.since.Store(notWaiting)
		}
		held[c] = random.IntN(10)
		p.set(c, held[c])

		var oldest *Conn
		total := 0
		for c, amount := range held {
			total += amount
			if since := c.since.Load(); amount > 0 && since < clock-grace && (oldest == nil || since < oldest.since.Load()) {
				oldest = c
			}
		}
		victim, fits := p.next(limit, clock-grace)
		require.Equal(t, total <= limit, fits)
		if fits {
			oldest = nil
		}
		require.Same(t, oldest, victim, "at %d", clock)
		if delete(held, victim); victim != nil {
			evicted++
		}
	}
	require.Greater(t, evicted, 1000)
}
