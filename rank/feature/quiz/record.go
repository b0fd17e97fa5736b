package quiz

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// maxSolveTime caps the solve time. A player who answers without having been shown the
// question gets it too, so learning the question from somebody else gains nothing.
const maxSolveTime = 24 * time.Hour

// recordTable has a playerRecord for each player who has been shown the question or has answered it.
func (q *question) recordTable() store.Table {
	return rank.PerPlayer(store.Table{Name: "sheets/" + q.Key})
}

// choiceTable has a row for each player who has answered, keyed by their last choice.
func (q *question) choiceTable() store.Table {
	return rank.PerPlayer(store.Table{Name: "chosen/" + q.Key, Kind: store.Plain})
}

// A playerRecord is what one player has done with one question. Its layout is a stored format.
type playerRecord struct {
	fixedFields

	// These follow the fixed fields, in this order.
	Team     string // that a hosted answer's score counted for
	Segments string // in which the last attempt counts, each after a separator; as text, so that records can be compared
}

// separator is in no id.
const separator = "\x00"

func (record *playerRecord) setSegments(segments []rank.ID) {
	record.Segments = ""
	for _, segment := range slices.Compact(slices.Sorted(slices.Values(segments))) {
		record.Segments += separator + string(segment)
	}
}

func (record *playerRecord) segments() []string { return strings.Split(record.Segments, separator)[1:] }

type fixedFields struct {
	Started  int64 // when their solve time began, in Unix nanoseconds, or 0
	Answered int64 // when they made their last attempt
	Attempts uint8
	Choice   uint8
	Scored   bool // the last attempt has been scored
	Won      bool // the player has the question's points

	// The date of a hosted answer's score, in Unix nanoseconds, and the board's revision when it counted.
	// A regrade needs them. Other records, and those of release 0.1.0, end before these fields.
	Dated int64
	Rev   uint64
}

// keptScore takes the place of Rev on a board that keeps every score. There a score also counts in the windows that are added later.
const keptScore = math.MaxUint64

// The sizes of stored fixedFields, without and with Dated and Rev.
const shortRecord, longRecord = 20, 36

func parseRecord(data string) (record playerRecord) {
	if data != "" {
		var padded [longRecord]byte
		text := data[copy(padded[:], data):]
		record.Team, _, _ = strings.Cut(text, separator)
		record.Segments = text[len(record.Team):]
		_, _ = binary.Decode(padded[:], binary.BigEndian, &record.fixedFields) // written by save
	}
	return record
}

func (q *question) recordOf(p *rank.PlayerTx) playerRecord {
	return parseRecord(p.Get(q.recordTable(), p.ID))
}

func (q *question) save(p *rank.PlayerTx, record *playerRecord) {
	data, _ := binary.Append(nil, binary.BigEndian, &record.fixedFields) // every field has a fixed size
	if record.Rev == 0 && record.Segments == "" {
		data = data[:shortRecord]
	} else {
		data = append(data, record.Team+record.Segments...)
	}
	p.Put(q.recordTable(), p.ID, string(data))
}

// milliseconds is the solve time. It is never zero, even if the clocks of two nodes differ.
func (record *playerRecord) milliseconds() int64 {
	if record.Started == 0 {
		return maxSolveTime.Milliseconds()
	}
	return min(max(time.Duration(record.Answered-record.Started), time.Millisecond), maxSolveTime).Milliseconds()
}

// units returns the question's points in the board's smallest unit. It rounds, as the board's decimals may have changed.
func (q *question) units(b *rank.Board) (units int64, err error) {
	return b.Decimals.Parse("the question's points", q.Points, true)
}

// points returns the score that a player's last attempt is worth. It is dated at, or now if that is zero.
func (q *question) points(b *rank.Board, record *playerRecord, right bool, at time.Time) (score rank.Points, err error) {
	score = rank.Points{At: at, ID: "question:" + q.ID, Segments: record.segments()}
	if b.KeepsAll() { // the kept score must have the digits that new rules will need
		b = b.Newest()
		score.Rules = b
	}
	if right {
		score.Units, err = q.units(b)
		if len(b.Tiebreak) > 0 && b.Tiebreak[0].Order == rank.OrderAsc {
			score.Tiebreak[0] = record.milliseconds() * int64(math.Pow10(int(b.Tiebreak[0].Decimals)))
		}
	}
	return score, err
}

// score adds the points of a player's last attempt.
func (q *question) score(p *rank.PlayerTx, record *playerRecord, at time.Time) error {
	record.Scored, record.Won, record.Team = true, q.isRight(int(record.Choice)), p.Team()
	score, err := q.points(p.Board, record, record.Won, at)
	if err != nil {
		return err
	}
	return p.Add(&score)
}

// An Answer is a player's last attempt at a question.
type Answer struct {
	Question     string    `json:"question"`
	Choice       int       `json:"choice"`
	Attempts     int       `json:"attempts"`
	AttemptsLeft int       `json:"attempts_left"`
	AnsweredAt   time.Time `json:"answered_at"`
	Milliseconds int64     `json:"milliseconds"`

	// A hosted question leaves out these two until it is closed.
	Correct *bool       `json:"correct,omitzero"`
	Points  rank.Number `json:"points,omitzero"`
}

// answerOf returns nil if the player has made no attempt.
func (q *question) answerOf(b *rank.Board, record playerRecord) *Answer {
	if record.Attempts == 0 {
		return nil
	}
	a := &Answer{
		Question: q.ID, Choice: int(record.Choice), Attempts: int(record.Attempts), AttemptsLeft: max(0, q.Attempts-int(record.Attempts)),
		AnsweredAt: clientTime(time.Unix(0, record.Answered)), Milliseconds: record.milliseconds(),
	}
	if q.Hosted && q.Round.Phase != Closed {
		return a
	}
	a.Correct, a.Points = new(record.Won), "0"
	if q.Hosted { // the board may have refused to add the points, or to take them back
		*a.Correct = q.isRight(a.Choice)
	}
	if record.Won {
		units, _ := q.units(b) // score has parsed the points already
		a.Points = b.Decimals.Format(units)
	}
	if record.Won || q.Hosted {
		a.AttemptsLeft = 0
	}
	return a
}

// clientTime returns a time as replies show it.
func clientTime(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }
