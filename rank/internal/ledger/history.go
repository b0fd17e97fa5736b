package ledger

import (
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/store"
)

// Histories has each player's recent entries, newest first, as lines of JSON.
var Histories = board.PerPlayer(store.Table{Name: "history"})

// A HistoryEntry is a score or a correction in a player's history.
type HistoryEntry struct {
	Received time.Time      `json:"received"`
	At       time.Time      `json:"at"`
	Score    input.Number   `json:"score"`
	Tiebreak input.Numbers  `json:"tiebreak,omitzero"`
	Status   string         `json:"status,omitzero"`
	Details  jsontext.Value `json:"details,omitzero"`
	Event    string         `json:"event,omitzero"`
	ID       string         `json:"id,omitzero"`
	Segments []string       `json:"segments,omitempty"`
	Corrects *CorrectedSlot `json:"corrects,omitzero"`
}

// A CorrectedSlot names the slot in which a correction set a score.
type CorrectedSlot struct {
	Window  string `json:"window"`
	Period  string `json:"period,omitzero"`
	Segment string `json:"segment,omitzero"`
}

func correctedSlot(slot board.Slot) *CorrectedSlot {
	where := &CorrectedSlot{Window: slot.Name, Segment: slot.Segment}
	if slot.HasPeriods() {
		where.Period = slot.Calendar.Label(slot.Calendar.At(slot.Period))
	}
	return where
}

// addHistory adds an entry to the player's history, with the score and tie-break of t.
func (p *PlayerTx) addHistory(t board.Aggregate, entry HistoryEntry) {
	if p.Board.History == 0 || p.Board.KeepsAll() {
		return
	}
	entry.Score, entry.Tiebreak = p.Board.Decimals.Format(t.Score), p.Board.Tiebreak.Format(t.Tiebreak)
	entry.Received, entry.At = p.Now.UTC().Truncate(time.Millisecond), entry.At.UTC().Truncate(time.Millisecond)
	line, _ := json.Marshal(entry) // its text and numbers have been checked
	record := slices.Concat(line, []byte{'\n'})
	for _, older := range ParseHistory(p.Get(Histories, p.ID), p.Board.History.Recent()-1) {
		record = append(record, older...)
	}
	p.Put(Histories, p.ID, string(record))
}

// ParseHistory returns the first entries in a record of Histories.
func ParseHistory(record string, limit int) (entries []jsontext.Value) {
	for line := range strings.Lines(record) {
		if len(entries) < limit {
			entries = append(entries, jsontext.Value(line))
		}
	}
	return entries
}
