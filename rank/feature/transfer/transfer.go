// Package transfer imports scores into a board from CSV files and Excel workbooks, and exports them.
//
// An import checks a whole file before it applies any of it. Each shard saves how many
// rows it has applied in the same commit as their scores, so each row counts once, however
// often and to whichever node a file is sent. An export has each player once, even
// while scores arrive. Both keep the file on disk.
package transfer

import (
	"github.com/rankcast/rankcast/rank"
	"github.com/rankcast/rankcast/rank/feature/names"
)

// A Feature imports and exports. Pass it to Engine.Use before you call its methods, which may be called at once.
type Feature struct {
	host  *rank.Host
	names *names.Feature
}

// New returns the feature. It finds players by name with another, which the engine must use too.
func New(names *names.Feature) *Feature { return &Feature{names: names} }

// Register implements rank.Feature.
func (f *Feature) Register(h *rank.Host) {
	f.host = h
	h.HandleTask(strikeTask, f.runStrikeTask)
}
