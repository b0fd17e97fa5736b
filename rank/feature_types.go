package rank

import (
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/changefeed"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/standings"
	"github.com/rankcast/rankcast/rank/store"
)

// The types that a feature works with. For all their fields and methods, run go doc on the type at the right.
type (
	// A Board is a board's Settings made ready for use, with its Windows. It never changes.
	// ShardOf(player) gives a player's shard, and Window(name) finds a window.
	Board = board.Board

	// A BoardRecord is a board as the catalog keeps it: its Settings, ID, Generation and Announcement.
	BoardRecord = board.Record

	// A Window is one of Board.Windows. Current(now) gives its slot at a time.
	Window = board.Window

	// A Slot is a Window, a Period (its start, in Unix seconds) and a Segment: the place of one row for each player.
	Slot = board.Slot

	// A Shard is a set of tables that are read and changed together. Read(ctx, queries...) answers
	// store.Query values, Pages(ctx, query) goes through a table, and Update(ctx, func(*Tx) error) changes it.
	Shard = batch.Shard

	// A Tx is an op's view of its shard: Get(table, id), Put(table, id, value), Drop(table) and
	// Schedule(kind, key, due). An op is run several times, at first with blanks for the cells that
	// it gets. Only its last run counts, and is committed only if those cells are still the same.
	Tx = batch.Tx

	// An Op is a function of a Tx, for Shard.Write.
	Op = batch.Op

	// A PlayerTx is a Tx on one player: it has their ID, the Board and Now. Add(&Points{…}) counts
	// a score, Row(slot) gives their row, and Once(request) makes a retry safe.
	PlayerTx = ledger.PlayerTx

	// Points are a score for PlayerTx.Add. Units are in the board's smallest unit: hundredths, with two decimals.
	Points = ledger.Points

	// A Request is a write with an id, for PlayerTx.Once.
	Request = ledger.Request

	// A RowChange is a change to a player's visible row in a Slot. From and To are the row's keys,
	// and one is empty if the row arrives or leaves. Window.ScoreOf(key, now) gives a key's score.
	RowChange = ledger.RowChange

	// A StandingsReader reads ranks. Cell(ctx, board, table, player) also reads a player's cell of a PerPlayer table.
	StandingsReader = standings.Reader

	// A Followed is where a player stands, from StandingsReader.Follow.
	Followed = standings.Followed

	// A ReadSet says what a Page was read from, and so which later commits leave it true.
	ReadSet = standings.ReadSet

	// A ChangeFeed passes on the notice of every commit. Notices can be lost, so work that must be done is a Task.
	ChangeFeed = changefeed.Feed

	// A Note says which rows and players a commit changed.
	Note = batch.Note
)

// MaxCells is about the most cells that one op should get or put, so that it holds the store for only a few milliseconds.
const MaxCells = batch.MaxCells

// DecodeNote reads the note of a store.Notice.
func DecodeNote(data []byte) (Note, error) { return batch.DecodeNote(data) }

// GenerationOf returns the Generation of the board that a shard belongs to.
func GenerationOf(shard store.Shard) string { return board.GenerationOf(shard) }

// The values of Window.Kind.
const (
	AllTime  = board.AllTime
	Fixed    = board.Fixed   // periods
	Carried  = board.Carried // periods, with a carry
	Sliding  = board.Sliding
	Decaying = board.Decaying
	Summed   = board.Summed
)
