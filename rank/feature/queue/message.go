package queue

import (
	"cmp"

	"github.com/go-json-experiment/json"

	"github.com/rankcast/rankcast/rank"
)

// maxBody is the most bytes in a message, as in a request for one score.
const maxBody = 64 << 10

// scoreFields is embedded under this name so that it does not hide its own field Score.
type scoreFields = rank.Score

// A boardScore is the body of a message.
type boardScore struct {
	Board string `json:"board"`
	scoreFields
}

// An item is a message on its way to a shard.
type item struct {
	*Message
	partition int32
	score     boardScore
	malformed error // if set, score has only its board and player

	// What became of it.
	done      bool
	skippedBy Position // if it was skipped, the position that it was not past
	refusal   error
	refusedIn *rank.Shard // set if that shard holds the refusal
}

func (c *consumer) decodeAll(batches []Batch) (items []*item) {
	for _, b := range batches {
		decoded := make([]item, len(b.Messages))
		for i := range b.Messages {
			it := &decoded[i]
			if it.Message, it.partition = &b.Messages[i], b.Partition; !it.Time.IsZero() && it.Time.Before(c.Since) {
				continue
			}
			if err := it.decode(); err != nil {
				it.refuse(err)
			}
			it.score.Key = c.Name
			items = append(items, it)
		}
	}
	return items
}

func (it *item) decode() error {
	if it.Refusal != nil {
		return it.Refusal
	}
	if len(it.Body) > maxBody {
		return rank.CodeTooLarge.New("a message may have %d KiB at most", maxBody>>10)
	}
	if err := rank.DecodeJSON(it.Body, &it.score, "meta"); err != nil {
		return err
	}
	if it.score.Board == "" {
		return rank.CodeInvalid.New("board is required")
	}
	return cmp.Or(rank.CheckName("board", it.score.Board), rank.CheckPlayer("player", string(it.score.Player)))
}

// refuse marks a message that cannot be decoded. If it names a board and a player, their shard
// makes the refusal, because only the shard knows whether the player is blocked.
func (it *item) refuse(err error) {
	board, player := it.subject()
	if board == nil || player == nil {
		it.refusal = err
		return
	}
	it.score, it.malformed = boardScore{*board, rank.Score{Player: rank.ID(*player)}}, err
}

// subject returns the board and the player that a refused message names, where they can be told.
func (it *item) subject() (board, player *string) {
	var fields struct {
		Board  string  `json:"board"`
		Player rank.ID `json:"player"`
	}
	if len(it.Body) > maxBody || json.Unmarshal(it.Body, &fields) != nil {
		return nil, nil
	}
	if rank.CheckName("board", fields.Board) == nil {
		board = &fields.Board
	}
	if rank.CheckPlayer("player", string(fields.Player)) == nil {
		player = new(string(fields.Player))
	}
	return board, player
}
