package store

import "encoding/binary"

// A Table is a named set of cells. It exists while it has a cell, and during that time
// every use of its name must give the same Kind, KeyLen and Ties.
type Table struct {
	Name   string // any bytes but 0xff
	Kind   Kind
	KeyLen uint8 // of every key in a Keyed table
	Ties   Ties
}

// A Kind says what the values of a table are.
type Kind uint8

const (
	// Records are values in no order.
	Records Kind = iota
	// Plain rows have keys made by IntKey, of numbers within ±MaxPlain.
	Plain
	// Keyed rows have keys of any KeyLen bytes, and cost more to keep.
	Keyed
)

// Ties says how to count the places ahead of a row.
type Ties uint8

const (
	// Shared counts the rows with a smaller key.
	Shared Ties = iota
	// Dense counts the distinct smaller keys.
	Dense
	// Unique counts all earlier rows. It is for Keyed tables only.
	Unique
)

// A Cell is a record, or a row whose Value is its key. Rows are ordered by key and then by
// ID, both ascending by bytes. ID is any non-empty string. An empty Value means no cell:
// putting it deletes the cell, and expecting it requires that there is none.
type Cell struct {
	Table Table
	ID    string
	Value string
}

// MaxPlain is the largest integer that is exact in a double, and so in a Redis sorted set or in JavaScript.
const MaxPlain = 1<<53 - 1

// IntKeyLen is the length of a key made by IntKey.
const IntKeyLen = 8

const signBit = 1 << 63

// IntKey encodes a number so that keys sort as the numbers do.
func IntKey(n int64) string {
	var key [IntKeyLen]byte
	binary.BigEndian.PutUint64(key[:], uint64(n)^signBit)
	return string(key[:])
}

// KeyInt decodes the IntKey that key starts with.
func KeyInt(key string) int64 {
	return int64(binary.BigEndian.Uint64([]byte(key[:IntKeyLen])) ^ signBit)
}
