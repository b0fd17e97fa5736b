package sheet

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A workbook stores dates, durations, percentages and money as plain numbers, and only a cell's format tells them apart.
// The library streams either a cell's number or its text as shown, which may be rounded or lack the year. So markFormats
// replaces each format with one that shows the whole number and then a mark, and spell writes the value that they stand for.

// A numberFormat is what a cell's format says about its number. The zero value is a plain number.
type numberFormat struct {
	isDate, isDuration bool
	prefix, suffix     string
}

// numberFormats are those of a workbook, each marked by its index.
type numberFormats struct {
	marked   []numberFormat
	from1904 bool
}

const (
	formatMark = "\ue000" // a character for private use

	// maxFormats is more kinds of date, time and currency than a real workbook has.
	maxFormats = 250

	// daysTo1904 is what the dates of workbooks from old Macs lack.
	daysTo1904 = 1462
)

var (
	formatCurrency = regexp.MustCompile(`\[\$([^\]-]+)|"\s*(` + currency + `)\s*"|(?:^|[^\[])(\p{Sc})`)
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)
	elapsedTime    = regexp.MustCompile(`\[(?:h+|m+|s+)\]`)
	wholeCurrency  = wholly(currency)
)

// parseFormat reads the code of a format, such as dd.mm.yyyy or #,##0.00 [$€-407].
func parseFormat(code string) numberFormat {
	code, _, _ = strings.Cut(code, ";")
	switch symbols := formatLiterals.ReplaceAllString(strings.ToLower(code), ""); {
	case elapsedTime.MatchString(strings.ToLower(code)):
		return numberFormat{isDuration: true}
	case strings.ContainsAny(symbols, "dy") || strings.Contains(symbols, "mmm"):
		return numberFormat{isDate: true}
	case strings.ContainsAny(symbols, "hs"):
		return numberFormat{isDuration: true}
	case strings.Contains(symbols, "%"):
		return numberFormat{suffix: "%"}
	}
	match := formatCurrency.FindStringSubmatch(code)
	if match == nil {
		return numberFormat{}
	}
	unit := strings.Join(match[1:], "")
	switch before, _, _ := strings.Cut(code, unit); {
	case !wholeCurrency.MatchString(unit):
		return numberFormat{}
	case strings.ContainsAny(before, "#0"):
		return numberFormat{suffix: " " + unit}
	default:
		return numberFormat{prefix: unit}
	}
}

// builtInFormat returns a format that a workbook names only by its id, as ECMA-376 lists them.
func builtInFormat(id int) numberFormat {
	switch {
	case id == 9 || id == 10:
		return numberFormat{suffix: "%"}
	case id >= 18 && id <= 21 || id >= 45 && id <= 47 || id == 32 || id == 33:
		return numberFormat{isDuration: true}
	case id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58:
		return numberFormat{isDate: true}
	}
	return numberFormat{}
}

// markFormats changes the workbook's formats in memory.
func markFormats(book *excelize.File) (*numberFormats, error) {
	properties, err := book.GetWorkbookProps()
	formats := &numberFormats{from1904: properties.Date1904 != nil && *properties.Date1904}
	if err != nil || book.Styles.CellXfs == nil {
		return formats, err
	}
	custom := map[int]numberFormat{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = parseFormat(format.FormatCode)
		}
	}
	styles := make([]numberFormat, len(book.Styles.CellXfs.Xf))
	replacements := map[numberFormat]*int{{}: new(-1)} // under an id that has no format, the library gives the plain number
	for i := range styles {
		if id := book.Styles.CellXfs.Xf[i].NumFmtID; id != nil {
			styles[i] = builtInFormat(*id)
			if format, ok := custom[*id]; ok {
				styles[i] = format
			}
		}
		if replacements[styles[i]] == nil && len(formats.marked) < maxFormats {
			added, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(fmt.Sprintf(`0.000000000000"%s%d"`, formatMark, len(formats.marked)))})
			if err != nil {
				return nil, err
			}
			replacements[styles[i]], formats.marked = book.Styles.CellXfs.Xf[added].NumFmtID, append(formats.marked, styles[i])
		}
	}
	if len(formats.marked) == maxFormats {
		return nil, errDamaged
	}
	for i, format := range styles { // only now, because NewStyle looks for an equal style among these
		book.Styles.CellXfs.Xf[i].NumFmtID = replacements[format]
	}
	return formats, nil
}

// spell returns a cell as a person would type it.
func (f *numberFormats) spell(cell string) string {
	digits, mark, marked := strings.Cut(cell, formatMark)
	if !marked {
		return cell
	}
	value, err := strconv.ParseFloat(digits, 64)
	index := atoi(mark)
	if err != nil || index < 0 || index >= len(f.marked) {
		return cell
	}
	switch format := f.marked[index]; {
	case format.isDate || format.isDuration && value >= firstSerial: // a date that shows only its time
		if f.from1904 {
			value += daysTo1904
		}
		return strings.TrimSuffix(wallTimeOf(value).Format("2006-01-02 15:04:05.999"), " 00:00:00")
	case format.isDuration:
		return spellDuration(int64(math.Round(value * millisecondsPerDay)))
	case format.suffix == "%":
		return spellNumber(100*value) + "%"
	default:
		return format.prefix + spellNumber(value) + format.suffix
	}
}

func spellDuration(milliseconds int64) string {
	if milliseconds < 0 {
		return "-" + spellDuration(-max(milliseconds, -math.MaxInt64))
	}
	seconds := milliseconds / 1000
	text := fmt.Sprintf("%d:%02d:%02d.%03d", seconds/3600, seconds/60%60, seconds%60, milliseconds%1000)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// spellNumber rounds a number to the digits that a spreadsheet keeps.
func spellNumber(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', exactDigits-1, 64), 64)
	return strconv.FormatFloat(value, 'f', -1, 64)
}
