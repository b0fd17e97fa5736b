package sheet

import "slices"

// Ranked reports whether the header names a rank column, as that of an export does.
func (h *header) Ranked() bool {
	return slices.ContainsFunc(h.cells, func(cell string) bool { return columnOf(cell) == Rank })
}
