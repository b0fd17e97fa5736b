package board

import (
	"cmp"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// A Format says how pages show a board's scores. Replies give them as numbers in every format.
type Format struct {
	Kind   FormatKind `json:"kind"`
	Prefix string     `json:"prefix,omitzero"`
	Suffix string     `json:"suffix,omitzero"`
}

// A FormatKind says what a board's scores measure.
type FormatKind string

// The kinds of format.
const (
	FormatNumber FormatKind = "number" // with an optional prefix and suffix
	FormatTime   FormatKind = "time"   // seconds, shown as 1:23.456
	FormatPar    FormatKind = "par"    // strokes over par, shown as E or +3
)

// maxAffix is the most characters in a prefix or a suffix.
const maxAffix = 16

func (f *Format) check() error {
	if f == nil {
		return nil
	}
	return cmp.Or(
		input.CheckChoice("format.kind", f.Kind, FormatNumber, FormatTime, FormatPar),
		f.checkAffix("format.prefix", f.Prefix),
		f.checkAffix("format.suffix", f.Suffix),
	)
}

func (f *Format) checkAffix(field, text string) error {
	if text == "" {
		return nil
	}
	return cmp.Or(
		refuse(f.Kind != FormatNumber, "%s goes only with kind number, not %s", field, f.Kind),
		input.CheckVisibleText(field, text, maxAffix),
	)
}

// ParseScore converts a client's score to the board's smallest unit. If the board's format is time, the score may be text.
func (b *Board) ParseScore(n input.Number) (units int64, err error) {
	if points.IsText(n) {
		if b.Format == nil || b.Format.Kind != FormatTime {
			return 0, fault.Invalid.New(`score must be a number, not %.64s; only a board whose format is {"kind":"time"} takes a time as text`, n)
		}
		if n, err = points.Seconds("score", n); err != nil {
			return 0, err
		}
	}
	return b.Decimals.Parse("score", n, b.Round)
}
