package results

import (
	"context"
	"math"
	"slices"

	"github.com/rankcast/rankcast/rank"
)

// An exportedResult is a player's result with the id of their claim.
type exportedResult struct {
	PlayerResult
	ClaimID string `json:"claim_id,omitzero"`
}

// exportPlayer returns all of a player's results, newest first, even if they are hidden.
func (f *Feature) exportPlayer(ctx context.Context, b *rank.Board, player string) (any, error) {
	var all []exportedResult
	for after, more := (moment{end: math.MaxInt64}), true; more; {
		slots, hasMore, err := f.periodsOf(ctx, b, player, &PlayerQuery{Limit: maxPeriods}, after)
		if more = hasMore; err != nil {
			return nil, err
		}
		for some := range slices.Chunk(slots, periodsAtOnce) {
			found, _, err := f.findEvenIfHidden(ctx, b, player, some)
			if err != nil {
				return nil, err
			}
			for _, result := range found {
				result.Name, result.Meta = "", nil // the export has them once
				all = append(all, exportedResult{result, result.claimID})
			}
			after = momentOf(some[len(some)-1])
		}
	}
	return all, nil
}
