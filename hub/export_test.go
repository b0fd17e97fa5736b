package hub

import "time"

// LookUps is the budget for a second.
const LookUps = lookUps

// Overspend uses up the budget for a time to come.
func (h *Hub) Overspend(length time.Duration) {
	for h.lookUps.limiter.ReserveN(time.Now(), h.lookUps.limiter.Burst()).Delay() < length { //nolint:revive // the condition does the work
	}
}
