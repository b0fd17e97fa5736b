package web

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/web/access"
)

const maxBatch = 1000

// freeForm is the field of a score that may contain null.
const freeForm = "meta"

// replyOptions say what the reply to a score includes.
type replyOptions struct{ rank, previous bool }

// replyOptions reads the parameters. With previous, the engine also refuses any board that the caller may not read.
func (c *call) replyOptions() replyOptions {
	wanted := replyOptions{c.query.flag("rank", true), c.query.flag("previous", false)}
	if caller, needs := c.caller, c.route.Needs; wanted.previous && !caller.MayEverywhere(access.Read) {
		c.ctx = rank.WithAuthorization(c.ctx, func(b *rank.Board) error { return cmp.Or(caller.NeedsOn(b, needs), caller.NeedsOn(b, access.Read)) })
	}
	return wanted
}

// readScore decodes a score, and makes it the caller's own if they are a player.
func (c *call) readScore(text []byte, wanted replyOptions) (score rank.Score, err error) {
	err = c.readScoreIn(text, &score, &score, wanted)
	return score, err
}

// readScoreIn is readScore for an object that is, or embeds, the score.
func (c *call) readScoreIn(text []byte, object any, score *rank.Score, wanted replyOptions) error {
	if err := rank.DecodeJSON(text, object, freeForm); err != nil {
		return err
	}
	score.SkipRank, score.WithPrevious = !wanted.rank, wanted.previous
	return c.caller.Claim(score)
}

func (s *Server) postScore(c *call) error {
	var score rank.Score
	wanted := c.replyOptions()
	err := c.withBody(func(body []byte) error { return c.readScoreIn(body, &score, &score, wanted) })
	if err = cmp.Or(c.query.err, err); err != nil {
		return err
	}
	return c.respond(s.engine.Submit(c.ctx, c.board(), score))
}

// A batch is a request's list of scores.
type batch[T any] struct {
	valid    []T
	refusals []error // one for each item of the list, and nil for a valid one
}

// read decodes the body, and each of its items with readItem.
func (b *batch[T]) read(text []byte, readItem func([]byte, *T) error) error {
	var body struct {
		Scores []jsontext.Value `json:"scores"`
	}
	if err := rank.DecodeJSON(text, &body, "scores"); err != nil {
		return err
	}
	if body.Scores == nil {
		return rank.CodeInvalid.New("scores is required: a list of up to %d", maxBatch)
	}
	if err := rank.CheckRange("the number of scores", len(body.Scores), 0, maxBatch); err != nil {
		return err
	}
	b.valid, b.refusals = make([]T, 0, len(body.Scores)), make([]error, len(body.Scores))
	for i, text := range body.Scores {
		n := len(b.valid)
		b.valid = append(b.valid, *new(T))
		if b.refusals[i] = readItem(text, &b.valid[n]); b.refusals[i] != nil {
			b.valid = b.valid[:n]
		}
	}
	return nil
}

// A batchReply has a result or a failure for each item, in order.
type batchReply struct {
	Results []batchResult `json:"results"`
	Failed  int           `json:"failed"`
}

// A batchResult has either a score's result or its error.
type batchResult struct {
	*rank.Result
	Error *rank.Error `json:"error,omitzero"`
}

// reply merges the refusals with the outcomes of the valid items.
func (b *batch[T]) reply(c *call, outcomes []rank.Outcome) error {
	reply := batchReply{Results: make([]batchResult, len(b.refusals))}
	var internal error
	for i, refusal := range b.refusals {
		outcome := rank.Outcome{Err: refusal}
		if refusal == nil {
			outcome, outcomes = outcomes[0], outcomes[1:]
		}
		if reply.Results[i].Result = outcome.Result; outcome.Err != nil {
			reply.Results[i], reply.Failed = batchResult{Error: rank.ErrorOf(outcome.Err)}, reply.Failed+1
		}
		if rank.HasCode(outcome.Err, rank.CodeInternal) {
			internal = outcome.Err
		}
	}
	if internal != nil && c.ctx.Err() == nil { // its message says that the log has the cause
		c.server.host.Log().ErrorContext(c.ctx, "some scores of a batch failed", "error", internal)
	}
	return c.reply(reply)
}

func (s *Server) postScores(c *call) error {
	var scores batch[rank.Score]
	wanted := c.replyOptions()
	err := c.withBody(func(body []byte) error {
		// Check for room first: under overload, decoding batches that will be refused would slow those that were accepted.
		if err := c.withBoard(s.host.CheckRoom); err != nil {
			return err
		}
		return scores.read(body, func(text []byte, score *rank.Score) error { return c.readScoreIn(text, score, score, wanted) })
	})
	if err = cmp.Or(c.query.err, err); err != nil {
		return err
	}
	outcomes, err := s.engine.SubmitAll(c.ctx, c.board(), scores.valid)
	if err != nil {
		return err
	}
	return scores.reply(c, outcomes)
}

func (s *Server) postScoresAcross(c *call) error {
	var scores batch[rank.BoardScore]
	wanted := c.replyOptions()
	readItem := func(text []byte, item *rank.BoardScore) error {
		if err := c.readScoreIn(text, item, &item.Score, wanted); err != nil {
			return err
		}
		if item.Board == "" {
			return rank.CodeInvalid.New("board is required")
		}
		return c.caller.NeedsBoard(item.Board) // so that no caller makes the store look up names that are not theirs
	}
	err := c.withBody(func(body []byte) error { return scores.read(body, readItem) })
	if err = cmp.Or(c.query.err, err); err != nil {
		return err
	}
	outcomes, err := s.engine.SubmitAcross(c.ctx, scores.valid)
	if err != nil {
		return err
	}
	return scores.reply(c, outcomes)
}
