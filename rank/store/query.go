package store

import "strings"

// A Query asks one thing about a table. Each costs time in proportion to its
// answer and the logarithm of the table's size, however many rows tie.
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
}

// An Op says which fields of a Query are read, and which of its Answer are set.
type Op uint8

const (
	// Get finds cell ID, and sets Value.
	Get Op = iota

	// Size sets Count to the number of cells.
	Size

	// Place finds row ID and, if it is there, sets Value to its key, Ahead, and
	// Count to the rows with a smaller key (under Unique, to Ahead). Given a
	// Key, it does not look for the row but answers for one with that key.
	Place

	// Range leaves out the rows up to and including (Key, ID), if Key is set,
	// and the rows with fewer than Skip places ahead. Of the rest it passes over
	// Offset and sets Rows to the next Limit. If there are any, it sets Count to
	// the number of rows before the first, and Ahead to the places ahead of it.
	// With a Key and no ID, the rows that have the key stay in.
	Range

	// Around is Range for the Limit rows centred on row ID, shifted at either
	// end of the table so that their number stays. Limit is odd. There are no
	// rows if ID has none. Given a Key, it centres on the place after (Key, ID).
	Around

	// List sets Rows to the first Limit tables whose names start with
	// Table.Name, by bytes, or the last ones backwards with Reverse. Each has
	// the name as its ID. Given an ID, it starts past that name.
	List

	// Scan sets Rows to about Limit cells of a table of any kind, in no order and
	// with only their IDs, and Value to the cursor to give as the next Scan's ID.
	// The first and last cursors are empty. A cell that is there throughout comes at
	// least once, and just once if the table does not change. Only a Read may scan.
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
}

// Compare orders rows as a table does.
func (r Row) Compare(other Row) int {
	if order := strings.Compare(r.Key, other.Key); order != 0 {
		return order
	}
	return strings.Compare(r.ID, other.ID)
}
