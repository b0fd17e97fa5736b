package client

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// replyOptions belong to a request, so only scores with the same ones can share it.
type replyOptions struct{ skipRank, previous bool }

// An encodedScore is valid JSON of a limited size, so it cannot make the server refuse a whole batch.
type encodedScore struct {
	id      string
	board   string
	options replyOptions
	text    []byte
}

// The server's limits are a batch's 1 MiB and 1,000 scores, and 64 bytes for a board's name. A score that it would accept
// is far below maxScoreBytes.
const (
	serverMaxBytes, serverMaxScores = 1 << 20, 1000
	maxBoardBytes, maxScoreBytes    = 64, 16 << 10
)

func encodeScore(board string, score Score) (encodedScore, error) {
	if score.ID == "" {
		score.ID = rand.Text()
	}
	text, err := json.Marshal(&score)
	encoded := encodedScore{score.ID, board, replyOptions{score.SkipRank, score.WithPrevious}, text}
	switch {
	case err != nil:
		return encoded, invalid("the score cannot be written as JSON: %v", err)
	case len(text) > maxScoreBytes:
		return encoded, invalid("the score has %d bytes; meta and details may each have 1 KiB", len(text))
	case len(board) > maxBoardBytes:
		return encoded, invalid("a board's name has up to %d characters", maxBoardBytes)
	}
	return encoded, nil
}

// An attempt is a score on its way to the server, and then its outcome.
type attempt struct {
	encodedScore
	Outcome

	// Only an attempt in a batcher has these. Its caller stops waiting when cancelled closes.
	cancelled <-chan struct{}
	done      chan struct{}
}

func (a *attempt) fail(err error) { a.Outcome = Outcome{Result{ID: a.id}, err} }

func failAll(batch []*attempt, err error) {
	for _, a := range batch {
		a.fail(err)
	}
}

// batchLength returns how many of the first attempts can share a request.
func batchLength(attempts []*attempt, most int) int {
	size := len(`{"scores":[]}`)
	for i, a := range attempts {
		size += len(a.text) + len(`"board":"",,`) + 6*len(a.board) // escaping makes a byte at most six
		if i == most || size > serverMaxBytes || a.options != attempts[0].options {
			return i
		}
	}
	return len(attempts)
}

// sendBatch makes one request, and sets each attempt's outcome.
func (c *Client) sendBatch(ctx context.Context, batch []*attempt) {
	options := batch[0].options
	var reply struct {
		Results []struct {
			Result
			Error *Error `json:"error"`
		} `json:"results"`
	}
	reply.Results = slices.Grow(reply.Results, len(batch))
	path, body, err := encodeBatch(batch)
	if err == nil {
		err = c.try(ctx, http.MethodPost, fmt.Sprintf("%s?rank=%t&previous=%t", path, !options.skipRank, options.previous), body, &reply)
	}
	if err == nil && len(reply.Results) != len(batch) {
		err = fmt.Errorf("the server gave %d results for %d scores", len(reply.Results), len(batch))
	}
	if err != nil {
		failAll(batch, err)
		return
	}
	for i, a := range batch {
		if got := &reply.Results[i]; got.Error != nil {
			a.fail(got.Error)
		} else {
			got.ID = a.id
			a.Outcome = Outcome{Result: got.Result}
		}
	}
}

// encodeBatch uses a board's own route if it can, because the server has less to do there.
func encodeBatch(batch []*attempt) (path string, body []byte, err error) {
	mixed := slices.ContainsFunc(batch, func(a *attempt) bool { return a.board != batch[0].board })
	body = append(make([]byte, 0, 2*len(batch)*len(batch[0].text)), `{"scores":[`...)
	for _, a := range batch {
		body = append(body, '{')
		if mixed {
			// Invalid UTF-8 is replaced, and the server then refuses that one name.
			body, _ = jsontext.AppendQuote(append(body, `"board":`...), a.board)
			body = append(body, ',')
		}
		body = append(append(body, a.text[1:]...), ',')
	}
	body = append(body[:len(body)-1], "]}"...)
	if mixed {
		return "/v1/scores", body, nil
	}
	path, err = boardPath(batch[0].board, "scores", "batch")
	return path, body, err
}
