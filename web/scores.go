package web

import (
	"bytes"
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
	if err = rank.DecodeJSON(text, &score, freeForm); err == nil {
		err = c.claimScore(&score, wanted)
	}
	return score, err
}

// claimScore is readScore for one that is already decoded.
func (c *call) claimScore(score *rank.Score, wanted replyOptions) error {
	score.SkipRank, score.WithPrevious = !wanted.rank, wanted.previous
	return c.caller.Claim(score)
}

func (s *Server) postScore(c *call) error {
	var score rank.Score
	wanted := c.replyOptions()
	err := c.withBody(func(body []byte) (err error) {
		score, err = c.readScore(body, wanted)
		return err
	})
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

type batchBody[T any] struct {
	Scores []T `json:"scores"`
}

// read decodes the body, and keeps the items that pass a check.
func (b *batch[T]) read(text []byte, check func(*T) error) error {
	if !b.decodeTogether(text) {
		if err := b.decodeEach(text); err != nil {
			return err
		}
	}
	kept := 0
	for i := range b.valid {
		if b.refusals[i] == nil {
			b.refusals[i] = check(&b.valid[i])
		}
		if b.refusals[i] == nil {
			b.valid[kept], kept = b.valid[i], kept+1
		}
	}
	b.valid = b.valid[:kept]
	return nil
}

// decodeTogether decodes all the items in one pass, and reports whether it could. One pass cannot refuse a single item.
func (b *batch[T]) decodeTogether(text []byte) bool {
	most := bytes.Count(text, []byte("{")) - 1 // so many items at most can be decoded, unless one is null
	if most < 1 || most > maxBatch || bytes.Contains(text, []byte("null")) {
		return false
	}
	body := batchBody[T]{make([]T, 0, most)}
	if rank.DecodeJSON(text, &body) != nil || len(body.Scores) == 0 {
		return false
	}
	b.valid, b.refusals = body.Scores, make([]error, len(body.Scores))
	return true
}

// decodeEach splits the list, and decodes each item alone.
func (b *batch[T]) decodeEach(text []byte) error {
	var body batchBody[jsontext.Value]
	if err := rank.DecodeJSON(text, &body, "scores"); err != nil {
		return err
	}
	if body.Scores == nil {
		return rank.CodeInvalid.New("scores is required: a list of up to %d", maxBatch)
	}
	if err := rank.CheckRange("the number of scores", len(body.Scores), 0, maxBatch); err != nil {
		return err
	}
	b.valid, b.refusals = make([]T, len(body.Scores)), make([]error, len(body.Scores))
	for i, text := range body.Scores {
		b.refusals[i] = rank.DecodeJSON(text, &b.valid[i], freeForm)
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
		return scores.read(body, func(score *rank.Score) error { return c.claimScore(score, wanted) })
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
	check := func(item *rank.BoardScore) error {
		if err := c.claimScore(&item.Score, wanted); err != nil {
			return err
		}
		if item.Board == "" {
			return rank.CodeInvalid.New("board is required")
		}
		return c.caller.NeedsBoard(item.Board) // so that no caller makes the store look up names that are not theirs
	}
	err := c.withBody(func(body []byte) error { return scores.read(body, check) })
	if err = cmp.Or(c.query.err, err); err != nil {
		return err
	}
	outcomes, err := s.engine.SubmitAcross(c.ctx, scores.valid)
	if err != nil {
		return err
	}
	return scores.reply(c, outcomes)
}
