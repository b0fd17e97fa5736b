package names

import "github.com/rankcast/rankcast/rank/store"

// NewIndexed returns a feature that uses the index however small the board, and considers so many words.
func NewIndexed(maxWordsRead int) *Feature {
	return &Feature{smallTable: -1, smallBoard: -1, mediumBoard: -1, maxWordsRead: maxWordsRead, lookupCost: -1}
}

// Words returns the table of the index.
func Words() store.Table { return words }
