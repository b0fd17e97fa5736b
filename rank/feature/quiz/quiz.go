// Package quiz asks questions and scores the answers. The server decides the
// points, and gives them once for each player and question.
//
// Questions are kept in the catalog, and each change to one is a new revision of
// its board, so it binds every answer on every node before it is acknowledged.
// What a player has done is kept in that player's shard, and changes together
// with their score. Until a hosted question closes, nothing that is stored or
// sent depends on whether an answer to it was right.
package quiz

import (
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/rankcast/rankcast/rank"
)

// The codes of this package's errors.
const (
	CodeNoQuestion   rank.Code = "question_not_found"
	CodeAnswered     rank.Code = "already_answered"
	CodeQuestionOpen rank.Code = "question_open"
)

// cachedBoards is how many boards' questions a node keeps at hand.
const cachedBoards = 1000

// A Feature runs the quizzes of a node. Once it is registered, all its methods may be called at once.
type Feature struct {
	host    *rank.Host
	cache   *lru.Cache[string, *questionSet] // by the board's ID
	loading singleflight.Group
}

// New returns the feature, for Engine.Use.
func New() *Feature {
	cache, _ := lru.New[string, *questionSet](cachedBoards) // fails only for a size below 1
	return &Feature{cache: cache}
}

// Register implements rank.Feature.
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	h.HandleTask(closeTask, f.closeIfDue)
	h.OnBoardChange(upgrade)
}
