package ledger

import (
	"encoding/binary"
	"iter"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/store"
)

// On a board with "history":"all", each player has a log of entries. A post changes only the log's
// head, which has the newest few, and adds a row to the time index. So its cost does not grow with
// the log. Once the head has enough entries, they move to a chunk.

const (
	// MaxScores is how many scores that are not struck a player may have.
	MaxScores = 100_000

	// MaxOwnBytes is how much a player's own tokens may add to their log.
	MaxOwnBytes = 1 << 20

	// A chunk ends at this many entries, or with the one that takes it past this many bytes.
	chunkEntries = 32
	chunkBytes   = 256
)

var chunks = store.Table{Name: board.LogPrefix + "c"}

// A Log is the head of a player's log. An entry's position is its chunk's number times chunkEntries, plus its index there.
type Log struct {
	Player string

	// version changes with any change to the log but a new score. It is zero if there is no log.
	version   int64
	received  int64 // of the newest entry, in Unix nanoseconds
	first     int   // the oldest chunk; those before it have been erased
	end       int   // the next entry's position
	scores    int
	ownBytes  int
	corrected int    // how many corrections it has
	tail      string // the last chunk, which is not yet full
}

// ParseLog reads a player's record of board.Logs, which may be empty.
func ParseLog(player, record string) Log {
	l, r := Log{Player: player}, reader(record)
	l.version, l.received = r.varint(), r.varint()
	for _, n := range l.counts() {
		*n = int(r.uvarint())
	}
	l.tail = string(r)
	return l
}

func (l *Log) counts() [5]*int {
	return [...]*int{&l.first, &l.end, &l.scores, &l.ownBytes, &l.corrected}
}

func (l *Log) record() string {
	record := binary.AppendVarint(binary.AppendVarint(make([]byte, 0, 64), l.version), l.received)
	for _, n := range l.counts() {
		record = binary.AppendUvarint(record, uint64(*n))
	}
	return string(record) + l.tail
}

func newVersion() int64 { return 1 + rand.Int64N(1<<48) }

// Chunks returns the numbers of the log's oldest chunk and of its last, which is in the head.
func (l *Log) Chunks() (first, last int) { return l.first, ChunkOf(l.end) }

// ChunkOf returns the number of the chunk that has a position.
func ChunkOf(position int) int { return position / chunkEntries }

// ChunkQuery returns the query for one of a player's full chunks.
func ChunkQuery(player string, chunk int) store.Query {
	return store.Query{Op: store.Get, Table: chunks, ID: player + "\x00" + strconv.FormatInt(int64(chunk), 36)}
}

// Entries yields a chunk's entries, oldest first, given the answer to its ChunkQuery. The last
// chunk needs no answer. Each entry is valid only until the next.
func (l *Log) Entries(chunk int, record string) iter.Seq[*Entry] {
	if chunk == ChunkOf(l.end) {
		record = l.tail
	}
	return func(yield func(*Entry) bool) {
		var e Entry
		for r, position := reader(record), chunk*chunkEntries; r != ""; position++ {
			e.parse(r.text())
			if e.Player, e.position = l.Player, position; !yield(&e) {
				return
			}
		}
	}
}

// EntryAt returns the entry at a position, or nil, given the answer to its chunk's ChunkQuery.
func (l *Log) EntryAt(position int, record string) *Entry {
	for e := range l.Entries(ChunkOf(position), record) {
		if e.position == position {
			return e
		}
	}
	return nil
}

func (p *PlayerTx) log() Log { return ParseLog(p.ID, p.Get(board.Logs, p.ID)) }

func (p *PlayerTx) saveLog(l *Log) { p.Put(board.Logs, p.ID, l.record()) }

// chunk returns a full chunk's record, or "" for any other.
func (p *PlayerTx) chunk(l *Log, chunk int) string {
	if chunk >= ChunkOf(l.end) {
		return ""
	}
	return p.Get(chunks, ChunkQuery(p.ID, chunk).ID)
}

// keep adds an entry to the player's log, and sets its Player, its position and the time received.
func (p *PlayerTx) keep(e *Entry, received time.Time) error {
	l := p.log()
	l.received = max(received.UnixNano(), l.received+2) // stamps are even
	e.Player, e.position, e.Received = p.ID, l.end, time.Unix(0, l.received).UTC()
	if p.indexID(e); p.IsBlank() { // the rest loads no cell
		return nil
	}
	if l.version == 0 || !e.IsScore() {
		l.version = newVersion()
	}
	row := e.IndexRow()
	p.Insert(TimeIndex, row.ID, row.Key)
	record := e.appendRecord(make([]byte, 0, 128))
	if e.Corrects != nil {
		l.corrected++
	}
	if err := l.count(e, +1); err != nil {
		return err
	}
	if e.By == ByToken {
		l.ownBytes += len(record)
	}
	chunk := ChunkOf(l.end)
	if l.tail, l.end = l.tail+string(record), l.end+1; len(l.tail) >= chunkBytes || ChunkOf(l.end) > chunk {
		p.Insert(chunks, ChunkQuery(p.ID, chunk).ID, l.tail)
		l.tail, l.end = "", (chunk+1)*chunkEntries
	}
	p.saveLog(&l)
	return nil
}

// count adds an entry to the number of the player's scores, or takes it away.
func (l *Log) count(e *Entry, sign int) error {
	if !e.IsScore() || e.Struck {
		return nil
	}
	if l.scores += sign; l.scores > MaxScores {
		return fault.TooManyScores.New("a player may have %d scores on a board that keeps them all; strike some, or erase the player", MaxScores)
	}
	return nil
}

// overwrite puts an entry in place of the one at its position. The caller saves the head.
func (p *PlayerTx) overwrite(l *Log, e *Entry) {
	chunk := ChunkOf(e.position)
	old := l.tail
	if chunk != ChunkOf(l.end) {
		old = p.Get(chunks, ChunkQuery(p.ID, chunk).ID)
	}
	var record []byte
	for r, position := reader(old), chunk*chunkEntries; r != ""; position++ {
		if body := r.text(); position == e.position {
			record = e.appendRecord(record)
		} else {
			record = appendText(record, body)
		}
	}
	if chunk == ChunkOf(l.end) {
		l.tail = string(record)
	} else {
		p.Put(chunks, ChunkQuery(p.ID, chunk).ID, string(record))
	}
}

// EraseChunks deletes a few of the full chunks of the player's log, oldest first, and reports whether any are left.
func EraseChunks(p *PlayerTx) (more bool) {
	const chunksAtOnce, entriesAtOnce = 32, 100
	l := p.log()
	end := min(l.first+chunksAtOnce, ChunkOf(l.end))
	if l.first == end {
		return false
	}
	for entries := 0; l.first < end && entries < entriesAtOnce; l.first++ {
		for e := range l.Entries(l.first, p.chunk(&l, l.first)) {
			p.unindex(e)
			entries++
			_ = l.count(e, -1) // only a rise can fail
		}
		p.Put(chunks, ChunkQuery(p.ID, l.first).ID, "")
	}
	l.version = newVersion()
	p.saveLog(&l)
	return l.first < ChunkOf(l.end)
}

// EraseLog deletes the rest of the player's log, unless more is left than EraseChunks deletes at once.
func EraseLog(p *PlayerTx) (found, done bool) {
	if EraseChunks(p) {
		return true, false
	}
	l := p.log()
	for e := range l.Entries(ChunkOf(l.end), "") {
		p.unindex(e)
	}
	return p.Put(board.Logs, p.ID, ""), true
}
