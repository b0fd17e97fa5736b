package sheet

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"github.com/rankcast/rankcast/rank"
)

// An amount is a score as people write it, such as $1,200.50, 7 / 10 or 1:23.456.
type amount struct {
	number         rank.Number // in JSON's syntax; for a time, with its colons
	prefix, suffix string      // the unit, at most one of them
	isTime         bool
	isPar          bool // it is golf's E
	hasPlus        bool
}

var amounts = notation[amount]{
	option:   "decimal",
	formats:  [2]string{"point", "comma"},
	meanings: [2]string{"a decimal point", "a decimal comma"},
	expected: "a number; write it like 1234.5, or a time like 1:23.4, or leave the cell empty",
	parse:    parseAmount,
	assume:   assumeDecimal,
	show:     func(a amount) string { return string(a.number) },
}

// assumeDecimal reads a number whose one mark is followed by three digits, as are all the marks in its column.
func assumeDecimal(r *Reader, column int, cell string) (format int, ok bool) {
	hasComma := strings.Contains(cell, ",")
	decimals, known := r.decimalsOf(column)
	if a := parseAmount(cell, nil)[0]; decimals < 3 && r.workbook == nil && strings.ContainsFunc(a.prefix+a.suffix, isCurrencySign) {
		if hasComma { // money has no thousandths, so the mark separates thousands
			return 0, true
		}
		return 1, true
	}
	switch {
	case hasComma || r.separator != ',':
		return 0, false
	case r.workbook != nil: // a cell that holds a number has no zero at the end
		return 0, decimals >= 3 || !strings.HasSuffix(cell, "0")
	case known: // in a comma-separated file, 1.234 is how programs write that fraction
		return 0, decimals >= 3
	}
	return 0, !r.columns[column].hasWhole
}

func isCurrencySign(r rune) bool { return unicode.Is(unicode.Sc, r) }

const (
	currency = `[A-Z]{0,3}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|KRW|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|[kK]r\.?|zł|Kč|Ft|Fr\.|Rs\.?|円|元|원`
	measure  = `%|(?i:pts?\.?|points?|pkt\.?|punkte|km|kg|cm|mi|miles|lbs?|secs?|seconds|steps)|[ms]|点`
	accolade = `=?(?:PB|SB|PR|MR|OR|WR|WL|[Qq])` // not CR or NR, which also mean credit and no return
)

var (
	prefixed = regexp.MustCompile(`^(` + currency + `) ?(.+)$`)
	suffixed = regexp.MustCompile(`^(.+?) ?(` + currency + `|` + measure + `|(?:/|of|out of) ?\d[\d.,]*)$`)
	fraction = regexp.MustCompile(`^(\d*) ?([½¼¾])$|^(\d+) (1/2|1/4|3/4)$`)

	// footnote matches the mark of a note after a number, as in 32* and 40[a], or of a record or a qualifier, as in 19:05 (PB).
	footnote = regexp.MustCompile(`(\d) ?(?:[*†‡]+|\[[a-z]\]|(?:[ ,]*(?:` + accolade + `|\(` + accolade + `\)))+)$`)

	// dashedZero is how accountants write no money.
	dashedZero = wholly(`(` + currency + `) ?[-–—]+|[-–—]+ ?(` + currency + `)`)

	fractions = map[string]string{"½": ".5", "¼": ".25", "¾": ".75", "1/2": ".5", "1/4": ".25", "3/4": ".75"}

	// clockTime is loose, because points.Seconds checks a time's fields and names what is wrong with them.
	clockTime = regexp.MustCompile(`^\d+(?::\d+)+(?:([.,])\d+|\pL+)?$`)

	// halfDayTime is how a spreadsheet in some locales shows a duration: 12:19:55 AM for 0:19:55.
	halfDayTime = regexp.MustCompile(`^(0?[1-9]|1[0-2])(:\d\d:\d\d(?:\.\d+)?) ?([AP])M$`)

	// spelledTime matches 1h 05m 09.5s, 5min 9s and 5'09"5.
	spelledTime = regexp.MustCompile(`^(?:(\d+) ?h ?)?(\d+) ?(?:min|m|['′’]) ?(?:(\d\d?)(?:([.,]\d+)? ?(?:sec|s|["″”]|'')?|(?:["″”]|'')(\d+)))?$`)
)

// parseAmount parses a cell twice: with a decimal point, and with a decimal comma.
func parseAmount(cell string, _ *time.Location) (values [2]amount) {
	if cell != "" && cell[0] != '0' && isDigits(cell) {
		return [2]amount{{number: rank.Number(cell)}, {number: rank.Number(cell)}}
	}
	a := amount{hasPlus: strings.HasPrefix(cell, "+")}
	numbers := bothWays(cell)
	if numbers == [2]rank.Number{} && len(cell) < maxShownRunes {
		numbers = a.parseDecorated(squeeze(width.Fold.String(cell)))
	}
	for format, number := range numbers {
		if number != "" {
			values[format], values[format].number = a, number
		}
	}
	return values
}

