package sheet

import (
	"cmp"
	"strings"

	"github.com/rankcast/rankcast/rank"
)

const (
	minusSigns = "-−–‒－"

	// These separate thousands in some locales, and are never a decimal mark.
	groupMarks = " \u00a0\u202f\u2009'’"
)

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// cutSign returns "-" or nothing, and what follows the sign.
func cutSign(text string) (sign, rest string) {
	for _, minus := range minusSigns {
		if rest, ok := strings.CutPrefix(text, string(minus)); ok {
			return "-", rest
		}
	}
	return "", strings.TrimPrefix(text, "+")
}

// parseNumber returns a number in JSON's syntax, or "" if the text is not a number with these marks.
func parseNumber(text, decimalMark string, groupMark rune) rank.Number {
	sign, text := cutSign(text)
	var exponent string
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		sign, digits := cutSign(text[i+1:])
		if digits == "" || !isDigits(digits) {
			return ""
		}
		text, exponent = text[:i], "e"+sign+digits
	}
	whole, fraction, _ := strings.Cut(text, decimalMark)
	whole, ok := ungroup(whole, groupMark)
	if !ok || !isDigits(fraction) || whole == "" && fraction == "" {
		return ""
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		fraction = "." + fraction
	}
	return rank.Number(sign + cmp.Or(strings.TrimLeft(whole, "0"), "0") + fraction + exponent)
}

// ungroup returns the digits of an integer that may be grouped in threes, or as in India: 12,34,567.
func ungroup(text string, groupMark rune) (digits string, ok bool) {
	for _, mark := range text {
		if mark >= '0' && mark <= '9' {
			continue
		}
		if mark != groupMark && !strings.ContainsRune(groupMarks, mark) {
			return "", false
		}
		groups := strings.Split(text, string(mark))
		first, middle, last := groups[0], groups[1:len(groups)-1], groups[len(groups)-1]
		size := 3
		if mark == ',' && len(middle) > 0 && len(middle[0]) == 2 {
			size = 2
		}
		ok = first != "" && first[0] != '0' && len(first) <= size && len(last) == 3
		for _, group := range middle {
			ok = ok && len(group) == size
		}
		digits = strings.Join(groups, "")
		return digits, ok && isDigits(digits)
	}
	return text, true
}
