package web

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/board"
	"github.com/rankcast/rankcast/rank/fault"
	"github.com/rankcast/rankcast/rank/input"
)

const maxBatch = 1000

// In meta, a null is the client's own.
const freeForm = "meta"

func (q *query) wants() rank.Wants {
	if q.flag("rank", true) {
		return rank.ScoreAndRank
	}
	return rank.ScoreOnly
}

// post returns the act that counts a score, if the caller may post it.
func (c *call) post(b *board.Board, score rank.Score, wants rank.Wants) (*rank.PlayerOp, error) {
	if err := c.caller.Admit(b, &score); err != nil {
		return nil, err
	}
	return c.server.Engine.Prepare(b, &score, wants)
}

func (s *Server) postScore(c *call) error {
	var score rank.Score
	wants := c.query.wants()
	if err := cmp.Or(c.query.err, c.decode(&score, freeForm)); err != nil {
		return err
	}
	return answer(c, func(b *board.Board) (*rank.Result, error) {
		act, err := c.post(b, score, wants)
		if err != nil {
			return nil, err
		}
		return &act.Result, s.Engine.Do(b, act)
	})
}

// An item is one score of a batch.
type item struct {
	score rank.Score
	bad   error          // it could not be decoded
	err   error          // the board refused it
	act   *rank.PlayerOp // otherwise
}

func decodeItems(text []byte) ([]item, error) {
	var body struct {
		Scores []jsontext.Value `json:"scores"`
	}
	if err := input.Decode(text, &body, "scores"); err != nil {
		return nil, err
	}
	if body.Scores == nil {
		return nil, fault.Invalid.New("scores is required: a list of up to %d", maxBatch)
	}
	if err := input.CheckRange("the number of scores", len(body.Scores), 0, maxBatch); err != nil {
		return nil, err
	}
	items := make([]item, len(body.Scores))
	for i, text := range body.Scores {
		items[i].bad = input.Decode(text, &items[i].score, freeForm)
	}
	return items, nil
}

func (s *Server) postScores(c *call) error {
	var items []item
	wants := c.query.wants()
	err := c.withBody(func(text []byte) (err error) {
		// Under a flood, decoding what will be refused would starve what was taken.
		if err = c.withBoard(s.Engine.CheckRoom); err == nil {
			items, err = decodeItems(text)
		}
		return err
	})
	if err = cmp.Or(c.query.err, err); err != nil {
		return err
	}
	err = c.withBoard(func(b *board.Board) error { return c.postItems(b, items, wants) })

	var reply struct {
		Results []any `json:"results"`
		Failed  int   `json:"failed"`
	}
	anyDone := false
	for _, it := range items {
		outcome := cmp.Or(it.bad, it.err, err)
		if it.act != nil && it.act.Done {
			outcome, anyDone = it.act.Err, true
		}
		if outcome == nil {
			reply.Results = append(reply.Results, &it.act.Result)
		} else {
			reply.Results, reply.Failed = append(reply.Results, failure{fault.Of(outcome)}), reply.Failed+1
		}
	}
	if err != nil && !anyDone {
		return err
	}
	return c.reply(reply)
}

// postItems posts those that an earlier call has not.
func (c *call) postItems(b *board.Board, items []item, wants rank.Wants) error {
	var acts []*rank.PlayerOp
	for i := range items {
		if it := &items[i]; it.bad == nil && (it.act == nil || !it.act.Done) {
			if it.act, it.err = c.post(b, it.score, wants); it.err == nil {
				acts = append(acts, it.act)
			}
		}
	}
	if len(acts) == 0 {
		// Nothing else would show that the refusals came of old settings.
		_, _, err := c.server.Engine.Batcher.Read(b.Target(0))
		return err
	}
	return c.server.Engine.DoAll(b, acts...)
}
