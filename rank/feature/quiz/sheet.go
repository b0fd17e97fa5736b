package quiz

import (
	"encoding/binary"
	"time"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/store"
)

// slowest is the longest solve time. It is also that of a player who never
// looked at the question here, so hearing it from somebody else cannot pay.
const slowest = 24 * time.Hour

// sheets has a sheet for each player who has looked or answered.
func (q *question) sheets() store.Table {
	return rank.PerPlayer(store.Table{Name: "sheets/" + q.Key})
}

// chosen has a row for each player who has answered, keyed by their last choice.
func (q *question) chosen() store.Table {
	return rank.PerPlayer(store.Table{Name: "chosen/" + q.Key, Kind: store.Plain})
}

// A sheet is what one player has done with one question. Its layout is a stored format.
type sheet struct {
	Started  int64 // their clock, in Unix nanoseconds; 0 if it never was
	Answered int64 // their last attempt
	Attempts uint8
	Choice   uint8
	Judged   bool // the last attempt has been scored
	Won      bool
}

func parseSheet(record string) (s sheet) {
	if record != "" {
		_, _ = binary.Decode([]byte(record), binary.BigEndian, &s) // written by save
	}
	return s
}

func (q *question) sheetOf(p *rank.PlayerTx) sheet { return parseSheet(p.Get(q.sheets(), p.ID)) }

func (q *question) save(p *rank.PlayerTx, s *sheet) {
	record, _ := binary.Append(nil, binary.BigEndian, s) // every field has a fixed size
	p.Put(q.sheets(), p.ID, string(record))
}

// milliseconds is the solve time. It is never zero, even if the clocks of two nodes differ.
func (s *sheet) milliseconds() int64 {
	if s.Started == 0 {
		return slowest.Milliseconds()
	}
	return min(max(time.Duration(s.Answered-s.Started), time.Millisecond), slowest).Milliseconds()
}

// worth is the question's points, rounded, as the board's decimals may have changed since it was written.
func (q *question) worth(b *rank.Board) (units int64, err error) {
	return b.Decimals.Parse("the question's points", q.Points, true)
}

// judge scores a sheet's last attempt, dated at a time or, if that is zero, now.
func (q *question) judge(p *rank.PlayerTx, s *sheet, at time.Time) (err error) {
	score := rank.Points{At: at, ID: "question:" + q.ID}
	if s.Judged, s.Won = true, int(s.Choice) == *q.Answer; s.Won {
		if score.Units, err = q.worth(p.Board); err != nil {
			return err
		}
		if p.Board.Tiebreak == rank.OrderAsc {
			score.Tiebreak = s.milliseconds()
		}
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

	// The verdict, which a hosted question holds back until it is closed.
	Correct *bool       `json:"correct,omitzero"`
	Points  rank.Number `json:"points,omitzero"`
}

// report returns nil for a sheet with no attempt.
func (q *question) report(b *rank.Board, s sheet) *Answer {
	if s.Attempts == 0 {
		return nil
	}
	a := &Answer{
		Question: q.ID, Choice: int(s.Choice), Attempts: int(s.Attempts), AttemptsLeft: max(0, q.Attempts-int(s.Attempts)),
		AnsweredAt: shown(time.Unix(0, s.Answered)), Milliseconds: s.milliseconds(),
	}
	if q.Hosted && q.Round.State != Closed {
		return a
	}
	// A sheet of a closed question is unjudged if the board refused its score.
	a.Correct, a.Points = new(s.Won || !s.Judged && a.Choice == *q.Answer), "0"
	if s.Won {
		units, _ := q.worth(b) // judge has taken it
		a.Points = b.Decimals.Format(units)
	}
	if s.Won || q.Hosted {
		a.AttemptsLeft = 0
	}
	return a
}

// shown is a time as clients get it.
func shown(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }
