package hub

import "time"

// LookUps is the budget for a second.
const LookUps = lookUpsPerSecond

// Overspend uses up the budget for a time to come.
func (h *Hub) Overspend(length time.Duration) {
	for h.lookUpLimiter.tokens.ReserveN(time.Now(), h.lookUpLimiter.tokens.Burst()).Delay() < length { //nolint:revive // the condition does the work
	}
}