func bothWays(text string) [2]rank.Number {
	return [2]rank.Number{parseNumber(text, ".", ','), parseNumber(text, ",", '.')}
}

// parseDecorated parses what is more than a plain number, and notes in a how it was written.
func (a *amount) parseDecorated(text string) (numbers [2]rank.Number) {
	if a.isPar = text == "E" || strings.EqualFold(text, "even"); a.isPar {
		return [2]rank.Number{"0", "0"}
	}
	if match := dashedZero.FindStringSubmatch(text); match != nil {
		a.prefix, a.suffix = match[1], match[2]
		return [2]rank.Number{"0", "0"}
	}
	sign, text := cutNegation(footnote.ReplaceAllString(text, "$1"))
	if numbers = a.parseUnsigned(sign, text); numbers != [2]rank.Number{} {
		return numbers
	}
	if match := prefixed.FindStringSubmatch(text); match != nil {
		a.prefix, text = match[1], match[2]
	} else if match := suffixed.FindStringSubmatch(text); match != nil {
		text, a.suffix = match[1], match[2]
	} else {
		return numbers
	}
	if sign == "" { // it may be inside the unit, as in $(30) and $-30
		sign, text = cutNegation(text)
	}
	if numbers = a.parseUnsigned(sign, text); a.isTime {
		return [2]rank.Number{}
	}
	return numbers
}

// cutNegation is cutSign that also takes brackets and a minus at the end.
func cutNegation(text string) (sign, rest string) {
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		return "-", strings.TrimSpace(text[1 : len(text)-1])
	}
	if rest, ok := strings.CutSuffix(text, "-"); ok && endsWithDigit(rest) {
		return "-", rest
	}
	sign, rest = cutSign(text)
	return sign, strings.TrimSpace(rest)
}

func (a *amount) parseUnsigned(sign, text string) (numbers [2]rank.Number) {
	if _, unsigned := cutSign(text); unsigned != text {
		return numbers
	}
	if match := fraction.FindStringSubmatch(text); match != nil {
		number := parseNumber(sign+match[1]+match[3]+fractions[match[2]+match[4]], ".", ',')
		return [2]rank.Number{number, number}
	}
	if numbers = bothWays(sign + text); numbers != [2]rank.Number{} {
		return numbers
	}
	if match := halfDayTime.FindStringSubmatch(text); match != nil {
		text = strconv.Itoa(atoi(match[1])%12+12*strings.Index("AP", match[3])) + match[2]
	}
	mark := ""
	if match := clockTime.FindStringSubmatch(text); match != nil {
		mark = match[1]
	} else if match := spelledTime.FindStringSubmatch(text); match != nil && match[1]+match[3] != "" { // 5m alone is metres
		text = cmp.Or(match[1], "0") + ":" + twoDigits(match[2]) + ":" + twoDigits(match[3]) + match[4]
		if match[1] == "" {
			text = strings.TrimPrefix(text, "0:")
		}
		if match[5] != "" {
			text += "." + match[5]
		}
	} else {
		return numbers
	}
	a.isTime = true
	for format, decimalMark := range [...]string{".", ","} {
		if mark == "" || mark == decimalMark {
			numbers[format] = rank.Number(sign + strings.Replace(text, ",", ".", 1))
		}
	}
	return numbers
}

func twoDigits(digits string) string { return "00"[min(len(digits), 2):] + digits }

func isAmount(cell string) bool { return parseAmount(cell, nil) != [2]amount{} }

func isDash(text string) bool { return text != "" && strings.Trim(text, minusSigns+"—") == "" }

var (
	missing = wholly(`(?i:n/?a|#n/a|#nv|n\.a\.|k\. ?a\.|\\n|null|none|tbd|-+:-+(?::-+)?)`)

	// statusCodes say that a player took part and has no result that counts.
	statusCodes = wholly(`(?i:dnf|dns|dnq|dnc|dnp|dnpq|dq|dsq|disq|wd|w/d|wdn|cut|mc|mdf|ret|rtd|nc|nm|nr|ns|nt|nh|otl|abd|abs|scr|` +
		`retired|withdrawn|withdrew|disqualified|absent|missed cut|did not (?:finish|start|qualify))\.?`)

	units = wholly(`[(\[](?:\D*|.*\pL.*|/ ?\d+)[)\]]|(?:in )?(?:` + currency + `|` + measure + `|(?i:[hms]+(?:[:.][hms0]+)+|min|mins|minutes|hours|strokes|units?|(?:/|out of) ?\d+))`)
)

// isMissing reports whether a cell says that there is no value.
func isMissing(cell string) bool {
	return cell == "" || !endsWithDigit(cell) && (isDash(cell) || missing.MatchString(cell))
}

func isStatus(cell string) bool {
	return cell != "" && !endsWithDigit(cell) && statusCodes.MatchString(cell)
}

func isUnit(cell string) bool { return units.MatchString(cell) && !isAmount(cell) }

func endsWithDigit(text string) bool { return text != "" && isDigits(text[len(text)-1:]) }
