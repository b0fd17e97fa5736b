package standings

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/store"
)

// MaxLimit is the most rows in a page, and the most players in a View.
const MaxLimit = 1000

// DefaultLimit is the rows in a page that a client asks for without a limit.
const DefaultLimit = 10

// MaxSegments is how many segments a View may name.
const MaxSegments = 8

// A Table names a window, period and segment as a client does. Whatever is
// empty is the default: the first window, now, the whole board.
type Table struct {
	Window, Period, Segment string

	// On a board with teams, OfTeams ranks the teams, and Team ranks the players by what they scored for that one.
	Team    string
	OfTeams bool
}

// Find returns the slot that the names mean on a board at a time.
func (t Table) Find(b *board.Board, now time.Time) (board.Slot, error) {
	w, err := b.Window(t.Window)
	if err != nil {
		return board.Slot{}, err
	}
	slot, err := w.Find(t.Period, now)
	if err == nil && t.Segment != "" {
		err = input.CheckID("segment", t.Segment)
	}
	if err != nil {
		return slot, err
	}
	return t.findTeams(slot.In(t.Segment))
}

// A View is a part of a table. Filters that are zero let every row through.
type View struct {
	Table

	// Segments, given in place of Segment, ranks the players who are in all of them.
	Segments []string

	// Unranked lists the players who took part and hold no rank, in place of those who hold one.
	Unranked bool

	Limit, Offset      int
	After              string // a Page's Next
	MinRank, MaxRank   int
	MinScore, MaxScore input.Number
	Players            []string

	// Among ranks the Players among themselves.
	Among bool
}

// IsTop reports whether a view is the first rows of a table: the kind that many clients ask for.
func (v *View) IsTop() bool {
	return v.Offset+v.Limit <= MaxLimit && !v.isFiltered()
}

// IsDefault reports whether a view is the one that a client gets by giving no parameter.
func (v *View) IsDefault() bool {
	return v.Table == Table{} && !v.Unranked && v.Limit == DefaultLimit && v.Offset == 0 && !v.isFiltered()
}

func (v *View) isFiltered() bool {
	return v.Segments != nil || v.After != "" || v.MinRank != 0 || v.MaxRank != 0 || v.MinScore != "" || v.MaxScore != "" || v.Players != nil || v.Among
}

// Canonical checks a view against a board, and returns its normal form, which is the same for all equivalent
// views. The result is small and shares no memory with the view, so it is safe to keep.
func (v *View) Canonical(b *board.Board, now time.Time) (*View, error) {
	slot, err := v.Find(b, now)
	if err == nil {
		_, err = v.bounds(slot.Window, now)
	}
	if err != nil {
		return nil, err
	}
	c := *v
	c.Table = Table{strings.Clone(v.Window), strings.Clone(v.Period), strings.Clone(v.Segment), strings.Clone(v.Team), v.OfTeams}
	if v.Period != "" && v.Period != "previous" { // those two move on with time
		c.Period = slot.Calendar.Label(slot.Calendar.At(slot.Period))
	}
	if v.After != "" {
		after, _ := decodeCursor(v.After, slot.Window) // bounds has checked it
		c.After = after.encode()
	}
	c.MinScore, c.MaxScore = canonicalNumber(v.MinScore), canonicalNumber(v.MaxScore)
	c.Segments, c.Players = canonicalSet(v.Segments), canonicalSet(v.Players)
	return &c, nil
}

// canonicalNumber writes a number in plain decimal, unless that would be longer than any score.
func canonicalNumber(n input.Number) input.Number {
	if number, err := decimal.NewFromString(string(n)); err == nil && len(number.String()) <= 32 {
		return input.Number(number.String())
	}
	return input.Number(strings.Clone(string(n)))
}

func canonicalSet(ids []string) []string {
	set := slices.Clone(ids)
	for i, id := range set {
		set[i] = strings.Clone(id)
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// Key returns a hash of all the view's fields.
func (v *View) Key() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%#v", *v))
	return string(digest[:])
}

// A cursor is a place between rows: just after the row that has this key and
// id. With no id it is before all that have the key, and with neither, at the top.
type cursor struct{ key, id string }

// afterAllIDs sorts after every player's id, because UTF-8 never has this byte.
const afterAllIDs = "\xff"

func cursorAt(row store.Row) cursor { return cursor{row.Key, row.ID} }

func (c cursor) compare(d cursor) int {
	return store.Row{Key: c.key, ID: c.id}.Compare(store.Row{Key: d.key, ID: d.id})
}

func later(c, d cursor) cursor {
	if c.compare(d) < 0 {
		return d
	}
	return c
}

func (c cursor) encode() string {
	return base64.RawURLEncoding.EncodeToString(append([]byte{byte(len(c.key))}, c.key+c.id...))
}

func decodeCursor(text string, w *board.Window) (cursor, error) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil && len(data) > 0 && len(data) > 1+int(data[0]) {
		key, id := string(data[1:][:data[0]]), string(data[1:][data[0]:])
		if w.IsKey(key) && input.CheckID("after", id) == nil {
			return cursor{key, id}, nil
		}
	}
	return cursor{}, fault.Invalid.New("after must be the next of an earlier reply for this window")
}

// bounds are a view's filters, with scores converted to keys.
type bounds struct {
	after            cursor
	worst            string // the last key to let through, if any
	minRank, maxRank int
}

func (v *View) bounds(w *board.Window, now time.Time) (b bounds, err error) {
	b.minRank, b.maxRank = max(v.MinRank, 1), cmp.Or(v.MaxRank, math.MaxInt)
	if v.Unranked && (v.Among || v.Segments != nil || v.MinRank != 0 || v.MaxRank != 0 || v.MinScore != "" || v.MaxScore != "") {
		return b, errUnrankedFilter
	}
	if v.Among && v.Players == nil {
		return b, fault.Invalid.New("among ranks the players that player names; give at least one")
	}
	for _, segment := range v.Segments {
		err = cmp.Or(err, input.CheckID("segment", segment))
	}
	for _, player := range v.Players {
		err = cmp.Or(err, input.CheckPlayer("player", player))
	}
	if err != nil {
		return b, err
	}
	if v.After != "" {
		if b.after, err = decodeCursor(v.After, w); err != nil {
			return b, err
		}
	}
	for i, score := range [...]input.Number{v.MinScore, v.MaxScore} {
		if score == "" {
			continue
		}
		key, worst, err := w.Bound([...]string{"min_score", "max_score"}[i], score, i == 1, now)
		switch {
		case err != nil:
			return b, err
		case worst:
			b.worst = key
		default:
			b.after = later(b.after, cursor{key: key})
		}
	}
	return b, nil
}

// ends reports whether a row, and so every later one, is past the bounds.
func (b *bounds) ends(row ranked) bool {
	return row.rank > b.maxRank || b.worst != "" && row.Key > b.worst
}

// starts reports whether a row, and so every later one, is at or past the start of the bounds.
func (b *bounds) starts(row ranked) bool {
	return row.rank >= b.minRank && cursorAt(row.Row).compare(b.after) > 0
}

// skip leaves out the rows before the bounds, and then offset more.
func (b *bounds) skip(rows []ranked, offset int) []ranked {
	rows = slices.DeleteFunc(rows, func(row ranked) bool { return !b.starts(row) })
	return rows[min(offset, len(rows)):]
}
