package rank

import (
	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/standings"
)

// The types of boards and replies. Their fields are those of the HTTP API, and they encode as its JSON.
type (
	// Settings are what an admin chooses for a board: Public, Order, Operator, Decimals, Windows and so on.
	Settings = board.Settings

	// A WindowSpec is one of Settings.Windows, such as WindowSpec{Name: "daily", Every: "day"}.
	WindowSpec = board.WindowSpec

	// An Order is Settings.Order: OrderDesc or OrderAsc.
	Order = board.Order

	// History is Settings.History: a number of recent scores, or HistoryAll.
	History = board.History

	// A Format is Settings.Format, such as Format{Kind: FormatNumber, Prefix: "$"}.
	Format = board.Format

	// Bounds are Settings.Bounds, such as Bounds{Min: "0", Max: "1000"}.
	Bounds = board.Bounds

	// A Tiebreak is one of Settings.Tiebreak, such as Tiebreak{Name: "time", Order: OrderAsc, Decimals: 2}.
	Tiebreak = board.Tiebreak

	// Tiebreaks are Settings.Tiebreak. Tiebreaks{{Order: OrderAsc}}, with no name, is the setting "asc".
	Tiebreaks = board.Tiebreaks

	// A Table names a Window, Period and Segment. Its zero value is the first window, now, and the whole board.
	Table = standings.Table

	// A View is a part of a Table: a Limit and Offset, a cursor in After, or filters by rank, score and player.
	View = standings.View

	// A Page is the answer to a View: a Summary, Entries, and Next if there are more.
	Page = standings.Page

	// A Summary describes a table: its Total of players, its Period, and whether it is Final, Settling or Stale.
	Summary = standings.Summary

	// An Entry is a player's row: Rank, Player, Score, Tiebreak, Name, Meta and Extras. An unranked player's Rank is 0.
	Entry = standings.Entry

	// Extras are the Played, Status and Details of a row.
	Extras = board.Extras

	// A Standing is a player's Entry with the table's Summary, their Percentile, and the rows Around them.
	Standing = standings.Standing

	// A PeriodList is a page of a window's Periods.
	PeriodList = standings.Periods

	// A SegmentList is a page of a table's Segments.
	SegmentList = standings.Segments

	// A Distribution is a histogram of scores.
	Distribution = standings.Distribution

	// A Draw is a page of rows in the order drawn.
	Draw = standings.Draw

	// A Number is an exact number as JSON writes it, such as "30" or "59.612".
	Number = input.Number

	// Numbers are a Number or a list of them as JSON writes it, such as "[44,12.25]". Items() returns each.
	Numbers = input.Numbers

	// An ID is a string that JSON may also give as a whole number.
	ID = input.ID

	// A Time is a time.Time that JSON gives in RFC 3339.
	Time = input.Time

	// A Duration is a time.Duration that JSON gives as "90s", "24h" or "30d".
	Duration = input.Duration

	// A Delay is a Duration that may be zero.
	Delay = input.Delay
)

// ListOf returns a list of numbers, such as a score's tie-breaks.
func ListOf(items ...Number) Numbers { return input.ListOf(items...) }

// MaxTiebreaks is the most tie-breaks that a board can have.
const MaxTiebreaks = board.MaxTiebreaks

// The limits of reads.
const (
	DefaultLimit = standings.DefaultLimit // rows in a page
	MaxLimit     = standings.MaxLimit
	MaxAround    = standings.MaxAround   // rows on each side of a player
	MaxSegments  = standings.MaxSegments // in a view
	MinBuckets   = standings.MinBuckets
	MaxBuckets   = standings.MaxBuckets
)
