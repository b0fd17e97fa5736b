package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// These tables find the entries of a shard's logs.
var (
	// TimeIndex has a row for each entry, in the order received: see Entry.IndexRow.
	TimeIndex = store.Table{Name: board.LogPrefix + "t", Kind: store.Plain}

	scoreIDs = store.Table{Name: board.LogPrefix + "i"} // an idRecord for each id that a caller gave, under a hash
	matchIDs = store.Table{Name: board.LogPrefix + "m"} // an idRecord for each match
)

// ImportIndex returns the table that has, for each player of an import, the position of their last score from it.
func ImportIndex(id string) store.Table {
	return store.Table{Name: board.LogPrefix + "f" + id, Kind: store.Plain}
}

// A Ref says where an entry is.
type Ref struct {
	Player   string
	Position int
}

// IndexRow returns the entry's row in TimeIndex. The key is in microseconds, so the ID starts with the nanoseconds.
func (e *Entry) IndexRow() store.Row {
	received := e.Received.UnixNano()
	id := binary.BigEndian.AppendUint16(make([]byte, 0, 64), uint16(received%1000))
	id = binary.BigEndian.AppendUint32(append(id, e.Player...), uint32(e.position))
	return store.Row{Key: store.IntKey(received / 1000), ID: string(id)}
}

// RefOf returns the entry that a row of TimeIndex is for.
func RefOf(row store.Row) Ref {
	end := len(row.ID) - 4
	return Ref{row.ID[2:end], int(binary.BigEndian.Uint32([]byte(row.ID[end:])))}
}

// An idRecord has what was posted under an id, and where its entries are.
type idRecord struct {
	posted, edited uint64 // hashes of the content; zero for a restored match, whose content is not known
	refs           []Ref  // without the player, unless they are a match's
}

func parseIDRecord(record string) (id idRecord) {
	r := reader(record)
	for id.posted, id.edited = r.uvarint(), r.uvarint(); r != ""; {
		id.refs = append(id.refs, Ref{r.text(), int(r.uvarint())})
	}
	return id
}

func (id idRecord) record() string {
	record := binary.AppendUvarint(binary.AppendUvarint(make([]byte, 0, 32), id.posted), id.edited)
	for _, ref := range id.refs {
		record = binary.AppendUvarint(appendText(record, ref.Player), uint64(ref.Position))
	}
	return string(record)
}

func hashContent(content []byte) uint64 {
	hash := sha256.Sum256(content)
	return 1 + uint64(binary.BigEndian.Uint32(hash[:]))
}

// scoreIDKey is the key of an id in scoreIDs. A token's ids are separate from a key's.
func scoreIDKey(player, id string, own bool) string {
	separator := "\x00k"
	if own {
		separator = "\x00t"
	}
	hash := sha256.Sum256([]byte(player + separator + id))
	return string(hash[:12])
}

func (e *Entry) idKey() string { return scoreIDKey(e.Player, e.ID, e.By == ByToken) }

// indexID indexes a new entry by its import, and by its match or its id. It clears an id that is taken, so that the entry has a chosen one.
func (p *PlayerTx) indexID(e *Entry) {
	if e.Import != "" {
		p.Put(ImportIndex(e.Import), p.ID, store.IntKey(int64(e.position)))
	}
	switch {
	case e.Match != "":
		match := parseIDRecord(p.Get(matchIDs, e.Match))
		match.refs, e.ID = append(match.refs, Ref{p.ID, e.position}), ""
		p.Put(matchIDs, e.Match, match.record())
	case e.ID == "":
	default:
		if key := e.idKey(); p.Get(scoreIDs, key) != "" || e.ID == e.chosenID() {
			e.ID = ""
		} else {
			p.Put(scoreIDs, key, idRecord{posted: hashContent(e.content()), refs: []Ref{{Position: e.position}}}.record())
		}
	}
}

// unindex removes an entry that is being erased from the indexes.
func (p *PlayerTx) unindex(e *Entry) {
	if p.forget(e); e.Import != "" {
		p.Put(ImportIndex(e.Import), p.ID, "")
	}
	if e.Match != "" {
		match := parseIDRecord(p.Get(matchIDs, e.Match))
		match.refs = slices.DeleteFunc(match.refs, func(ref Ref) bool { return ref.Player == p.ID })
		p.Put(matchIDs, e.Match, match.record())
	}
}

// forget takes an entry off the board's list, and frees its id.
func (p *PlayerTx) forget(e *Entry) {
	if p.Put(TimeIndex, e.IndexRow().ID, ""); e.ID != "" {
		p.Put(scoreIDs, e.idKey(), "")
	}
}

// noteEdit makes a post of an edited entry's new content a retry, as one of its first content is.
func (p *PlayerTx) noteEdit(e *Entry) {
	if e.ID != "" {
		id := parseIDRecord(p.Get(scoreIDs, e.idKey()))
		id.edited = hashContent(e.content())
		p.Put(scoreIDs, e.idKey(), id.record())
	}
}

// onceKept is Once for a score or a match on a board that keeps them all. Add stores a score's id.
func (p *PlayerTx) onceKept(r Request) (repeat bool, err error) {
	content, table, key := hashContent(r.Content), matchIDs, r.ID
	if !r.Shared {
		table, key = scoreIDs, scoreIDKey(p.ID, r.ID, r.Own)
	}
	record := p.Get(table, key)
	id := parseIDRecord(record)
	if record == "" {
		if r.Shared {
			p.Put(table, key, idRecord{posted: content}.record())
			return false, nil
		}
		e := p.chosenEntry(r.ID)
		if e == nil {
			return false, nil
		}
		id.posted = hashContent(e.content())
	}
	if id.posted != 0 && id.posted != content && id.edited != content {
		return false, errIDConflict(r.ID)
	}
	return true, nil
}

func errIDConflict(id string) error {
	return fault.IDConflict.New("id %.64q was already used for another score of this player; give each score its own", id)
}

// chosenEntry returns the entry for which the server chose an id, or nil.
func (p *PlayerTx) chosenEntry(id string) *Entry {
	position, ok := chosenPosition(id)
	if !ok {
		return nil
	}
	l := p.log()
	if e := l.EntryAt(position, p.chunk(&l, ChunkOf(position))); e != nil && e.HasID(id) {
		return e
	}
	return nil
}

// IDQueries returns the queries whose answers FindID takes.
func IDQueries(player, id string) []store.Query {
	return []store.Query{
		{Op: store.Get, Table: scoreIDs, ID: scoreIDKey(player, id, false)},
		{Op: store.Get, Table: scoreIDs, ID: scoreIDKey(player, id, true)},
		MatchQuery(id),
	}
}

// FindID returns where a player's entry with an id may be, or false if they have none. Check the entry
// there with HasID. An id that a key sent comes before one that a token sent, unless own is set.
func FindID(player, id string, own bool, answers []store.Answer) (position int, ok bool) {
	if own {
		answers = answers[1:]
	}
	for _, answer := range answers {
		for _, ref := range Refs(answer) {
			if ref.Player == "" || ref.Player == player {
				return ref.Position, true
			}
		}
	}
	return chosenPosition(id)
}

// HasID reports whether an id names the entry.
func (e *Entry) HasID(id string) bool { return !e.forgotten && e.shownID() == id }

// MatchQuery returns the query for a match's entries. Its answer is empty if there is no such match.
func MatchQuery(id string) store.Query { return store.Query{Op: store.Get, Table: matchIDs, ID: id} }

// Refs returns the entries in the answer to a MatchQuery, in the order in which they were added.
func Refs(answer store.Answer) []Ref { return parseIDRecord(answer.Value).refs }
