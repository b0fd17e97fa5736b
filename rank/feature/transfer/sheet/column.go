package sheet

import (
	"slices"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// A columnState is what a Reader has learnt of a column so far. The lines are those of the first such cell, or 0.
type columnState struct {
	detection

	unit                amount // the first that has a prefix or a suffix
	unitLine, plainLine int
	timeLine, plusLine  int
	hasPar              bool
	decimals            int // the most that a value is written with; kept only if there is no board
}

// readAmount parses a cell, and converts a time to seconds.
func (r *Reader) readAmount(in record, column int) (a amount, err error) {
	if a, err = amounts.read(r, in, column, r.options.Decimal); err != nil || !a.isTime {
		return a, err
	}
	if s := r.target.Settings; r.fields[column] == Score && s != nil && s.Format != nil && s.Format.Kind != rank.FormatTime {
		return a, r.cellError(in, column, `is a time; only a board whose format is {"kind":"time"}, or that has none, takes one`)
	}
	if r.isTally(column) {
		return a, r.cellError(in, column, "looks like a time, in a column of points; write one number in each cell, or name the column with map if these are times")
	}
	if a.number, err = points.Seconds(string(r.fields[column]), a.number); err != nil {
		return a, AtLine(in.line, err)
	}
	return a, nil
}

// isTally reports whether a column's 30:10 would more likely be points for and against than a time.
func (r *Reader) isTally(column int) bool {
	s := r.target.Settings
	return r.columns[column].timeLine == 0 && len(r.options.Map) == 0 && (s == nil || s.Format == nil) && headingOf(r.header.cell(column)).in(pointHeadings)
}

// admit refuses an amount that cannot be compared with the others in its column.
func (r *Reader) admit(in record, column int, a amount) error {
	c := &r.columns[column]
	first := func(line *int, is bool) {
		if is && *line == 0 {
			*line = in.line
		}
	}
	hasUnit := a.prefix != "" || a.suffix != ""
	if hasUnit && c.unitLine == 0 {
		c.unit, c.unitLine = a, in.line
	}
	first(&c.plainLine, !hasUnit && a.number != "0")
	first(&c.timeLine, a.isTime && !a.hasPlus)
	first(&c.plusLine, a.hasPlus || a.isPar)
	c.hasPar = c.hasPar || a.isPar
	if r.target.Settings == nil {
		c.decimals = max(c.decimals, decimalsWritten(in.cells[column], a))
	}

	switch {
	case hasUnit && unitOf(a) != unitOf(c.unit):
		return r.cellError(in, column, "is not in the unit of line %d, %.64q; convert the column to one currency or unit", c.unitLine, c.unit.prefix+c.unit.suffix)
	case c.plainLine != 0 && c.unitLine != 0 && isRatio(c.unit):
		return r.cellError(in, column, "is in a column that has %.64q on line %d and a plain number on line %d; write the whole column in one way", c.unit.suffix, c.unitLine, c.plainLine)
	case c.timeLine != 0 && c.plusLine != 0:
		return r.cellError(in, column, "is in a column that has a time on line %d, and on line %d what looks like a gap behind it; give each row its whole time, or use another column", c.timeLine, c.plusLine)
	}
	return nil
}

// unitOf returns an amount's unit, so that 1 pt and 2 Pts have the same.
func unitOf(a amount) string {
	unit := a.prefix + a.suffix
	if isRatio(a) {
		return strings.TrimLeft(unit, "/outf ")
	}
	if unit = strings.ToLower(strings.TrimSuffix(unit, ".")); len(unit) > 1 {
		return strings.TrimSuffix(unit, "s")
	}
	return unit
}

// isRatio reports whether an amount is a percentage or out of some number. A plain number beside those may be on any scale.
func isRatio(a amount) bool { return a.suffix == "%" || strings.ContainsAny(a.suffix, "0123456789") }

// decimalsWritten counts the decimals of a cell that is not a whole number, with any zeros at their end.
func decimalsWritten(cell string, a amount) int {
	mantissa, exponent, _ := strings.Cut(string(a.number), "e")
	_, digits, _ := strings.Cut(mantissa, ".")
	if exponent != "" || strings.Trim(digits, "0") == "" {
		return max(len(strings.TrimRight(digits, "0"))-atoi(exponent), 0)
	}
	written := len(digits)
	for _, mark := range []string{".", ","} {
		if _, rest, ok := strings.Cut(cell, mark+digits); ok {
			written = max(written, len(digits)+len(rest)-len(strings.TrimLeft(rest, "0")))
		}
	}
	return max(len(digits), min(written, points.MaxDecimals))
}

// decimalsOf returns how many decimals the board keeps of a column, if there is a board.
func (f *File) decimalsOf(column int) (decimals int, known bool) {
	s := f.target.Settings
	if s == nil {
		return 0, false
	}
	if f.fields[column] == Score {
		return int(s.Decimals), true
	}
	if i := slices.Index(f.columnsOf(Tiebreak), column); i >= 0 && i < len(s.Tiebreak) {
		return int(s.Tiebreak[i].Decimals), true
	}
	return 0, true
}
