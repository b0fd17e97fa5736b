package rank

import (
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
)

// The values of Settings.Order, Operator, Ties and History, and of Format.Kind.
const (
	OrderDesc = board.Desc
	OrderAsc  = board.Asc

	OperatorAdd     = board.Add
	OperatorBest    = board.Best
	OperatorLatest  = board.Latest
	OperatorAverage = board.Average

	TiesShared = board.Shared
	TiesDense  = board.Dense
	TiesFirst  = board.First

	HistoryAll = board.HistoryAll

	FormatNumber = board.FormatNumber
	FormatTime   = board.FormatTime
	FormatPar    = board.FormatPar
)

// CheckChoice refuses a value that is none of the choices, and names the field in its error.
func CheckChoice[T ~string](field string, value T, choices ...T) error {
	return input.CheckChoice(field, value, choices...)
}
