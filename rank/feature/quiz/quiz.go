// Package quiz asks questions and scores the answers. The server decides the
// points, and gives them once for each player and question.
//
// Questions are kept in the catalog, and each change to one is a new revision of
// its board, so it binds every answer on every node before it is acknowledged.
// What a player has done is kept in that player's shard, and changes together
// with their score. Until a hosted question closes, nothing that is stored or
// sent depends on whether an answer to it was right.
//
// As in package rank, whatever takes a *board.Board belongs inside Catalog.With.
package quiz

import (
	"log/slog"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/rankcast/rankcast/rank"
)

// remembered is how many boards' questions a node keeps at hand.
const remembered = 1000

// A Master runs the quizzes of a node. All its methods may be called at once.
type Master struct {
	engine *rank.Engine
	log    *slog.Logger

	papers   *lru.Cache[string, *paper] // by the board's ID
	loading  singleflight.Group
	settling singleflight.Group
}

// New returns a master. No countdown ends until Run is called.
func New(engine *rank.Engine, log *slog.Logger) *Master {
	papers, _ := lru.New[string, *paper](remembered) // fails only for a size below 1
	return &Master{engine: engine, log: log, papers: papers}
}
