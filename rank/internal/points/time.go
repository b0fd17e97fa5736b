package points

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
)

// timeSyntax matches s, m:ss and h:mm:ss, with an optional sign and fraction. The first
// field may be 60 or more. Its limit of 15 digits keeps the seconds within an int64.
var timeSyntax = regexp.MustCompile(`^(?:\+|(-))?(\d{1,15}(?::[0-5]\d){0,2})(\.\d+)?$`)

// IsText reports whether a score is text rather than a number: a JSON string, or a time that Go code wrote without quotes.
func IsText(n input.Number) bool {
	return n != "" && n[0] == '"' || strings.IndexByte(string(n), ':') >= 0
}

// Seconds converts a time such as 1:23.456 or 2:05:11, with or without JSON's quotes, to an exact number of seconds.
func Seconds(field string, n input.Number) (input.Number, error) {
	var text string
	if json.Unmarshal([]byte(n), &text) != nil {
		text = string(n)
	}
	match := timeSyntax.FindStringSubmatch(text)
	if match == nil {
		return "", fault.Invalid.New(`%s %.64q is not a time; write it like "59.612", "1:23.456" or "2:05:11", with 00 to 59 after each colon`, field, text)
	}
	sign, whole, fraction := match[1], match[2], match[3]
	var seconds int64
	for digits := range strings.SplitSeq(whole, ":") {
		value, _ := strconv.ParseInt(digits, 10, 64) // timeSyntax has checked it
		seconds = seconds*60 + value
	}
	return input.Number(sign + strconv.FormatInt(seconds, 10) + fraction), nil
}
