package board

import (
	"cmp"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// Bounds are the lowest and highest single score that a board takes. Either may be empty.
type Bounds struct {
	Min input.Number `json:"min,omitzero"`
	Max input.Number `json:"max,omitzero"`
}

// compileBounds converts the bounds to the board's smallest unit. A missing bound is the limit of any score.
func (b *Board) compileBounds() error {
	b.minUnits, b.maxUnits = -points.Max, points.Max
	if b.Bounds == nil {
		return nil
	}
	low, high := cmp.Or(b.Bounds.Min, b.Decimals.Format(b.minUnits)), cmp.Or(b.Bounds.Max, b.Decimals.Format(b.maxUnits))
	minUnits, badMin := b.Decimals.Bound("bounds.min", low, false)
	maxUnits, badMax := b.Decimals.Bound("bounds.max", high, true)
	b.minUnits, b.maxUnits = max(b.minUnits, minUnits), min(b.maxUnits, maxUnits)
	return cmp.Or(
		refuse(*b.Bounds == Bounds{}, "bounds needs min, max or both; null clears it"),
		badMin, badMax,
		refuse(b.minUnits > b.maxUnits, "bounds allow no score: none with %d decimals is at least %.64s and at most %.64s", b.Decimals, low, high),
	)
}

// CheckBounds refuses a single score, in the board's smallest unit, that is outside the board's bounds.
func (b *Board) CheckBounds(units int64) error {
	switch {
	case b.Bounds == nil:
	case units < b.minUnits:
		return fault.Invalid.New("a score of %s is below the board's bounds.min, %.64s", b.Decimals.Format(units), b.Bounds.Min)
	case units > b.maxUnits:
		return fault.Invalid.New("a score of %s is above the board's bounds.max, %.64s", b.Decimals.Format(units), b.Bounds.Max)
	}
	return nil
}
