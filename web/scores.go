package web

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
)

const maxBatch = 1000

// freeForm is the field of a score that may contain null.
const freeForm = "meta"

// replyOptions say what the reply to a score includes.
type replyOptions struct{ rank, previous bool }

func (q *query) replyOptions() replyOptions {
	return replyOptions{q.flag("rank", true), q.flag("previous", false)}
}

// readScore decodes a score, and makes it the caller's own if they are a player.
func (c *call) readScore(text []byte, wanted replyOptions) (score rank.Score, err error) {
	if err = rank.DecodeJSON(text, &score, freeForm); err == nil {
		err = c.caller.Claim(&score)
	}
	score.SkipRank, score.WithPrevious = !wanted.rank, wanted.previous
	return score, err
}

func (s *Server) postScore(c *call) error {
	var score rank.Score
	wanted := c.query.replyOptions()
	err := c.withBody(func(body []byte) (err error) {
		score, err = c.readScore(body, wanted)
		return err
	})
	if err = cmp.Or(c.query.err, err); err != nil {
		return err
	}
	return c.respond(s.engine.Submit(c.ctx, c.board(), score))
}

// readBatch returns the valid scores, and each item's error, which is nil for a valid one.
func (c *call) readBatch(text []byte, wanted replyOptions) (scores []rank.Score, refusals []error, _ error) {
	var body struct {
		Scores []jsontext.Value `json:"scores"`
	}
	if err := rank.DecodeJSON(text, &body, "scores"); err != nil {
		return nil, nil, err
	}
	if body.Scores == nil {
		return nil, nil, rank.CodeInvalid.New("scores is required: a list of up to %d", maxBatch)
	}
	if err := rank.CheckRange("the number of scores", len(body.Scores), 0, maxBatch); err != nil {
		return nil, nil, err
	}
	scores, refusals = make([]rank.Score, 0, len(body.Scores)), make([]error, len(body.Scores))
	for i, text := range body.Scores {
		var score rank.Score
		if score, refusals[i] = c.readScore(text, wanted); refusals[i] == nil {
			scores = append(scores, score)
		}
	}
	return scores, refusals, nil
}

func (s *Server) postScores(c *call) error {
	var scores []rank.Score
	var refusals []error
	wanted := c.query.replyOptions()
	err := c.withBody(func(body []byte) (err error) {
		// Check for room first: under overload, decoding batches that will be refused would slow those that were accepted.
		if err = c.withBoard(s.host.CheckRoom); err == nil {
			scores, refusals, err = c.readBatch(body, wanted)
		}
		return err
	})
	if err = cmp.Or(c.query.err, err); err != nil {
		return err
	}
	outcomes, err := s.engine.SubmitAll(c.ctx, c.board(), scores)
	if err != nil {
		return err
	}
	var reply struct {
		Results []any `json:"results"`
		Failed  int   `json:"failed"`
	}
	for _, refusal := range refusals {
		outcome := rank.Outcome{Err: refusal}
		if refusal == nil {
			outcome, outcomes = outcomes[0], outcomes[1:]
		}
		if outcome.Err == nil {
			reply.Results = append(reply.Results, outcome.Result)
		} else {
			reply.Results, reply.Failed = append(reply.Results, failure{rank.ErrorOf(outcome.Err)}), reply.Failed+1
		}
	}
	return c.reply(reply)
}
