// Package quiz asks questions and scores the answers. The server decides the
// points, and awards them once for each player and question.
//
// Questions are stored in the catalog. Each change to one makes a new revision of its board, so
// once the change is acknowledged no node takes an answer under the old question. A player's
// answers are stored in that player's shard, and are committed together with their score.
// Until a hosted question closes, nothing that is stored or sent shows whether an answer was right.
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

// cachedBoards is how many boards a node caches the questions of.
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
	h.HandleTask(regradeTask, f.resumeRegrade)
	h.OnBoardChange(upgrade)
	h.OnExport(rank.Exporter{Name: "quiz", Read: f.exportPlayer})
}
