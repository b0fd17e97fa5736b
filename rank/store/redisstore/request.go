package redisstore

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank/store"
)

// The ops of query.lua and put.lua.
const (
	opGet = iota + 1
	opSize
	opPlaceIDs
	opPlaceKey
	opRange
	opAround
	opList
	opPut
	opDrop
	opScan
	opPutAll
)

var queryOps = [...]int{
	store.Get: opGet, store.Size: opSize, store.Place: opPlaceIDs, store.Range: opRange, store.Around: opAround, store.List: opList, store.Scan: opScan,
}

// A request gathers the keys, the tables and the steps of one script call.
type request struct {
	shard  shardKeys
	keys   []string
	tables map[store.Table]int // numbered from 1
	specs  []byte
	steps  array
	err    error // the first violation of the store's contract
}

// A pendingQuery is a query that is being sent to a script, with the place for its answer.
type pendingQuery struct {
	op, table int
	query     *store.Query
	answer    *store.Answer
}

func newRequest(keys shardKeys, items int) *request {
	return &request{shard: keys, keys: keys.base(), tables: map[store.Table]int{}, steps: newArray(items)}
}

// encode returns ARGV[1].
func (r *request) encode() []byte {
	return slices.Concat(msgp.AppendArrayHeader(nil, uint32(len(r.tables))), r.specs, r.steps.finish())
}

func (r *request) fail(format string, args ...any) {
	r.err = cmp.Or(r.err, fmt.Errorf(format, args...))
}

// declare adds a table to the request if it is new, and returns its number.
func (r *request) declare(table store.Table) int {
	number := r.tables[table]
	if number == 0 {
		number = len(r.tables) + 1
		r.tables[table] = number
		r.keys = r.shard.appendTable(r.keys, table)
		r.specs = msgp.AppendString(msgp.AppendArrayHeader(r.specs, 4), table.Name)
		for _, n := range []uint8{uint8(table.Kind), table.KeyLen, uint8(table.Ties)} {
			r.specs = msgp.AppendUint8(r.specs, n)
		}
	}
	return number
}

// validated returns the value. For a key of the wrong length, it fails the request and returns "".
func (r *request) validated(table store.Table, value string) string {
	if value != "" && (table.Kind == store.Plain && len(value) != store.IntKeyLen ||
		table.Kind == store.Keyed && len(value) != int(table.KeyLen)) {
		r.fail("a key of %d bytes does not fit table %q", len(value), table.Name)
		return ""
	}
	return value
}

// newPending declares a query's table, and fills in the part of its answer that is known without Redis.
func (r *request) newPending(query *store.Query, answer *store.Answer) pendingQuery {
	q := pendingQuery{query: query, answer: answer}
	if int(query.Op) < len(queryOps) {
		q.op = queryOps[query.Op]
	}
	switch needsRows := q.op > opSize && q.op != opScan; {
	case q.op == opList:
		return q
	case q.op == 0 || needsRows && query.Table.Kind == store.Records:
		r.fail("table %q cannot answer op %d", query.Table.Name, query.Op)
	case q.op == opPlaceIDs:
		q.useKnownKey(r.validated(query.Table, query.Key))
	}
	q.table = r.declare(query.Table)
	return q
}

// useKnownKey lets a Place skip looking up its row, unless key is empty.
func (q *pendingQuery) useKnownKey(key string) {
	if key != "" {
		q.op, q.answer.Value = opPlaceKey, key
	}
}

// addQueries adds the steps for queries that have no write between them. Their order does
// not matter, so it sorts them in order that similar ones share a step.
func (r *request) addQueries(pending []pendingQuery) {
	slices.SortFunc(pending, func(a, b pendingQuery) int { return cmp.Or(a.op-b.op, a.table-b.table) })
	for step := range groupByStep(pending) {
		r.steps.int(step[0].op)
		r.steps.int(step[0].table)
		r.addArguments(step)
	}
}

// groupByStep splits sorted queries into groups that each share a step.
func groupByStep(pending []pendingQuery) iter.Seq[[]pendingQuery] {
	return func(yield func([]pendingQuery) bool) {
		for len(pending) > 0 {
			n := 1
			for n < len(pending) && pending[n].sharesStep(pending[0]) {
				n++
			}
			if !yield(pending[:n]) {
				return
			}
			pending = pending[n:]
		}
	}
}

// sharesStep reports whether two queries can share a step: as ids of one look-up, or as the same range.
func (q pendingQuery) sharesStep(other pendingQuery) bool {
	return q.op == other.op && q.table == other.table && (q.op <= opPlaceIDs || q.op == opRange && *q.query == *other.query)
}

func (r *request) addArguments(step []pendingQuery) {
	a, query := &r.steps, step[0].query
	switch step[0].op {
	case opGet, opPlaceIDs:
		a.int(len(step))
		for _, q := range step {
			a.string(q.query.ID)
		}
	case opPlaceKey:
		a.value(query.Table, step[0].answer.Value)
		a.string(query.ID)
	case opRange:
		a.value(query.Table, r.validated(query.Table, query.Key))
		a.string(query.ID)
		a.int(max(query.Skip, 0))
		a.int(max(query.Offset, 0))
		a.int(query.Limit)
		a.int(r.recordsTable(query.With))
		a.int(r.recordsTable(query.Also))
	case opAround:
		a.value(query.Table, r.validated(query.Table, query.Key))
		a.string(query.ID)
		a.int(query.Limit)
		a.int(r.recordsTable(query.With))
		a.int(r.recordsTable(query.Also))
	case opList:
		from, to := listBounds(query)
		a.string(from)
		a.string(to)
		a.bool(query.Reverse)
		a.string(strconv.Itoa(max(query.Limit, 0)))
	case opScan:
		cursor, _ := strconv.ParseUint(query.ID, 10, 64) // anything else starts again
		a.string(strconv.FormatUint(cursor, 10))
		a.string(strconv.Itoa(max(query.Limit, 1)))
	}
}

func (r *request) recordsTable(name string) int {
	if name == "" {
		return 0
	}
	return r.declare(store.Table{Name: name, Kind: store.Records})
}

// listBounds returns the start and the end of a List, as ZRANGEBYLEX or ZREVRANGEBYLEX takes them.
func listBounds(query *store.Query) (from, to string) {
	first, end := query.Table.Name, query.Table.Name+"\xff" // no name has this byte
	switch {
	case query.Reverse:
		return "(" + min(end, cmp.Or(query.ID, end)), "[" + first
	case query.ID != "" && query.ID >= first:
		return "(" + query.ID, "(" + end
	default:
		return "[" + first, "(" + end
	}
}
