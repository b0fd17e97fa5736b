package board

import (
	"github.com/rankcast/rankcast/rank/internal/batch"
	"github.com/rankcast/rankcast/rank/store"
)

// LastingGeneration names the board's lasting shard, as Generation names the shards that hold its scores.
func (b *Board) LastingGeneration() string { return "l" + b.ID }

// LastingTarget identifies the shard that lasts until the board is deleted. Changes of settings do not fence it.
func (b *Board) LastingTarget() batch.Target {
	return batch.Target{Shard: ShardName(b.LastingGeneration(), 0), Board: b.Name, Rev: 1, Private: true, Purpose: b.purpose}
}

// IsLasting reports whether a board's shard is its lasting one, whose generation is longer than an id.
func IsLasting(shard store.Shard) bool { return len(GenerationOf(shard)) > idLen }

var idLen = len(NewID())
