package ledger

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// The values of Entry.By.
const (
	ByKey    = "key"
	ByToken  = "token"
	ByServer = "server" // a feature, such as a quiz
)

// An Entry is a score, a correction or a removal from a segment, as a board with "history":"all" keeps
// it. Its amounts are decimal text, so they mean the same whatever the board's decimals become.
type Entry struct {
	Player   string    `json:"player"`
	ID       string    `json:"id"`
	Received time.Time `json:"received"` // later than that of the player's previous entry
	At       time.Time `json:"at"`
	Dated    bool      `json:"dated,omitzero"` // the caller gave At

	By  string `json:"by"`
	Key string `json:"key,omitzero"` // the name of the key, if it has one

	Score    input.Number   `json:"score,omitzero"`
	Tiebreak input.Numbers  `json:"tiebreak,omitzero"`
	Status   string         `json:"status,omitzero"`
	Details  jsontext.Value `json:"details,omitzero"`
	Event    string         `json:"event,omitzero"`
	Count    input.Number   `json:"count,omitzero"`
	Segments []string       `json:"segments,omitempty"`
	Team     string         `json:"team,omitzero"`
	Start    input.Number   `json:"start,omitzero"` // see Points.Start
	Match    string         `json:"match,omitzero"`
	Import   string         `json:"import,omitzero"`

	// Fields are what features keep with the score, each under its own name.
	Fields map[string]string `json:"fields,omitempty"`

	// An entry that has one of these is not a score.
	Corrects *CorrectedSlot `json:"corrects,omitzero"`
	Leaves   string         `json:"leaves,omitzero"` // a segment

	Struck bool `json:"struck,omitzero"`
	Edited bool `json:"edited,omitzero"`

	position  int  // in the player's log
	forgotten bool // it was struck with its import, and is no longer listed
}

// IsScore reports whether the entry is neither a correction nor a removal from a segment.
func (e *Entry) IsScore() bool { return e.Corrects == nil && e.Leaves == "" }

// Position orders a player's entries.
func (e *Entry) Position() int { return e.position }

// IsListed reports whether lists have the entry. They have struck ones only on request.
func (e *Entry) IsListed(withStruck bool) bool { return !e.forgotten && (withStruck || !e.Struck) }

// Named returns the entry with its ID filled in. A log stores only the ids that callers gave.
func (e Entry) Named() Entry {
	e.ID = e.shownID()
	return e
}

func (e *Entry) shownID() string {
	if id := cmp.Or(e.ID, e.Match); id != "" {
		return id
	}
	return e.chosenID()
}

// chosenID has the entry's position, so that it needs no index, and its time, so that it is not reused after an erase.
func (e *Entry) chosenID() string {
	id := strconv.AppendInt(make([]byte, 0, 32), e.Received.UnixNano(), 36)
	return string(strconv.AppendInt(append(id, '-'), int64(e.position), 36))
}

// chosenPosition returns the position in an id that has the form of chosenID.
func chosenPosition(id string) (position int, ok bool) {
	const timeLen = 12 // from 1974 to 2120
	if len(id) <= timeLen || id[timeLen] != '-' {
		return 0, false
	}
	n, err := strconv.ParseUint(id[timeLen+1:], 36, 31)
	return int(n), err == nil
}

// EntryOf returns the entry for a score in the units of a board, without what depends on the log.
func EntryOf(score *Points, b *board.Board) Entry {
	b = cmp.Or(score.Rules, b)
	e := Entry{
		ID: score.ID, At: score.At, Dated: !score.At.IsZero(), By: cmp.Or(score.By, ByServer), Key: score.Key,
		Tiebreak: b.Tiebreak.Format(score.Tiebreak), Status: score.Status, Event: score.Event, Segments: score.Segments,
		Team: score.Team, Match: score.Match, Import: score.Import,
	}
	if score.Status == "" || score.Units != 0 {
		e.Score = b.Decimals.Format(score.Units)
	}
	if score.Details != "" {
		e.Details = jsontext.Value(score.Details)
	}
	if score.Event != "" {
		e.Count = points.Scale(0).Format(score.Count)
	}
	if score.Start != 0 {
		e.Start = b.Decimals.Format(score.Start)
	}
	return e
}

// Points returns the entry's score in the units of a board. It rounds amounts to the
// board's decimals, and takes the tie-breaks in order, with zero for any that it lacks.
func (e *Entry) Points(b *board.Board) Points {
	score := Points{
		Units: b.Decimals.Nearest(e.Score), Segments: e.Segments, ID: e.ID, Event: e.Event, Status: e.Status, Details: string(e.Details),
		By: e.By, Key: e.Key, Team: e.Team, Match: e.Match, Import: e.Import,
	}
	for i, n := range e.Tiebreak.Items() {
		if i < len(b.Tiebreak) {
			score.Tiebreak[i] = b.Tiebreak[i].Decimals.Nearest(n)
		}
	}
	if e.Dated {
		score.At = e.At
	}
	if b.Windows[0].Kind == board.AllTime {
		score.Start = b.Decimals.Nearest(e.Start)
	}
	return score
}

// correction returns the entry, which is a correction, in the units of a board.
func (e *Entry) correction(b *board.Board) Correction {
	score := e.Points(b)
	c := Correction{Units: score.Units, At: e.At}
	if e.Tiebreak != "" {
		c.Tiebreak = &score.Tiebreak
	}
	return c
}

// in returns the slot of a window that a correction set. It returns false for a window of another name, or of other periods.
func (c *CorrectedSlot) in(w *board.Window) (slot board.Slot, ok bool) {
	slot = board.Slot{Window: w, Segment: c.Segment}
	if c.Window != w.Name || w.HasPeriods() != (c.Period != "") {
		return slot, false
	}
	if !w.HasPeriods() {
		return slot, true
	}
	period, err := w.Calendar.Parse(c.Period)
	slot.Period = period.Start
	return slot, err == nil
}

// content is what a retry of the entry must match. For an event that is the count, as the event's points may change.
// It leaves out the last tie-breaks if they are zero, as the board may gain tie-breaks.
func (e *Entry) content() []byte {
	amount, tiebreaks := string(cmp.Or(e.Count, e.Score)), ","+strings.Trim(string(e.Tiebreak), "[]")
	for more := true; more; {
		tiebreaks, more = strings.CutSuffix(tiebreaks, ",0")
	}
	return Content(e.Event + "\x00" + amount + "\x00" + strings.TrimPrefix(tiebreaks, ",") + "\x00" + e.Status)
}
