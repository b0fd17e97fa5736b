package sheet

import (
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
)

// scores is the notation of numbers, extended with times such as 1:23.456 and 1:23,456.
var scores = func() notation[rank.Number] {
	n := numbers
	n.parse = parseScore
	return n
}()

// timeShape is loose, because the board checks a time's fields and names what is wrong with them.
var timeShape = regexp.MustCompile(`^\d*:[\d:]*(?:([.,])\d+)?$`)

// parseScore returns a time as a JSON string with a decimal point, which is how a client posts one.
func parseScore(cell string, zone *time.Location) (values [2]rank.Number) {
	if !strings.Contains(cell, ":") {
		return numbers.parse(cell, zone)
	}
	sign, text := cutSign(cell)
	match := timeShape.FindStringSubmatch(text)
	if match == nil { // the board refuses it, and can say whether it expects a time or a number
		quoted, _ := jsontext.AppendQuote(nil, cell) // it replaces invalid UTF-8
		return [2]rank.Number{rank.Number(quoted), rank.Number(quoted)}
	}
	for format, mark := range [...]string{".", ","} {
		if match[1] == "" || match[1] == mark {
			values[format] = rank.Number(`"` + sign + strings.Replace(text, ",", ".", 1) + `"`)
		}
	}
	return values
}
