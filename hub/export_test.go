package hub

import "time"

// LookUps is the limit for one second.
const LookUps = lookUpsPerSecond

// Overspend takes all the look-up limiter's tokens for a length of time.
func (h *Hub) Overspend(length time.Duration) {
	for h.lookUpLimiter.tokens.ReserveN(time.Now(), h.lookUpLimiter.tokens.Burst()).Delay() < length { //nolint:revive // the condition does the work
	}
}
