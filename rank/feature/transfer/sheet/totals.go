package sheet

import (
	"math"
	"slices"
	"strconv"
)

// maxHeld is how many rows of totals and other statistics may end a file.
const maxHeld = 8

// totals adds up each score column, to recognise the rows in which a spreadsheet has done the same.
type totals struct {
	all, group sums // of the file, and since the last subtotal
	last       []float64
	held       []heldRecord

	named *heldRecord // the first player who is called Total or the like
}

type sums struct {
	rows      int
	values    []float64
	high, low []float64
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
	return sums{values: make([]float64, columns), high: make([]float64, columns), low: make([]float64, columns), counts: make([]int, columns)}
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
			if results[i].number == "" {
				continue
			}
			if s.counts[i] == 0 {
				s.high[i], s.low[i] = value, value
			}
			s.high[i], s.low[i] = max(s.high[i], value), min(s.low[i], value)
			s.values[i], s.counts[i], s.fractions = s.values[i]+value, s.counts[i]+1, s.fractions || value != math.Trunc(value)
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

// setAside skips a record that is a subtotal, or holds back one that would be a total or another statistic if it were the last.
func (r *Reader) setAside(in record) (bool, error) {
	t := &r.totals
	t.measure(r.results)
	isSum, isMean := t.all.rows >= 2 && t.all.sumTo(t.last, r.results), t.all.rows >= 2 && t.all.averageTo(t.last, r.results)
	isGroupSum := t.group.rows >= 1 && t.group.sumTo(t.last, r.results)
	player := in.cell(r.playerColumn())
	if !isSum && !isGroupSum && t.held == nil && player != "" && !mayBeTotal(player) && (!isMean || endsWithDigit(player)) {
		return false, nil // most rows end here, because reading a label is slow
	}
	equals := func(values []float64) bool {
		return t.held != nil && everyNumber(r.results, func(i int) bool { return t.last[i] == values[i] })
	}
	// A name that only has the word in it needs more evidence: a row of zeros or a tie is no sign of a total.
	isPlausible := slices.ContainsFunc(t.last, func(value float64) bool { return value != 0 })
	var reason string
	switch l := r.label(in); {
	case isSum && (l == totalLabel || l == grandLabel || isPlausible && l == groupLabel && !isGroupSum):
		reason = "it is the total of the rows above"
	case isGroupSum && (l == subtotalLabel || isPlausible && l == groupLabel):
		r.Skipped.add(in.line, "it is a subtotal of the rows above")
		t.group = newSums(len(r.results))
		return true, nil
	case l == totalOfLabel && isPlausible && (isSum || isGroupSum && t.group.rows >= 2):
		return false, r.doubtTotal(in, "the row is the sum of rows above it, and could be their total or a player")
	case isMean && l == averageLabel:
		reason = "it is the average of the rows above"
	case l == highestLabel && equals(t.all.high) || l == lowestLabel && equals(t.all.low) || l == statisticLabel && t.held != nil:
		reason = "it is a statistic of the rows above"
	case l == grandLabel || l == subtotalLabel:
		return false, r.doubtTotal(in, "the row is labelled as a total, but is not the sum of the rows above it")
	case l == totalLabel:
		t.noteNamed(in, r.results)
	}
	if reason == "" || len(t.held) == maxHeld {
		return false, nil
	}
	in.cells = slices.Clone(in.cells)
	t.held = append(t.held, heldRecord{in, slices.Clone(r.results), reason})
	return true, nil
}

// doubtTotal refuses a record that may be a total. In a file with ids, which may be any text, it counts as a player.
func (r *Reader) doubtTotal(in record, why string) error {
	if r.Has(Player) {
		r.totals.noteNamed(in, r.results)
		return nil
	}
	return lineError(in.line, "%s; remove the row, or if it is a player, map its column to player", why)
}

// noteNamed remembers the first row that counts although it is labelled as a total.
func (t *totals) noteNamed(in record, results []result) {
	if t.named == nil {
		t.named = &heldRecord{record: record{line: in.line}, results: slices.Clone(results)}
	}
}

// CountedTotal returns the line of the first row that was read as a player although it is labelled as a total, or 0.
func (r *Reader) CountedTotal() int {
	if r.totals.named == nil {
		return 0
	}
	return r.totals.named.line
}

// checkTotals refuses a file of names whose total is not at its end, such as one above the rows that it adds up.
func (r *Reader) checkTotals() error {
	t := &r.totals
	if t.named == nil || t.all.rows < 3 {
		return nil
	}
	t.measure(t.named.results)
	for i := range t.last {
		t.last[i] *= 2 // the sums include the row itself
	}
	if !t.all.sumTo(t.last, t.named.results) {
		return nil
	}
	return r.doubtTotal(t.named.record, "the row is labelled as a total and is the sum of all the others, but is not the last")
}
