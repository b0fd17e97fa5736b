package sheet

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// escape prevents formula injection, and unescape reverses it exactly. An apostrophe goes before whatever a
// spreadsheet could take for a formula, also after a semicolon, where some spreadsheets start a new cell. Text
// with leading or trailing space, which a Reader would trim, goes between two apostrophes.
func escape(text string) string {
	text = eachFormula(text, func(formula string) string { return "'" + formula })
	if isPadded(text) {
		return "'" + text + "'"
	}
	return text
}

func unescape(cell string) string {
	if !strings.Contains(cell, "'") {
		return cell
	}
	if isPadded(cell) && cell[0] == '\'' && cell[len(cell)-1] == '\'' {
		cell = cell[1 : len(cell)-1]
	}
	return eachFormula(cell, func(formula string) string { return strings.TrimPrefix(formula, "'") })
}

// isPadded and isFormula ignore apostrophes, so they give the same result for a text and its escaped form.
func isPadded(text string) bool {
	text = strings.Trim(text, "'")
	return strings.TrimSpace(text) != text
}

func isFormula(text string) bool {
	if text == "" || text[0] >= 'A' && text[0] < utf8.RuneSelf { // a fast path: every ASCII sign that starts a formula is below 'A'
		return false
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, func(r rune) bool { return r == '\'' || r == '"' || unicode.IsSpace(r) }))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}

func eachFormula(text string, change func(string) string) string {
	if !strings.Contains(text, ";") && !isFormula(text) {
		return text
	}
	parts := strings.Split(text, ";")
	for i, part := range parts {
		if isFormula(part) {
			parts[i] = change(part)
		}
	}
	return strings.Join(parts, ";")
}
