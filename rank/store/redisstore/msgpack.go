package redisstore

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"

	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank/store"
)

// The MessagePack markers of the two fixed-width values that are filled in later.
const (
	markArray32 = 0xdd
	markUint32  = 0xce
)

// An array builds one flat MessagePack array.
type array struct {
	bytes []byte
	items int
}

func newArray(items int) array {
	const bytesPerItem = 8
	return array{bytes: append(make([]byte, 0, 64+items*bytesPerItem), markArray32, 0, 0, 0, 0)}
}

func (a *array) add(bytes []byte) { a.bytes, a.items = bytes, a.items+1 }
func (a *array) int(n int)        { a.add(msgp.AppendInt(a.bytes, n)) }
func (a *array) bool(b bool)      { a.add(msgp.AppendBool(a.bytes, b)) }
func (a *array) string(s string)  { a.add(msgp.AppendString(a.bytes, s)) }

// value adds the value of a cell: false for none, and a plain key as decimal text.
func (a *array) value(table store.Table, value string) {
	switch {
	case value == "":
		a.bool(false)
	case table.Kind == store.Plain:
		var text [20]byte
		a.add(msgp.AppendStringFromBytes(a.bytes, strconv.AppendInt(text[:0], store.KeyInt(value), 10)))
	default:
		a.string(value)
	}
}

// reserveJump adds a placeholder for the index of a later item, and returns its offset for setJump.
func (a *array) reserveJump() int {
	a.add(append(a.bytes, markUint32, 0, 0, 0, 0))
	return len(a.bytes) - 4
}

// setJump sets a placeholder to the index of the next item, counting from 1 as Lua does.
func (a *array) setJump(at int) { binary.BigEndian.PutUint32(a.bytes[at:], uint32(a.items+1)) }

func (a *array) finish() []byte {
	binary.BigEndian.PutUint32(a.bytes[1:], uint32(a.items))
	return a.bytes
}

var errMismatch = errors.New("it does not fit the request")

// A reader decodes MessagePack. After an error it returns only zero values.
type reader struct {
	rest []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.rest, r.err = nil, fmt.Errorf("unreadable reply from Redis: %w", err)
	}
}

func next[T any](r *reader, read func([]byte) (T, []byte, error)) (zero T) {
	value, rest, err := read(r.rest)
	if err != nil {
		r.fail(err)
		return zero
	}
	r.rest = rest
	return value
}

func (r *reader) int() int       { return next(r, msgp.ReadIntBytes) }
func (r *reader) uint64() uint64 { return next(r, msgp.ReadUint64Bytes) }
func (r *reader) string() string { return next(r, msgp.ReadStringBytes) }
func (r *reader) bool() bool     { return next(r, msgp.ReadBoolBytes) }

func (r *reader) ints() (all []int) {
	for range r.array() {
		all = append(all, r.int())
	}
	return all
}

func (r *reader) skip() {
	rest, err := msgp.Skip(r.rest)
	if r.rest = rest; err != nil {
		r.fail(err)
	}
}

// array decodes the length of an array, and refuses one that exceeds the remaining bytes.
func (r *reader) array() int {
	n := int(next(r, msgp.ReadArrayHeaderBytes))
	if n > len(r.rest) {
		r.fail(msgp.ErrShortBytes)
		return 0
	}
	return n
}

// value decodes what array.value encodes.
func (r *reader) value(kind store.Kind) string {
	if msgp.NextType(r.rest) == msgp.BoolType {
		r.bool()
		return ""
	}
	if kind != store.Plain {
		return r.string()
	}
	// Some versions of Redis print a round score with an exponent.
	score, err := strconv.ParseFloat(string(next(r, msgp.ReadStringZC)), 64)
	if err != nil {
		r.fail(err)
	}
	return store.IntKey(int64(score))
}

func (r *reader) position() store.Position {
	return store.Position{Version: r.uint64(), Hash: r.string()}
}

func (r *reader) head() store.Head {
	return store.Head{Position: r.position(), Rev: r.uint64()}
}

// notice decodes a notice, except for its writes and its note.
func (r *reader) notice() store.Notice {
	notice := store.Notice{Shard: store.Shard(r.string()), Previous: r.position(), Head: r.head()}
	tables := r.array() / 2
	notice.Sizes = make(map[string]int, tables)
	for range tables {
		name := r.string()
		notice.Sizes[name] = r.int()
	}
	return notice
}
