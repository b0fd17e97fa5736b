package hub

import (
	"maps"
	"slices"
)

// CheckAccess closes the socket of every viewer whose subscription is no longer Allowed. Call it when a credential is withdrawn.
func (h *Hub) CheckAccess() {
	h.mu.Lock()
	boards := slices.Collect(maps.Values(h.boards))
	h.mu.Unlock()
	for _, bh := range boards {
		for _, v := range bh.viewers() {
			v.checkAccess(bh.board.Load())
		}
	}
}
