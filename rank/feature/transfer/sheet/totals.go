package sheet

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

var (
	totalLabels    = wholly(`(?:grand|overall|team)?totals?|total(?:points|sales|score|amount|general|général)|sum|all|summe|gesamt(?:summe|ergebnis)?|insgesamt|totale|totaal|合計|合计|总计|합계`)
	subtotalLabels = wholly(`.+total|zwischensumme|.+ergebnis|小計`)
	averageLabels  = wholly(`(?:class|team|overall)?(?:average|avg|mean)|mittelwert|durchschnitt|moyenne|平均`)
)

// maxHeld is how many rows of totals and averages may end a file.
const maxHeld = 4

// totals adds up each score column, to recognise the rows in which a spreadsheet has done the same.
type totals struct {
	all, group sums // of the file, and since the last subtotal
	last       []float64
	held       []heldRecord
}

type sums struct {
	rows      int
	values    []float64
	counts    []int
	fractions bool // some value is not whole
}

// A heldRecord is left out if no score comes after it.
type heldRecord struct {
	record
	results []result
	reason  string
}

func newTotals(columns int) totals {
	return totals{all: newSums(columns), group: newSums(columns), last: make([]float64, columns)}
}

func newSums(columns int) sums {
	return sums{values: make([]float64, columns), counts: make([]int, columns)}
}

// measure sets last to the values of some results.
func (t *totals) measure(results []result) {
	for i, v := range results {
		if t.last[i] = 0; v.number != "" {
			t.last[i], _ = strconv.ParseFloat(string(v.number), 64) // the board refuses what is out of range
		}
	}
}

func (t *totals) add(results []result) {
	t.measure(results)
	for _, s := range [...]*sums{&t.all, &t.group} {
		s.rows++
		for i, value := range t.last {
			if results[i].number != "" {
				s.values[i], s.counts[i], s.fractions = s.values[i]+value, s.counts[i]+1, s.fractions || value != math.Trunc(value)
			}
		}
	}
}

// release returns the held records, and forgets them.
func (t *totals) release() (held []heldRecord) {
	held, t.held = t.held, nil
	return held
}

// sumTo reports whether the values are the sums. A spreadsheet adds before it rounds, so each cell may be half a cent off.
func (s *sums) sumTo(values []float64, results []result) bool {
	return everyNumber(results, func(i int) bool {
		slack := 1e-12 * math.Abs(s.values[i])
		if s.fractions {
			slack += min(0.005*float64(s.counts[i]), 0.001*math.Abs(s.values[i]))
		}
		return math.Abs(values[i]-s.values[i]) <= slack
	})
}

// averageTo reports whether the values are the means, which may be rounded to whole numbers.
func (s *sums) averageTo(values []float64, results []result) bool {
	return everyNumber(results, func(i int) bool { return math.Abs(values[i]-s.values[i]/float64(s.counts[i])) <= 0.5 })
}

// everyNumber reports whether some results are numbers, and all of those pass a test.
func everyNumber(results []result, test func(i int) bool) (found bool) {
	for i, v := range results {
		if v.number != "" && !test(i) {
			return false
		}
		found = found || v.number != ""
	}
	return found
}

// setAside skips a record that is a subtotal, or holds back one that would be a total or an average if it were the last.
func (r *Reader) setAside(in record) bool {
	t := &r.totals
	t.measure(r.results)
	isSum, isMean := t.all.rows >= 2 && t.all.sumTo(t.last, r.results), t.all.rows >= 2 && t.all.averageTo(t.last, r.results)
	isGroupSum := t.group.rows >= 1 && t.group.sumTo(t.last, r.results)
	if !isSum && !isMean && !isGroupSum || endsWithDigit(in.cell(r.playerColumn())) { // no label does, and many ids do
		return false
	}
	label, reason := r.labelOf(in), ""
	switch {
	case isSum && (label == "" || label.in(totalLabels)):
		reason = "it is the total of the rows above"
	case isMean && label.in(averageLabels):
		reason = "it is the average of the rows above"
	case isGroupSum && label.in(subtotalLabels) && !label.in(totalLabels):
		r.Skipped.add(in.line, "it is a subtotal of the rows above")
		t.group = newSums(len(r.results))
		return true
	}
	if reason == "" || len(t.held) == maxHeld {
		return false
	}
	in.cells = slices.Clone(in.cells)
	t.held = append(t.held, heldRecord{in, slices.Clone(r.results), reason})
	return true
}

// labelOf returns a record's player, or if it has none, the first cell that calls it a total or an average.
func (r *Reader) labelOf(in record) heading {
	if player := in.cell(r.playerColumn()); player != "" {
		return cmp.Or(headingOf(player), heading(player))
	}
	for _, cell := range in.cells {
		if h := headingOf(cell); h.in(totalLabels) || h.in(subtotalLabels) || h.in(averageLabels) {
			return h
		}
	}
	return ""
}
