package store

import (
	"crypto/sha1" //nolint:gosec // not used for security, and the only hash that Redis scripts have
	"encoding/hex"
	"strconv"
)

// A Position is a point in the history of a shard. After a rollback, a shard reaches the same Version
// again with other changes, so two positions are the same only if their hashes are equal too.
type Position struct {
	Version uint64
	Hash    string
}

// Next returns the position of a shard after the batch with the given id.
func (p Position) Next(id BatchID) Position {
	sum := sha1.Sum([]byte(p.Hash + id.String())) //nolint:gosec // see the import
	return Position{Version: p.Version + 1, Hash: hex.EncodeToString(sum[:8])}
}

// A BatchID makes it safe to send a batch twice. A writer has one batch in flight for each shard, and increases Seq for
// each new batch. For at least ResendWindow, a store remembers each writer's last batch that moved the shard. If that
// batch is sent again, it gets its first receipt. An earlier batch gets an error, and is not applied.
type BatchID struct {
	Writer string // ASCII letters and digits
	Seq    uint64
}

func (id BatchID) String() string {
	return id.Writer + "." + strconv.FormatUint(id.Seq, 10)
}
