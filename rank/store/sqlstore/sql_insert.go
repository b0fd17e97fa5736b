package sqlstore

import (
	"strconv"
	"strings"
)

// placeholders returns n parameters in brackets, such as ($3,$4), numbered from before+1.
func placeholders(before, n int) string {
	marks := make([]string, n)
	for i := range marks {
		marks[i] = "$" + strconv.Itoa(before+i+1)
	}
	return "(" + strings.Join(marks, ",") + ")"
}

// insertRows adds at least one row, in one statement. into is a table with its columns.
func (t *Tx) insertRows(into string, rows [][]any) {
	var lists []string
	var args []any
	for _, row := range rows {
		lists, args = append(lists, placeholders(len(args), len(row))), append(args, row...)
	}
	t.Exec(`INSERT INTO `+into+` VALUES `+strings.Join(lists, ","), args...)
}
