package store

import (
	"crypto/sha1" //nolint:gosec // tells histories apart and guards no secret; the one hash that Redis scripts have
	"encoding/hex"
	"strconv"
)

// A Position is a point in the history of a shard. A store that was rolled back
// reaches the same Version again by another road, so equal versions mean
// nothing unless the hashes are equal too.
type Position struct {
	Version uint64
	Hash    string
}

// Next is the position that a batch takes a shard to.
func (p Position) Next(id BatchID) Position {
	sum := sha1.Sum([]byte(p.Hash + id.String())) //nolint:gosec // see the import
	return Position{Version: p.Version + 1, Hash: hex.EncodeToString(sum[:8])}
}

// A BatchID makes it safe to send a batch twice. A writer has one batch in
// flight for each shard, and counts Seq up. For some minutes a store remembers
// the last batch of each writer that moved the shard: sent again, that batch
// gets its first receipt, and an earlier one gets an error and is not applied.
type BatchID struct {
	Writer string // ASCII letters and digits
	Seq    uint64
}

func (id BatchID) String() string {
	return id.Writer + "." + strconv.FormatUint(id.Seq, 10)
}
