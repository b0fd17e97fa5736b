package client

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// A Score is what a player achieved. The API's docs describe each field.
type Score struct {
	Player string `json:"player,omitzero"` // a player's token supplies it

	// A score has one of Score and Event, unless it has a Status.
	Score  Number `json:"score,omitzero"`
	Event  string `json:"event,omitzero"`
	Count  int    `json:"count,omitzero"` // of the Event
	Status string `json:"status,omitzero"`

	// ID makes the score count once, however often it is sent. The default is a random one, which covers the Client's
	// own retries. Give one if your program may submit the same score again.
	ID string `json:"id,omitzero"`

	Tiebreak any       `json:"tiebreak,omitzero"` // a number, or a slice on a board that names its tie-breaks
	Segments []string  `json:"segments,omitempty"`
	Team     string    `json:"team,omitzero"`
	At       time.Time `json:"at,omitzero"`
	Name     string    `json:"name,omitzero"`
	Meta     any       `json:"meta,omitzero"`
	Details  any       `json:"details,omitzero"`

	// SkipRank leaves the rank out of the result, and WithPrevious adds the row that the player had before.
	SkipRank     bool `json:"-"`
	WithPrevious bool `json:"-"`
}

// A Result is the player's row after a score.
type Result struct {
	// ID is the score's, and is set even with an error. Submit the score again with it, and it still counts once.
	ID string `json:"-"`

	Player    string  `json:"player"`
	Score     Number  `json:"score"`
	Tiebreak  Numbers `json:"tiebreak"`
	Rank      int     `json:"rank"`      // 0 if the player has none, or with SkipRank
	Duplicate bool    `json:"duplicate"` // the ID had counted already, perhaps in an earlier try of this call
	Settling  bool    `json:"settling"`
	Previous  *Entry  `json:"previous"` // has only Score, Tiebreak and Rank
	League    *Seat   `json:"league"`
}

// An Outcome is the result or the error of one of many scores.
type Outcome struct {
	Result
	Err error
}

// Submit posts a score, and tries again during an outage. It shares a request with other goroutines' scores, whose errors
// and cancellations do not affect it. If ctx ends first, the score may still count.
func (c *Client) Submit(ctx context.Context, board string, score Score) (Result, error) {
	encoded, err := encodeScore(board, score)
	result := Result{ID: encoded.id}
	if err != nil {
		return result, err
	}
	err = c.retry(ctx, func() error {
		outcome := c.batchers[encoded.options].do(ctx, encoded)
		result = outcome.Result
		return outcome.Err
	})
	return result, err
}

// SubmitAll posts any number of scores, and returns an outcome for each. It sends them in order, one batch at a time, but
// a score that meets an outage may count after others of its batch. If an outage outlasts the Patience, the scores that
// were not sent get its error too. The error that it returns is the first among the outcomes.
func (c *Client) SubmitAll(ctx context.Context, board string, scores []Score) ([]Outcome, error) {
	attempts := make([]*attempt, len(scores))
	for i, score := range scores {
		encoded, err := encodeScore(board, score)
		attempts[i] = &attempt{encodedScore: encoded}
		attempts[i].fail(err)
	}
	var outage error
	for rest := slices.DeleteFunc(slices.Clone(attempts), func(a *attempt) bool { return a.Err != nil }); len(rest) > 0; {
		n := batchLength(rest, serverMaxScores)
		if outage == nil {
			outage = c.sendUntilAnswered(ctx, rest[:n])
		} else {
			failAll(rest[:n], outage)
		}
		rest = rest[n:]
	}

	outcomes := make([]Outcome, len(attempts))
	var first error
	for i, a := range attempts {
		outcomes[i], first = a.Outcome, cmp.Or(first, a.Err)
	}
	return outcomes, first
}

// sendUntilAnswered sends a batch, and then again those of its scores that met an outage. It overwrites the slice.
func (c *Client) sendUntilAnswered(ctx context.Context, batch []*attempt) error {
	err := c.retry(ctx, func() error {
		c.sendBatch(ctx, batch)
		if batch = slices.DeleteFunc(batch, func(a *attempt) bool { return !IsOutage(a.Err) }); len(batch) > 0 {
			return batch[0].Err
		}
		return nil
	})
	failAll(batch, err)
	return err
}
