package rank

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank/internal/board"
	"github.com/rankcast/rankcast/rank/internal/fault"
	"github.com/rankcast/rankcast/rank/internal/input"
	"github.com/rankcast/rankcast/rank/internal/ledger"
	"github.com/rankcast/rankcast/rank/internal/points"
)

// MaxName is the most characters in a player's name.
const MaxName = 100

// MaxStatus is the most characters in a score's status.
const MaxStatus = 16

const (
	maxScoreSegments = 8

	// maxAhead is how far a client's clock may be ahead of the server's.
	maxAhead = time.Minute
)

// A Score is what a client posts. If the board's format is time, the Score field may be a time such as "1:23.456".
type Score struct {
	Player   input.ID      `json:"player"`
	Score    input.Number  `json:"score"`
	Event    string        `json:"event"`
	Count    input.Number  `json:"count"`
	ID       input.ID      `json:"id"`
	Tiebreak input.Numbers `json:"tiebreak"`
	Segments []input.ID    `json:"segments"`
	At       *input.Time   `json:"at"`
	Description

	// Team puts the player in a team, for this score and later ones. ClaimedTeam is the team that a player's
	// token names, and ClaimedAt is when the token was issued, if it says. See PlayerTx.ClaimTeam.
	Team        input.ID  `json:"team"`
	ClaimedTeam string    `json:"-"`
	ClaimedAt   time.Time `json:"-"`

	// ClaimedSegments are those that a player's token names. They count as Segments do, which a player may not send.
	ClaimedSegments []input.ID `json:"-"`

	// Status, such as "DNF", says that the player took part and that this score counts for nothing. Score may then be empty.
	Status string `json:"status"`

	// Details is an object that belongs to this score, such as a replay's address.
	Details jsontext.Value `json:"details"`

	// Own says that the player posts the score themselves. The board's submit and rate settings then
	// apply, and its id is separate from those sent with an API key.
	Own bool `json:"-"`

	// SkipRank leaves the rank out of the result, which spares a sharded board a call to every shard.
	SkipRank bool `json:"-"`

	// WithPrevious has Submit and SubmitAll also return the row that the player had just before.
	WithPrevious bool `json:"-"`

	// Imported says that it is a row of an import, so its id never expires.
	Imported bool `json:"-"`

	// A board with HistoryAll keeps these with the score: the id of its import, for Host.StrikeImport, and the name of the key that sent it.
	Import string `json:"-"`
	Key    string `json:"-"`
}

// A Description sets a player's name and meta. Nil fields are left unchanged.
type Description struct {
	Name *string        `json:"name"`
	Meta jsontext.Value `json:"meta"`
}

func (d *Description) check() (err error) {
	if d.Name != nil {
		err = input.CheckText("name", *d.Name, MaxName)
	}
	if err == nil && d.Meta != nil {
		d.Meta, err = input.Meta(d.Meta)
	}
	return err
}

// Compile validates a score as Prepare does, for a feature that counts it in an op of its own. It also returns the Content of
// a Request, if the score has an id. If computed is set, the feature sets Units itself, and Score, Event and Count are not checked.
// The op must call Points.CheckBounds, once it knows that the score is not a retry.
func (h *Host) Compile(b *board.Board, s *Score, computed bool) (_ Points, content []byte, _ error) {
	return s.compile(b, h.now, computed)
}

// ScoreCells is about how many cells a score puts.
func ScoreCells(b *board.Board, segments int, hasProfile, hasID bool) int {
	cells := len(b.AllWindows()) * (1 + segments)
	if b.CountsScores() {
		cells *= 3 // with a tally and parts
	} else if b.KeepsAll() {
		cells *= 2
	}
	if b.HasTeams() {
		cells *= 3 // with a member's row and the team's
	}
	// A kept score's row in the time index is left out, as it is never read or compared.
	for _, more := range [...]bool{hasProfile, hasID, b.History != 0} {
		if more {
			cells++
		}
	}
	return cells
}

// compile validates and converts the score. It also returns the content that a retry with the same id must match.
func (s *Score) compile(b *board.Board, now func() time.Time, computed bool) (score ledger.Points, content []byte, err error) {
	if b.KeepsAll() {
		b = b.Newest()
		if score.Rules, score.By, score.Key, score.Import = b, ledger.ByKey, s.Key, s.Import; s.Own {
			score.By = ledger.ByToken
		}
	}
	if err = cmp.Or(s.checkOwn(b), input.CheckPlayer("player", string(s.Player)), s.check()); err != nil {
		return score, nil, err
	}
	score.ID, score.Event = string(s.ID), s.Event
	if score.Status, score.Details, err = s.extras(); err != nil {
		return score, nil, err
	}
	var amount int64
	if !computed {
		if score.Units, amount, err = s.units(b); err != nil {
			return score, nil, err
		}
	}
	if s.Event != "" {
		score.Count = amount
	}
	if score.Tiebreak, err = b.ParseTiebreak(s.Tiebreak); err != nil {
		return score, nil, err
	}
	if score.Segments, err = s.segments(); err != nil {
		return score, nil, err
	}
	if score.Team, err = s.team(b); err != nil {
		return score, nil, err
	}
	if s.At != nil {
		score.At, err = checkDate(s.At.Time, now())
	}
	if err == nil && s.ID != "" {
		content, err = score.Content(amount), input.CheckID("id", score.ID)
	}
	return score, content, err
}

func (s *Score) extras() (status, details string, err error) {
	if s.Status != "" {
		err = input.CheckVisibleText("status", s.Status, MaxStatus)
	}
	if err != nil || s.Details == nil {
		return s.Status, "", err
	}
	object, err := input.Object("details", s.Details)
	return s.Status, string(object), err
}

// units returns the score in the board's smallest unit, and the score or count that the client sent.
func (s *Score) units(b *board.Board) (units, amount int64, err error) {
	switch {
	case s.Status != "" && s.Score == "" && s.Event == "" && s.Count == "":
		return 0, 0, nil
	case (s.Score == "") == (s.Event == ""):
		return 0, 0, fault.Invalid.New("give one of score and event")
	case s.Event == "" && s.Count != "":
		return 0, 0, fault.Invalid.New("count goes with event, not with score")
	case s.Event == "":
		units, err = b.ParseScore(s.Score)
		return units, units, err
	}
	if units, err = b.Event(s.Event); err != nil {
		return 0, 0, err
	}
	if amount, err = points.ParseWhole("count", cmp.Or(s.Count, "1")); err != nil {
		return 0, 0, err
	}
	if amount != 0 && max(units, -units) > points.Max/max(amount, -amount) {
		return 0, 0, b.Decimals.OutOfRange("count times the event's points")
	}
	return units * amount, amount, nil
}

// CheckSegments refuses a list that a score cannot have as its segments.
func CheckSegments(segments []ID) error {
	err := input.CheckRange("the number of segments", len(segments), 0, maxScoreSegments)
	for i := 0; err == nil && i < len(segments); i++ {
		err = input.CheckID("a segment", string(segments[i]))
	}
	return err
}

func (s *Score) segments() (segments []string, err error) {
	all := append(slices.Clip(s.Segments), s.ClaimedSegments...)
	if err = CheckSegments(all); err != nil {
		return nil, err
	}
	for _, segment := range all {
		segments = append(segments, string(segment))
	}
	slices.Sort(segments)
	return slices.Compact(segments), nil
}

// checkDate validates a score's date. For one slightly in the future it returns the zero time, which means now.
func checkDate(at, now time.Time) (time.Time, error) {
	switch {
	case at.Unix() < 0:
		return at, fault.Invalid.New("at must be in 1970 or later; leave it out for now")
	case at.After(now.Add(maxAhead)) || at.Unix() > now.Add(maxAhead).Unix(): // After overflows near the largest Unix time
		return at, fault.Invalid.New("at is in the future: the server's time is %s", now.UTC().Format(time.RFC3339))
	case at.After(now):
		return time.Time{}, nil
	}
	return at, nil
}
