package board

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tinylib/msgp/msgp"

	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/points"
)

const (
	maxCountBest = 1000
	maxMinScores = 100_000
)

// CountsScores reports whether a row depends on how many scores the player has.
func (s *Settings) CountsScores() bool { return s.countingRule() != "" }

// countingRule names a setting that makes a row depend on how many scores the player has, or returns "".
func (s *Settings) countingRule() string {
	switch {
	case s.Operator == Average:
		return "operator average"
	case s.CountBest != 0:
		return "count_best"
	case s.MinScores != 0:
		return "min_scores"
	}
	return ""
}

func (s *Settings) checkCounting() error {
	return cmp.Or(
		input.CheckRange("count_best", s.CountBest, 0, maxCountBest),
		input.CheckRange("min_scores", s.MinScores, 0, maxMinScores),
		refuse(s.CountBest > 0 && s.PicksOne(), "count_best needs operator add or average, not %s", s.Operator),
		refuse(s.CountsScores() && !s.KeepsAll(), `%s needs history to be "all"`, s.countingRule()),
	)
}

// checkCounting refuses a window whose rows are not made of whole scores that stay, if a rule counts them.
func (w *Window) checkCounting() error {
	if !w.Board.CountsScores() || w.ListsUnranked() {
		return nil
	}
	setting := map[WindowKind]string{Carried: "carry", Sliding: "last", Decaying: "decay", Summed: "sum"}[w.Kind]
	return refuse(true, "%s does not go with %s, which needs all-time or fixed windows with no carry", setting, w.Board.countingRule())
}

// ListsUnranked reports whether the window keeps the players who took part and hold no rank.
func (w *Window) ListsUnranked() bool { return w.Kind == AllTime || w.Kind == Fixed }

// RowsHaveTallies reports whether a ranked row may have a Tally. An unranked one always has.
func (s *Settings) RowsHaveTallies() bool { return s.KeepsAll() || s.PicksOne() }

// NoScoreKey is the key of an unranked player who has only a status. It sorts after every score.
func (b *Board) NoScoreKey() string { return b.Key(Aggregate{Score: b.Order.signed(points.Max)}) }

// A Tally is what a slot shows of a player besides the key of their row. A zero Tally is not stored.
type Tally struct {
	Played  int    // counted only on a board that KeepsAll
	Details string // of the score that stands, on a board that PicksOne

	// The rest is set only while the player is unranked. UnrankedKey is the key of
	// their row in Slot.Unranked, which a hidden player has only here.
	UnrankedKey string
	Status      string
	StatusAt    int64 // in Unix nanoseconds
}

// ParseTally reads a record of Slot.Tallies.
func ParseTally(record string) (t Tally) {
	if record == "" {
		return t
	}
	data := []byte(record)
	if t.Played, data, _ = msgp.ReadIntBytes(data); len(data) == 0 {
		return t
	}
	t.Details, data, _ = msgp.ReadStringBytes(data)
	t.UnrankedKey, data, _ = msgp.ReadStringBytes(data)
	t.Status, data, _ = msgp.ReadStringBytes(data)
	t.StatusAt, _, _ = msgp.ReadInt64Bytes(data)
	return t
}

// Record is the inverse of ParseTally.
func (t *Tally) Record() string {
	if *t == (Tally{}) {
		return ""
	}
	data := msgp.AppendInt(make([]byte, 0, 64), t.Played)
	if *t != (Tally{Played: t.Played}) {
		data = msgp.AppendString(msgp.AppendString(data, t.Details), t.UnrankedKey)
		data = msgp.AppendInt64(msgp.AppendString(data, t.Status), t.StatusAt)
	}
	return string(data)
}

// Extras are a row's Tally as clients get it.
type Extras struct {
	Played  *int           `json:"played,omitzero"` // on a board that keeps all its scores
	Status  string         `json:"status,omitzero"` // of an unranked player
	Details jsontext.Value `json:"details,omitzero"`
	Members int            `json:"members,omitzero"` // of a team
}

// SameExtras reports whether two rows have the same extras.
func (e Extras) SameExtras(other Extras) bool {
	samePlayed := e.Played == other.Played || e.Played != nil && other.Played != nil && *e.Played == *other.Played
	return samePlayed && e.Members == other.Members && e.Status == other.Status && bytes.Equal(e.Details, other.Details)
}

// ExtrasOf returns a row's extras, given its record of Slot.Tallies.
func (b *Board) ExtrasOf(record string) (e Extras) {
	t := ParseTally(record)
	if e.Status = t.Status; t.Details != "" {
		e.Details = slices.Clip(jsontext.Value(t.Details))
	}
	if b.KeepsAll() {
		e.Played = new(t.Played)
	}
	return e
}

// UnrankedScore is ScoreOf for an unranked player, given their record of Slot.Tallies. It is 0 if they have only a status.
func (b *Board) UnrankedScore(record string) (score input.Number, tiebreak input.Numbers) {
	tally := ParseTally(record)
	if tally.Played == 0 || tally.UnrankedKey == "" {
		return "0", ""
	}
	t := b.ParseKey(tally.UnrankedKey)
	return b.Decimals.Format(t.Score), b.Tiebreak.Format(t.Tiebreak)
}
