// Package transfer imports scores into a board from CSV, and exports standings as CSV.
//
// An import checks a whole file before it applies any of it. Each shard saves how many
// rows it has applied in the same commit as their scores, so each row counts once, however
// often and to whichever node a file is sent. An export has each player once, even
// while scores arrive. Both keep the file on disk, so memory does not grow with it.
package transfer

import "github.com/rankcast/rankcast/rank"

// A Feature imports and exports. Pass it to Engine.Use before you call its methods, which may be called at once.
type Feature struct{ host *rank.Host }

// New returns the feature.
func New() *Feature { return new(Feature) }

// Register keeps the host. The feature has no hooks, tasks or settings.
func (f *Feature) Register(h *rank.Host) { f.host = h }
