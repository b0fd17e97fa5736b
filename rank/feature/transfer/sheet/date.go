package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

var dates = notation[time.Time]{
	option:   "dates",
	formats:  [2]string{"dmy", "mdy"},
	meanings: [2]string{"the day first", "the month first"},
	expected: "a date; write it like 2026-03-08, 2026-03-08 14:30 or 2026-03-08T14:30:00Z",
	parse:    parseDate,
	// No country that writes 08.03.2026 puts the month first.
	assume: func(_ *Reader, _ int, cell string) (int, bool) {
		return 0, strings.HasPrefix(strings.TrimLeft(cell, "0123456789"), ".")
	},
	show: func(t time.Time) string { return t.Format("2 January 2006") },
}

// datePattern matches a date in lower case: three parts, then perhaps a time and a zone.
var datePattern = regexp.MustCompile(`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?` +
	`(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ] ?(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?\.?[-/., ] ?(\d{1,4})\.?` +
	`(?:(?:t|,? | at )(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?(?: ?([ap])\.?m\.?)?` +
	` ?(z|utc|gmt)?(?:([+-])(\d\d?)(?::?(\d\d))?)?)?$`)

// The capture groups of datePattern, after the three parts of the date.
const (
	hourPart = iota + 4
	minutePart
	secondPart
	fractionPart
	halfDayPart
	zonePart
	offsetSignPart
	offsetHourPart
	offsetMinutePart
)

// parseDate parses a cell twice: with the day first, and with the month first.
func parseDate(cell string, zone *time.Location) [2]time.Time {
	if t, ok := parseInstant(cell); ok {
		return [2]time.Time{t, t}
	}
	cell = width.Fold.String(cell)
	if values, ok := parseSerial(cell, zone); ok {
		return values
	}
	parts := datePattern.FindStringSubmatch(usualOrder(cell))
	if parts == nil {
		return [2]time.Time{}
	}
	var t time.Time
	switch a, b, c := parts[1], parts[2], parts[3]; {
	case !isDigits(a):
		t = buildTime(c, a, b, parts, zone)
	case len(a) == 4:
		t = buildTime(a, b, c, parts, zone)
	case !isDigits(b):
		t = buildTime(c, b, a, parts, zone)
	default:
		return [2]time.Time{buildTime(c, b, a, parts, zone), buildTime(c, a, b, parts, zone)}
	}
	return [2]time.Time{t, t}
}

var (
	// otherSpellings turns German months and East Asian dates into what datePattern reads.
	otherSpellings = strings.NewReplacer(
		"januar ", "jan ", "februar ", "feb ", "märz", "mar", "mär", "mar", "mrz", "mar", "mai", "may", "juni", "jun", "juli", "jul",
		"oktober", "oct", "okt", "oct", "dezember", "dec", "dez", "dec", "年", "-", "月", "-", "日", "",
	)

	compactDate = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)$`)
	yearLast    = regexp.MustCompile(`^((?:[a-z]+ )?[a-z]+ \d\d?) (\d\d?:[\d:.]+(?: utc| gmt| [+-]\d{4})?) (\d{4})$`) // as C and Unix write
	zoneName    = regexp.MustCompile(`([+-]\d{4}) \(.*\)$`)                                                           // as JavaScript writes
)

// usualOrder rewrites a date in lower case, with its parts apart and the time after them.
func usualOrder(cell string) string {
	text := otherSpellings.Replace(strings.ToLower(squeeze(cell)))
	switch {
	case isDigits(text):
		return compactDate.ReplaceAllString(text, "$1-$2-$3")
	case strings.HasSuffix(text, ")"):
		return zoneName.ReplaceAllString(text, "$1")
	case text >= "a": // it starts with a word
		return yearLast.ReplaceAllString(text, "$1 $3 $2")
	}
	return text
}

// A spreadsheet stores a date as days since 30 December 1899. These are the first days of 1970 and 2070.
const firstSerial, lastSerial = 25_569, 62_094

// parseSerial reads a date that a spreadsheet has saved as a number.
func parseSerial(cell string, zone *time.Location) (values [2]time.Time, ok bool) {
	if len(cell) < 5 || !isDigits(cell[:5]) {
		return values, false
	}
	days, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil || days < firstSerial || days >= lastSerial {
		return values, false
	}
	t := inZone(wallTimeOf(days), zone)
	return [2]time.Time{t, t}, true
}

// wallTimeOf converts a spreadsheet's date, which is exact to a millisecond.
func wallTimeOf(days float64) time.Time {
	return time.UnixMilli(int64(math.Round((days - firstSerial) * millisecondsPerDay))).UTC()
}

const millisecondsPerDay = 24 * 60 * 60 * 1000

// parseInstant reads what programs write: RFC 3339, and Unix seconds or milliseconds.
func parseInstant(cell string) (time.Time, bool) {
	switch {
	case (len(cell) == 10 || len(cell) == 13) && isDigits(cell):
		milliseconds, err := strconv.ParseInt((cell + "000")[:13], 10, 64)
		return time.UnixMilli(milliseconds).UTC(), err == nil
	case len(cell) >= len("2006-01-02T15:04:05Z") && cell[10] == 'T':
		t, err := time.Parse(time.RFC3339Nano, cell)
		return t.UTC(), err == nil
	}
	return time.Time{}, false
}

// atoi parses a few digits, and returns 0 for anything else.
func atoi(digits string) int {
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}

// buildTime combines the parts of a date. It returns the zero time if the date or the time is invalid.
func buildTime(year, month, day string, parts []string, zone *time.Location) time.Time {
	y, m, d := atoi(year), monthOf(month), atoi(day)
	hour, minute, second := atoi(parts[hourPart]), atoi(parts[minutePart]), atoi(parts[secondPart])
	valid := (len(year) == 2 || len(year) == 4) && minute < 60 && second < 60 && atoi(parts[offsetHourPart]) < 24 && atoi(parts[offsetMinutePart]) < 60
	if len(year) == 2 {
		y = 1970 + (y+30)%100
	}
	if half := parts[halfDayPart]; half != "" {
		valid, hour = valid && hour <= 12, hour%12+12*strings.Index("ap", half)
	}
	wallTime := time.Date(y, m, d, hour, minute, second, atoi((parts[fractionPart] + "000000000")[:9]), time.UTC)
	if !valid || wallTime.Month() != m || wallTime.Day() != d {
		return time.Time{}
	}
	if parts[zonePart]+parts[offsetSignPart] == "" {
		return inZone(wallTime, zone)
	}
	offset := time.Duration(60*atoi(parts[offsetHourPart])+atoi(parts[offsetMinutePart])) * time.Minute
	if parts[offsetSignPart] == "-" {
		offset = -offset
	}
	return wallTime.Add(-offset).In(zone)
}

func monthOf(text string) time.Month {
	for m := time.January; m <= time.December && !isDigits(text); m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), text) {
			return m
		}
	}
	return time.Month(atoi(text))
}

// inZone returns the first instant at which a zone's clocks show a wall time. For a skipped time, it uses the offset
// from before the jump. time.Date is not used, because it can put a skipped midnight in the day before.
func inZone(wallTime time.Time, zone *time.Location) time.Time {
	offset := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offset(wallTime.Add(-24*time.Hour)), offset(wallTime.Add(24*time.Hour))
	if offset(wallTime.Add(-before)) != before && offset(wallTime.Add(-after)) == after {
		return wallTime.Add(-after).In(zone)
	}
	return wallTime.Add(-before).In(zone)
}
