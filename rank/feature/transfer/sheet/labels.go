package sheet

import (
	"slices"
	"strings"
	"unicode"
)

// A label is what a row calls itself, if it may sum up other rows.
type label int

const (
	noLabel       label = iota
	totalLabel          // Total or Sum, which may also be a player's name
	grandLabel          // Grand Total or the like, which is nobody's name
	subtotalLabel       // Subtotal, which is nobody's name either
	groupLabel          // North Total
	totalOfLabel        // Total North, or a team called Total Recall
	averageLabel
	highestLabel
	lowestLabel
	statisticLabel // one that is not worked out again, such as Median
)

// wholeLabels are the labels that fill a cell.
var wholeLabels = map[label]func(heading) bool{
	totalLabel:     matcher(`(?:team)?total|sum|all|totale|totaal`),
	grandLabel:     matcher(`(?:grand|overall)totals?|(?:team)?totals|total(?:points|sales|score|amount|general|général|geral)|summe|gesamt(?:summe|ergebnis)?|insgesamt|合計|合计|总计|합계`),
	subtotalLabel:  matcher(`subtotals?|soustotal|zwischensumme|小計`),
	averageLabel:   matcher(`(?:class|team|overall)?(?:average|avg|mean)(?:score|mark)?|mittelwert|durchschnitt|moyenne|平均`),
	highestLabel:   matcher(`max|maximum|(?:high|highest|best)(?:score|mark)?`),
	lowestLabel:    matcher(`min|minimum|(?:low|lowest|worst)(?:score|mark)?`),
	statisticLabel: matcher(`median|count|stdev|stddev|standarddeviation`),
}

func matcher(pattern string) func(heading) bool {
	compiled := wholly(pattern)
	return func(h heading) bool { return h.in(compiled) }
}

// totalWords make a label of a cell that starts or ends with one.
var totalWords = []string{"total", "totals", "subtotal", "totale", "totaal", "summe", "ergebnis"}

func labelOf(cell string) label {
	h := headingOf(cell)
	for l, matches := range wholeLabels { // no heading matches two
		if matches(h) {
			return l
		}
	}
	words := strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return unicode.IsSpace(r) || r == ':' })
	switch {
	case len(words) < 2:
	case slices.Contains(totalWords, words[len(words)-1]):
		return groupLabel
	case slices.Contains(totalWords, words[0]):
		return totalOfLabel
	}
	return noLabel
}

// mayBeTotal is a quick test that passes every grandLabel and subtotalLabel, and few names.
func mayBeTotal(cell string) bool {
	if endsWithDigit(cell) {
		return false
	}
	cell = strings.ToLower(cell)
	return slices.ContainsFunc([]string{"tota", "sum", "gesamt", "計", "计", "합계"}, func(part string) bool { return strings.Contains(cell, part) })
}

// label returns the label of a record's player, or if it has none, the first label in any cell.
func (r *Reader) label(in record) label {
	if player := in.cell(r.playerColumn()); player != "" {
		return labelOf(player)
	}
	for _, cell := range in.filled() {
		if l := labelOf(cell); l == totalOfLabel { // here it is nobody's name
			return groupLabel
		} else if l != noLabel {
			return l
		}
	}
	return noLabel
}
