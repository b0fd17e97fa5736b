package store

import "strings"

// A Query asks one thing about a table. Its cost is proportional to the size of its answer
// plus the logarithm of the table's size, however many rows tie.
type Query struct {
	Op      Op
	Reverse bool
	Table   Table
	ID      string
	Key     string
	Skip    int
	Offset  int
	Limit   int
	With    string // for Range and Around: a table of records in which to look up each row's ID
	Also    string // a second such table
}

// An Op says which fields of a Query are read, and which of its Answer are set.
type Op uint8

const (
	// Get finds cell ID, and sets Value.
	Get Op = iota

	// Size sets Count to the number of cells.
	Size

	// Place finds row ID. If the row exists, it sets Value to its key, Ahead to the places ahead
	// of it, and Count to the number of rows with a smaller key (with Unique ties, to Ahead). If
	// Key is set, it skips the look-up and answers for a row with that key.
	Place

	// Range reads a page. It skips the rows up to and including (Key, ID) if Key is set, and the rows
	// with fewer than Skip places ahead. It then skips Offset more, and sets Rows to the next Limit. If
	// it finds any, it sets Count to the number of rows before the first, and Ahead to the places ahead
	// of it. With a Key and no ID, the rows that have that key are not skipped.
	Range

	// Around is like Range, for the Limit rows centred on row ID. Limit is odd. At either end
	// of the table the page shifts, so that it stays full. It is empty if row ID does not
	// exist. If Key is set, the page is centred just after (Key, ID).
	Around

	// List finds the first Limit tables whose names start with Table.Name, in byte order, or with Reverse the last
	// ones in reverse order. It sets Rows, with the names as IDs. If ID is set, it starts after that name.
	List

	// Scan sets Rows to the IDs of about Limit cells of any kind of table, in no order. It sets Value to the cursor
	// to pass as the next Scan's ID. The first and last cursors are empty. A cell that exists throughout is returned
	// at least once, and exactly once if the table does not change. Only Read accepts a Scan.
	Scan
)

// An Answer is what a Query found. Whatever its Op does not set is zero.
type Answer struct {
	Value string
	Count int
	Ahead int // places, counted as the table's Ties say
	Rows  []Row
}

// A Row is a cell of an ordered table.
type Row struct {
	Key    string
	ID     string
	Record string // from Query.With
	Extra  string // from Query.Also
}

// Compare orders rows as a table does.
func (r Row) Compare(other Row) int {
	if order := strings.Compare(r.Key, other.Key); order != 0 {
		return order
	}
	return strings.Compare(r.ID, other.ID)
}
