package results

import (
	"strconv"
	"strings"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// A Set is the blocks of one period in one shard, with an index of the players in them.
// The blocks are numbered from 0 in each of the set's sections.
type Set struct {
	rank.Slot
	Name  string
	Shard int

	tables *setTables // nil unless WithTables made them
}

// setTables are those that a score uses.
type setTables struct{ blocks, index, sizes, heads store.Table }

// WithTables returns the set with the names of its tables worked out, for a caller who keeps it for many ops. Only its Shard may then change.
func (s Set) WithTables() Set {
	s.tables = &setTables{s.Blocks(), s.Index(), s.sizes(), s.heads()}
	return s
}

func (s Set) table(role string) store.Table {
	return store.Table{Name: periodPrefix(s.Slot) + s.Name + "/" + role}
}

// Blocks is the table of the set's blocks, by BlockID.
func (s Set) Blocks() store.Table {
	if s.tables != nil {
		return s.tables.blocks
	}
	return s.table(blocksRole)
}

// Index is the table that has each player's BlockID.
func (s Set) Index() store.Table {
	if s.tables != nil {
		return s.tables.index
	}
	return s.table(indexRole)
}

func (s Set) sizes() store.Table {
	if s.tables != nil {
		return s.tables.sizes
	}
	return s.table(sizesRole)
}

func (s Set) heads() store.Table {
	if s.tables != nil {
		return s.tables.heads
	}
	return timelineHeads(s.Window, s.timelineKind())
}

// Sizes gets how many blocks each section has.
func (s Set) Sizes(tx *rank.Tx) []int { return parseSizes(tx.Get(s.sizes(), sizesID)) }

// SetSizes is the inverse of Sizes.
func (s Set) SetSizes(tx *rank.Tx, sizes []int) {
	var record strings.Builder
	for _, size := range sizes {
		record.WriteString(store.IntKey(int64(size)))
	}
	tx.Put(s.sizes(), sizesID, record.String())
}

func parseSizes(record string) (sizes []int) {
	for ; record != ""; record = record[store.IntKeyLen:] {
		sizes = append(sizes, int(store.KeyInt(record)))
	}
	return sizes
}

// A BlockID is a block's place in its set.
type BlockID struct{ Section, Number int }

// String returns the id as tables hold it.
func (id BlockID) String() string { return strconv.Itoa(id.Section) + "." + strconv.Itoa(id.Number) }

// ParseBlockID is the inverse of BlockID.String.
func ParseBlockID(text string) (id BlockID) {
	section, number, _ := strings.Cut(text, ".")
	id.Section, _ = strconv.Atoi(section) // written by String
	id.Number, _ = strconv.Atoi(number)
	return id
}

// A Block is some rows that are stored as one record. Its writer chooses what Head and each Value
// mean. Each is at most 255 bytes.
type Block struct {
	Head string
	Rows []Row
}

// A Row is a row of a block. Its ID is empty once the player has been erased.
type Row struct{ ID, Value string }

// ParseBlock reads a block's record, which may be empty.
func ParseBlock(record string) (b Block) {
	if record == "" {
		return b
	}
	next := func() (field string) {
		n := 1 + int(record[0])
		field, record = record[1:n], record[n:]
		return field
	}
	count := int(record[0])
	record = record[1:]
	b.Head, b.Rows = next(), make([]Row, count, count+1)
	for i := range b.Rows {
		b.Rows[i] = Row{next(), next()}
	}
	return b
}

// Record is the inverse of ParseBlock. A block has at most 255 rows.
func (b Block) Record() string {
	size := 2 + len(b.Head)
	for _, row := range b.Rows {
		size += 2 + len(row.ID) + len(row.Value)
	}
	var record strings.Builder
	record.Grow(size)
	add := func(field string) {
		record.WriteByte(byte(len(field)))
		record.WriteString(field)
	}
	record.WriteByte(byte(len(b.Rows)))
	add(b.Head)
	for _, row := range b.Rows {
		add(row.ID)
		add(row.Value)
	}
	return record.String()
}

// Find returns the index of a player's row, or -1.
func (b Block) Find(player string) int {
	for i := range b.Rows {
		if b.Rows[i].ID == player {
			return i
		}
	}
	return -1
}

// Player returns the row's ID as a Result has it.
func (r Row) Player() *string {
	if r.ID == "" {
		return nil
	}
	return &r.ID
}

// rowOf returns an entry as a row of a recorded block.
func rowOf(e *rank.Entry) Row {
	return Row{e.Player, strconv.Itoa(e.Rank) + " " + string(e.Score) + " " + string(e.Tiebreak)}
}

// result is the inverse of rowOf.
func (r Row) result() Result {
	fields := strings.Split(r.Value, " ")
	place, _ := strconv.Atoi(fields[0]) // written by rowOf
	return Result{Rank: place, Player: r.Player(), Score: rank.Number(fields[1]), Tiebreak: rank.Numbers(fields[2])}
}
