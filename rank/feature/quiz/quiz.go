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

// remembered is how many boards' questions a node keeps at hand.
const remembered = 1000

// A Master runs the quizzes of a node. Once it is registered, all its methods may be called at once.
type Master struct {
	host    *rank.Host
	papers  *lru.Cache[string, *paper] // by the board's ID
	loading singleflight.Group
}

// New returns the feature, for Engine.Use.
func New() *Master {
	papers, _ := lru.New[string, *paper](remembered) // fails only for a size below 1
	return &Master{papers: papers}
}

// Register implements rank.Feature.
func (m *Master) Register(h *rank.Host) {
	m.host = h
	h.HandleTask(closeTask, m.closeIfDue)
	h.OnBoardChange(upgrade)
}
