package batch

import (
	"slices"

	"github.com/rankcast/rankcast/rank/store"
)

// A Tx is an op's view of its shard: the store's cells, with the changes
// that earlier ops of the batch have made.
type Tx struct {
	cells   map[cellName]*cell
	asked   map[store.Query]*store.Answer
	seen    store.Position // at the first load; if the shard is still there, every cell is current
	hasSeen bool           // seen is set; it is zero if the shard did not exist
	local   *localSource   // or nil, if cells are loaded between passes

	spareCells   spare[cell]
	spareChanges spare[store.Cell]

	// What this pass over the ops has found.
	wanted  []store.Query
	missing []*cell // for each wanted query, the cell that it loads, or nil if Ask made it
	changes []store.Change
	answers [][]*store.Answer // for each change, where to store the answers to its Then queries
	note    Note

	firstDue string // the earliest key that Schedule has put

	// The call of Attempt that is running, and what its puts have replaced.
	attempting bool
	undoLog    []oldValue

	// The op that is running.
	opRun   int // counts the calls of Op.Run
	touched []*cell
	change  store.Change
	into    []*store.Answer
}

// A spare is memory that is handed out in small slices, because allocating each would cost more than the op that uses it.
type spare[T any] struct {
	rest  []T
	taken int
}

func take[T any](s *spare[T], n int) (taken []T) {
	const maxBlock = 128
	if s.taken += n; len(s.rest) < n {
		s.rest = make([]T, max(n, min(s.taken, maxBlock)))
	}
	taken, s.rest = s.rest[:n:n], s.rest[n:]
	return taken
}

type cellName struct{ table, id string }

type cell struct {
	table  store.Table
	id     string
	isNew  bool   // Insert has vouched for its being empty, in this pass
	stored string // in the store, as far as is known
	before string // when the running op began
	value  string
	opRun  int // the Tx.opRun that last touched it
}

// newTx returns a Tx with capacity for the cells of some ops, which get about twice as many as they put.
func newTx(ops []*Op) *Tx {
	cells := 0
	for _, op := range ops {
		cells += 2 * op.Cells
	}
	return &Tx{cells: make(map[cellName]*cell, cells), asked: map[store.Query]*store.Answer{}}
}

// Get returns the value of a cell, empty if there is none.
func (tx *Tx) Get(table store.Table, id string) string { return tx.touch(table, id).value }

// IsBlank reports whether the op has got only blanks, as no cell is loaded yet. It will then run
// again, so it need not ask for cells that it would seldom want once it has the real values.
func (tx *Tx) IsBlank() bool { return !tx.hasSeen && len(tx.wanted) > 0 }

// WillRunAgain reports whether this op, or an earlier one of its batch, has asked for a cell that is not loaded. Nothing that
// it puts in this run will count, so it may skip costly work. It should first ask for every cell that it can tell it will need.
func (tx *Tx) WillRunAgain() bool { return len(tx.wanted) > 0 }

// Put sets the value of a cell; an empty one deletes it. It reports whether
// that is a change.
func (tx *Tx) Put(table store.Table, id, value string) bool {
	c := tx.touch(table, id)
	differs := c.value != value
	if differs && tx.attempting {
		tx.undoLog = append(tx.undoLog, oldValue{c, c.value})
	}
	c.value = value
	return differs
}

// Insert is Put for a cell that the op knows to be empty, from the cells that it has got. The batch neither reads nor compares it.
func (tx *Tx) Insert(table store.Table, id, value string) {
	if name := (cellName{table.Name, id}); tx.cells[name] == nil {
		tx.cells[name] = &cell{table: table, id: id, isNew: true}
	}
	tx.Put(table, id, value)
}

// Drop empties a table, after the op's puts.
func (tx *Tx) Drop(table string) { tx.change.Drop = append(tx.change.Drop, table) }

// Ask answers a query as of just before the batch. Unlike what Get returns, the
// answer may no longer hold when the op takes effect.
func (tx *Tx) Ask(query store.Query) store.Answer {
	answer := tx.asked[query]
	if answer == nil {
		answer = new(store.Answer)
		tx.asked[query] = answer
		if found, ok := tx.local.ask(query); ok {
			*answer = found
		} else {
			tx.wanted, tx.missing = append(tx.wanted, query), append(tx.missing, nil)
		}
	}
	return *answer
}

// AskAll is Ask for several queries.
func (tx *Tx) AskAll(queries []store.Query) (answers []store.Answer) {
	for _, query := range queries {
		answers = append(answers, tx.Ask(query))
	}
	return answers
}

// Then has a query answered straight after the op takes effect.
func (tx *Tx) Then(query store.Query, into *store.Answer) {
	tx.change.Then = append(tx.change.Then, query)
	tx.into = append(tx.into, into)
}

// InvalidatePlayer tells every node that pages which show a player are out of date, even if
// no row has moved. Call it after changing something that is shown, such as the player's name.
func (tx *Tx) InvalidatePlayer(player string) {
	tx.note.Invalidated = append(tx.note.Invalidated, player)
}

// ReportMove tells every node that a player has scored or moved, so that
// whatever tracks players, such as a listing in progress, reads this one again.
func (tx *Tx) ReportMove(player string) { tx.note.addMovedPlayer(player) }

// ReportChange tells every node that the pages which depend on a name are out of date. The name must be no table's.
func (tx *Tx) ReportChange(name string) { tx.note.addRowChange(name, "", "") }

func (tx *Tx) touch(table store.Table, id string) *cell {
	// An op mostly wants a cell that it has just used, and comparing a few is quicker than hashing.
	for _, c := range slices.Backward(tx.touched[max(0, len(tx.touched)-3):]) {
		if c.table.Name == table.Name && c.id == id {
			return c
		}
	}
	name := cellName{table.Name, id}
	c := tx.cells[name]
	if c == nil {
		c = &take(&tx.spareCells, 1)[0]
		c.table, c.id = table, id
		tx.cells[name] = c
		if value, ok := tx.local.get(name); ok {
			c.stored, c.value = value, value
		} else {
			tx.wanted, tx.missing = append(tx.wanted, store.Query{Op: store.Get, Table: table, ID: id}), append(tx.missing, c)
		}
	}
	if c.opRun != tx.opRun {
		c.opRun, c.before = tx.opRun, c.value
		tx.touched = append(tx.touched, c)
	}
	return c
}
