package board

import (
	"slices"
	"strconv"
	"strings"
)

// AsOf returns the board without the windows that were added after a revision,
// and so never counted a score that was posted under it.
func (b *Board) AsOf(rev uint64) *Board {
	then := *b
	then.Windows = slices.DeleteFunc(slices.Clone(b.Windows), func(w *Window) bool {
		first, _, _ := strings.Cut(w.ID, ".")
		added, _ := strconv.ParseUint(first, 16, 64) // written by windowID
		return added > rev
	})
	return &then
}
