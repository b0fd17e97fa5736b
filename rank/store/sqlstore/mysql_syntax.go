package sqlstore

import (
	"regexp"
	"strings"
)

var doNothing = regexp.MustCompile(`ON CONFLICT \((\w+)\) DO NOTHING`)

// toMySQL rewrites a statement from the syntax that PostgreSQL and SQLite share. It
// returns an argument for each use of a parameter, because MySQL's have no numbers.
func toMySQL(query string, args []any) (string, []any) {
	query = strings.ReplaceAll(query, " AS BIGINT)", " AS SIGNED)")
	// INSERT IGNORE would also ignore other errors, and take a shared lock that deadlocks when two nodes go on to update the row.
	query = doNothing.ReplaceAllString(query, "ON DUPLICATE KEY UPDATE $1 = $1")

	parts := strings.Split(query, "$")
	used := make([]any, 0, len(parts))
	var text strings.Builder
	text.Grow(len(query))
	text.WriteString(parts[0])
	for _, part := range parts[1:] {
		number := 0
		for ; part != "" && '0' <= part[0] && part[0] <= '9'; part = part[1:] {
			number = 10*number + int(part[0]-'0')
		}
		if number == 0 { // not a parameter, as in a JSON path
			text.WriteByte('$')
		} else {
			text.WriteByte('?')
			used = append(used, args[number-1])
		}
		text.WriteString(part)
	}
	return text.String(), used
}
